import { max, sum } from '../intents/amount.ts'

/** What one transaction may take from a budget or a balance. */
export interface Claim {
  readonly intentId: string
  /** Claims with the same key cannot both land. */
  readonly exclusionKey: string | null
  readonly amount: bigint
}

/** The same for a few claims beside many. The many are added up once, however often they are asked about. */
export function mostThatCanLandWith(many: readonly Claim[], few: readonly Claim[]): bigint {
  const tally = tallies.get(many) ?? tallyOf(many)
  tallies.set(many, tally)
  const increases = [...tallyOf(few).largest].map(([group, amount]) =>
    max(0n, amount - (tally.largest.get(group) ?? 0n)),
  )
  return tally.total + sum(increases)
}

/** The most that can land: of claims that exclude each other, only the largest counts. */
export function mostThatCanLand(claims: readonly Claim[]): bigint {
  return tallyOf(claims).total
}

interface Tally {
  /** By exclusion key or, for a claim with none, by the claim. */
  readonly largest: ReadonlyMap<string | Claim, bigint>
  readonly total: bigint
}

const tallies = new WeakMap<readonly Claim[], Tally>()

function tallyOf(claims: readonly Claim[]): Tally {
  const largest = new Map<string | Claim, bigint>()
  for (const claim of claims) {
    const group = claim.exclusionKey ?? claim
    largest.set(group, max(largest.get(group) ?? 0n, claim.amount))
  }
  return { largest, total: sum([...largest.values()]) }
}
