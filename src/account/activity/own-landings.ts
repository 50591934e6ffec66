import type { OwnLanding, OwnLandings } from '../../../chains/incoming.ts'
import { movementOf } from '../../../intents/kinds/index.ts'
import { sendersShare } from '../../../intents/movement.ts'
import type { Context } from '../common/context.ts'
import { isReleased, landingsOf, laneIdOf, type ReleasedIntent } from '../store/intent-record.ts'
import { actualsOf } from './actuals.ts'

const MAX_INTENTS_READ = 1000

/**
 * The landings of this wallet's own intents from this height on. It makes one bounded read, so the result may stop
 * short.
 */
export function ownLandingsAfter({ store }: Context, laneId: string, coin: string, height: number): OwnLandings {
  const settled = store.intents.settledAbove(laneId, height, MAX_INTENTS_READ).filter(isReleased)
  const live = store.intents
    .live()
    .filter(isReleased)
    .filter(({ terms }) => laneIdOf(terms) === laneId)
  const last = settled[MAX_INTENTS_READ - 1]
  return {
    landings: [...settled, ...live].flatMap((intent) => landingsIn(intent, coin)),
    upToHeight: last ? Math.max(...landingsOf(last.release).map((landing) => landing.height)) - 1 : Infinity,
  }
}

function landingsIn(intent: ReleasedIntent, coin: string): OwnLanding[] {
  const actuals = actualsOf(intent)
  if (!actuals) return []
  const movement = movementOf(intent.terms)
  const { leaves, exchange } = movement
  return landingsOf(intent.release).map((landing) => {
    const fee = sendersShare(movement, landing.fee)
    const changes: Record<string, bigint> = { [coin]: -fee }
    if (landing === actuals.landing) {
      changes[leaves.symbol] = (changes[leaves.symbol] ?? 0n) - actuals.sold - actuals.rentRepayment
      if (exchange) changes[exchange.symbol] = (changes[exchange.symbol] ?? 0n) + (actuals.received ?? 0n)
    }
    return { hash: landing.hash, height: landing.height, changes, isSelfPaid: fee > 0n }
  })
}
