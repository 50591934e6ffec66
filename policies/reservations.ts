import { max, sum } from '../intents/amount.ts'

/** What one transaction may take from a budget or a balance. */
export interface Reservation {
  readonly intentId: string
  /** Reservations with the same key cannot both land. */
  readonly exclusionKey: string | null
  readonly amount: bigint
}

/** The same for a few reservations beside many. The many are added up once, however often they are asked about. */
export function mostThatCanLandWith(many: readonly Reservation[], few: readonly Reservation[]): bigint {
  const tally = tallies.get(many) ?? tallyOf(many)
  tallies.set(many, tally)
  const increases = [...tallyOf(few).largest].map(([group, amount]) =>
    max(0n, amount - (tally.largest.get(group) ?? 0n)),
  )
  return tally.total + sum(increases)
}

/** The most that can land: of reservations that exclude each other, only the largest counts. */
export function mostThatCanLand(reservations: readonly Reservation[]): bigint {
  return tallyOf(reservations).total
}

interface Tally {
  /** By exclusion key or, for a reservation with none, by the reservation. */
  readonly largest: ReadonlyMap<string | Reservation, bigint>
  readonly total: bigint
}

const tallies = new WeakMap<readonly Reservation[], Tally>()

function tallyOf(reservations: readonly Reservation[]): Tally {
  const largest = new Map<string | Reservation, bigint>()
  for (const reservation of reservations) {
    const group = reservation.exclusionKey ?? reservation
    largest.set(group, max(largest.get(group) ?? 0n, reservation.amount))
  }
  return { largest, total: sum([...largest.values()]) }
}
