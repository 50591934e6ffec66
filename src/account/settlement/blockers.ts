import type { Chain } from '../../../chains/chain.ts'
import { isPending } from '../../../chains/transaction.ts'
import type { Context } from '../common/context.ts'
import type { LaneOwner } from '../lifecycle/lane.ts'
import { entriesOf, liveInLane } from '../lifecycle/lane.ts'
import { isVoidable, laneIdOf } from '../store/intent-record.ts'

/** Says which released intent waits for which in a lane, after anything in it has changed. */
export function updateBlockers(context: Context, chain: Chain, wallet: LaneOwner): void {
  const { intents } = context.store
  const released = liveInLane(context, laneIdOf(wallet))
  const entriesByIntent = new Map(released.map((intent) => [intent, entriesOf(intent)]))
  const blockers = chain.blockersIn([...entriesByIntent.values()].flat())
  for (const [intent, entries] of entriesByIntent) {
    if (intent.status !== 'submitted' && intent.status !== 'abandoned' && !isVoidable(intent)) continue
    // Of an abandoned intent, only a signed void is trying to land.
    const [blockedBy = null] = entries
      .filter(isPending)
      .filter((entry) => intent.status === 'submitted' || (entry.purpose === 'void' && entry.submission))
      .flatMap((entry) => blockers.get(entry) ?? [])
    if (blockedBy !== intent.blockedBy) intents.save({ ...intent, blockedBy })
  }
}
