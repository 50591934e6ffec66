import { sum } from '../../../intents/amount.ts'
import type { IntentRecord } from '../../../src/account/intent-record.ts'
import type { Cast } from '../cast.ts'
import type { Landed, SimulatedChain, Transaction } from '../chains/chain.ts'
import type { World } from '../world/world.ts'
import type { Oracle } from './oracle.ts'
import { dollarsIn, leastCostOf, PARTS_IN_DOLLAR, payingOf, type Release } from './releases.ts'

/** A landing of bytes that the account released. */
interface Charge {
  readonly release: Release
  readonly atMs: number
  readonly cost: bigint
  readonly isPayment: boolean
  readonly succeeded: boolean
}

/** The checks that need the chains' last word. */
export function reckon({ world, oracle, chains }: Cast, intents: readonly IntentRecord[]): void {
  const charges = chains.flatMap((chain) =>
    chain.landings.flatMap((landed) => chargeFor(world, oracle, chain, landed, intents) ?? []),
  )
  const payments = charges.filter(({ isPayment }) => isPayment)
  for (const [intentId, paid] of Map.groupBy(payments, ({ release }) => release.intentId)) {
    world.require(paid.length === 1, `paid twice: ${intentId} landed ${paid.length} times`)
  }
  for (const { release, atMs, succeeded } of payments) {
    if (succeeded)
      oracle.promises.checkPaid([release.intentId, oracle.idempotencyKeys.get(release.intentId) ?? ''], atMs)
  }
  for (const release of oracle.releases) checkBudgets(world, release, charges)
}

/** Of intents that hold the very same transaction, the account chooses one. It must choose exactly one. */
function chargeFor(
  world: World,
  oracle: Oracle,
  chain: SimulatedChain,
  landed: Landed,
  intents: readonly IntentRecord[],
): Charge | null {
  const { identity, hash } = landed.transaction
  const holders = oracle.holdersOf(chain, identity)
  if (holders.length === 0) return null
  const fatesOf = ({ intentId }: Release): string[] =>
    (intents.find(({ id }) => id === intentId)?.release?.transactions ?? [])
      .filter(({ unsigned }) => chain.read(unsigned).identity === identity)
      .map(({ fate }) => (fate?.state === 'landed' && fate.hash !== hash ? 'mistaken' : `${fate?.state}`))
  const owners = holders.filter((holder) => fatesOf(holder).includes('landed'))
  world.require(owners.length <= 1, `paid twice: ${hash} is credited to ${owners.length} intents`)
  const release = owners[0] ?? holders.findLast((holder) => fatesOf(holder).includes('untraceable'))
  world.require(release !== undefined, `lost: ${hash} landed, and no intent says so`)
  if (!release) return null

  const released = release.transactions.find((one) => one.identity === identity) as Transaction
  const cost = leastCostOf(release, released, landed)
  return {
    release,
    atMs: chain.timeOf(landed.height),
    cost,
    succeeded: landed.succeeded,
    isPayment: released === payingOf(release),
  }
}

/**
 * What this release and those before it came to land for, from one window before it until the end of time. Any window's
 * landings are among those of its latest release, so this covers every window, even where the limits moved.
 */
function checkBudgets(world: World, release: Release, charges: readonly Charge[]): void {
  const requireWithin = (name: string, dollars: number, counted: readonly Charge[]): void => {
    const [total, limit] = [totalOf(counted), BigInt(dollars) * PARTS_IN_DOLLAR]
    if (total * 10n > limit * 9n) world.note('landed within a tenth of a limit', name)
    const violation = `over budget: $${dollarsIn(total)} landed against the ${name} limit of $${dollars}`
    world.require(total <= limit, `${violation}, as of ${release.intentId}`)
  }
  const own = charges.filter((charge) => charge.release === release)
  requireWithin('transaction', release.perTransactionDollars, own)
  for (const { name, windowMs, dollars } of release.budgets) {
    const counted = charges.filter(
      (charge) =>
        charge.release.order <= release.order &&
        charge.atMs > release.atMs - windowMs &&
        charge.release.budgets.some((budget) => budget.name === name),
    )
    requireWithin(name, dollars, counted)
  }
}

function totalOf(charges: readonly Charge[]): bigint {
  return sum(charges.map(({ cost }) => cost))
}
