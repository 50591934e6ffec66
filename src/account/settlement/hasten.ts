import { MINUTE_MS } from '../../../intents/time.ts'
import type { Context } from '../common/context.ts'
import { pauseOn } from '../lifecycle/halts.ts'
import { type LaneOwner, liveInLane, sendable } from '../lifecycle/lane.ts'
import { withNextPoll } from '../lifecycle/poll-schedule.ts'
import { type IntentRecord, isReleased, laneIdOf, type ReleasedIntent, withRelease } from '../store/intent-record.ts'

// Polls back off to hours, and signed transactions are sent only with a poll. One that was held up must not go out
// hours after the way was cleared, when its owner may have paid by other means.

const SOON_MS = MINUTE_MS

/** Starts the back-off again for signed transactions that may land now. Call it inside a commit. */
export function hastenSendable(context: Context, intents: readonly IntentRecord[]): void {
  const nowMs = context.now()
  for (const intent of intents.filter(isReleased)) {
    if (isPolledSoon(intent, nowMs) || sendable(context, intent).length === 0) continue
    context.store.intents.save(withNextPoll(withRelease(intent, { activeAtMs: nowMs }), nowMs))
  }
}

/** No account is told that a pause has ended, so one with a signed payment keeps looking. */
export function watchForUnpause(context: Context, wallet: LaneOwner): void {
  if (!pauseOn(context, wallet.network)) return
  const nowMs = context.now()
  const dozing = (): ReleasedIntent[] =>
    liveInLane(context, laneIdOf(wallet)).filter(
      (intent) => intent.status === 'submitted' && !isPolledSoon(intent, nowMs),
    )
  if (dozing().length === 0) return
  context.commit(() => {
    for (const intent of dozing()) context.store.intents.save(withRelease(intent, { pollAtMs: nowMs + SOON_MS }))
  })
}

function isPolledSoon({ release }: ReleasedIntent, nowMs: number): boolean {
  return (release.pollAtMs ?? nowMs) <= nowMs + SOON_MS
}
