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
  const lane = released.flatMap(entriesOf)
  for (const intent of released.filter(
    (each) => each.status === 'submitted' || each.status === 'abandoned' || isVoidable(each),
  )) {
    // Of an abandoned intent, only a signed void is trying to land.
    const blockers = lane
      .filter((entry) => entry.intentId === intent.id && isPending(entry))
      .filter((entry) => intent.status === 'submitted' || (entry.purpose === 'void' && entry.submission))
      .map((entry) => chain.blockerOf(entry, lane))
    const blockedBy = blockers.find((id) => id !== null && id !== intent.id) ?? null
    if (blockedBy !== intent.blockedBy) intents.save({ ...intent, blockedBy })
  }
}
