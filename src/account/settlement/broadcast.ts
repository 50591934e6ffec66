import { SECOND_MS } from '../../../intents/time.ts'
import type { Context } from '../common/context.ts'
import { meetControls } from '../lifecycle/halts.ts'
import type { LaneOwner } from '../lifecycle/lane.ts'
import { LaneView, liveInLane, sendable } from '../lifecycle/lane.ts'
import { laneIdOf } from '../store/intent-record.ts'
import { recordObservations } from './record.ts'

const MIN_RESEND_PAUSE_MS = 2 * SECOND_MS

/** Sends a wallet's signed transactions that are due to be sent, and records any receipt that comes back. */
export async function broadcastLane(context: Context, wallet: LaneOwner): Promise<void> {
  const chain = await context.chain(wallet.network)
  await meetControls(context)
  const { sentAtMs } = context.underWay
  const pauseMs = Math.max(MIN_RESEND_PAUSE_MS, 4 * chain.timing.pollMs)
  const outgoing = liveInLane(context, laneIdOf(wallet))
    .flatMap((intent) => sendable(context, intent))
    .filter(({ submission }) => submission && context.now() - (sentAtMs.get(submission) ?? -Infinity) >= pauseMs)
  if (outgoing.length === 0) return

  const submissions = outgoing.map(({ submission }) => submission as object)
  for (const submission of submissions) sentAtMs.set(submission, context.now())
  const results = await chain.broadcast(wallet.from, outgoing, new LaneView(context, laneIdOf(wallet)).entries())
  for (const [index, submission] of submissions.entries()) if (!results[index]?.accepted) sentAtMs.delete(submission)
  const receipts = results.map(({ observation }) => observation)
  recordObservations(context, chain, wallet, outgoing, receipts)
}
