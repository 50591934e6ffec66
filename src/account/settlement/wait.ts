import { Problem } from '../../../intents/problem.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import { actorName, type Context } from '../common/context.ts'
import { found } from '../common/found.ts'
import { isBehindGap, isBehindStuck, isStalled, nextStep } from '../lifecycle/next-steps.ts'
import { type IntentRecord, laneIdOf } from '../store/intent-record.ts'
import { pollLane } from './poll.ts'
import { freeIfLaneIdle } from './queue.ts'

/** The cap is per caller, so that a runaway bot cannot lock out its owner. */
const MAX_WAITERS = 500
/** So that a caller who cannot help a stuck intent does not spin. */
const MIN_STUCK_WAIT_MS = 2 * SECOND_MS
const LONGEST_SLEEP_MS = SECOND_MS

/** Reads an intent, long-polling while it waits on the chain. Waiting callers trigger the polls, and share each one. */
export async function waitFor(context: Context, id: string, waitSeconds: number): Promise<IntentRecord> {
  const { store, underWay, now } = context
  const caller = actorName(context)
  const startedAtMs = now()
  for (;;) {
    const intent = freeIfLaneIdle(context, found(store.intents.get(id), 'intent'))
    const waitedMs = now() - startedAtMs
    const leftMs = waitSeconds * SECOND_MS - waitedMs
    if (leftMs <= 0 || nextStep(context, intent) !== 'wait') return intent
    const blocker = intent.blockedBy ? store.intents.getLive(intent.blockedBy) : undefined
    const isStuck =
      isStalled(intent) ||
      isBehindStuck(context, intent) ||
      isBehindGap(context, intent) ||
      intent.release?.sponsorTrouble
    if (waitedMs >= MIN_STUCK_WAIT_MS && isStuck) return intent
    if (underWay.waiterCount(caller) >= MAX_WAITERS) {
      throw new Problem('rate_limited', `A caller may have ${MAX_WAITERS} calls waiting at once.`)
    }

    const pauseMs = pollSoon(context, blocker?.release && !intent.release ? blocker : intent)
    await underWay.nextWake(caller, id, Math.min(leftMs, pauseMs, LONGEST_SLEEP_MS))
  }
}

/** Starts a poll for an intent unless its lane has just had one, and gives the time until the next may start. */
export function pollSoon(context: Context, { id, terms, status, release }: IntentRecord): number {
  if (!release || release.pollAtMs === null) return LONGEST_SLEEP_MS
  const { underWay, now } = context
  const laneId = laneIdOf(terms)
  underWay.wanted.add(id)
  // Bytes that have only just been released cannot have landed yet.
  const knownAtMs = Math.max(underWay.polledAtMs.get(laneId) ?? 0, status === 'awaiting_signature' ? release.atMs : 0)
  const pauseMs = knownAtMs + release.timing.pollMs - now()
  if (pauseMs > 0) return pauseMs
  if (!underWay.polls.has(laneId)) {
    const intentIds = [...underWay.wanted].filter(
      (wanted) => laneIdOf(context.store.intents.get(wanted)?.terms ?? terms) === laneId,
    )
    for (const taken of intentIds) underWay.wanted.delete(taken)
    const poll = pollLane(context, terms, intentIds).catch((error: unknown) =>
      context.report(error, { intent: intentIds.join() }),
    )
    underWay.polls.set(
      laneId,
      poll.finally(() => underWay.polls.delete(laneId)),
    )
  }
  return release.timing.pollMs
}
