import { Problem } from '../../intents/problem.ts'
import { runDueScans, scansDueAtMs } from './activity/hints.ts'
import { finishChange } from './changes/changes.ts'
import { asHost, type Context } from './common/context.ts'
import { liveInLane } from './lifecycle/lane.ts'
import { POLL_AHEAD_MS, withNextPoll } from './lifecycle/poll-schedule.ts'
import { moveTo } from './lifecycle/transitions.ts'
import { pollLane } from './settlement/poll.ts'
import { writeOffIfStranded } from './settlement/write-off.ts'
import { type ChangeRecord, changeDueAtMs } from './store/changes.ts'
import { type IntentRecord, isReleased, laneIdOf, turnEndsAtMs } from './store/intent-record.ts'
import { attentionDueAtMs, reportAttentionIfDue } from './support/attention.ts'
import { sendDueWebhooks, webhooksDueAtMs } from './webhooks/queues.ts'

/** When the alarm must next ring; null if nothing is open. */
export function nextDueAtMs(context: Context): number | null {
  const { store } = context
  const times = [
    ...store.intents.live().flatMap((intent) => [turnEndsAtMs(intent), intent.release?.pollAtMs ?? null]),
    ...store.changes.waiting().map(changeDueAtMs),
    ...scansDueAtMs(context),
    ...webhooksDueAtMs(context),
    ...attentionDueAtMs(context),
  ].filter((timeMs) => timeMs !== null)
  return times.length > 0 ? Math.min(...times) : null
}

export function hasDeadlinePassed(context: Context): boolean {
  return overdueChange(context) !== undefined || overdueIntents(context).length > 0
}

/**
 * Ends the approval and signing windows that have run out, and applies due changes, so that a late alarm is harmless.
 */
export function passDeadlines(context: Context): void {
  const host = asHost(context)
  for (let change = overdueChange(host); change; change = overdueChange(host)) finishChange(host, change)
  for (const intent of overdueIntents(host)) moveTo(host, intent, intent.release ? 'abandoned' : 'expired')
}

/** The alarm's work. Every timer's next time is stored before any I/O, so a crash loses none. */
export async function runDue(context: Context): Promise<void> {
  const { store, now } = context
  // Asked before the commit passes deadlines, so that an intent that is then abandoned still gets its poll.
  const dueIds = store.intents
    .live()
    .flatMap(({ id, release }) => ((release?.pollAtMs ?? Infinity) <= now() + POLL_AHEAD_MS ? id : []))
  const intents = context.commit(() => {
    const due: IntentRecord[] = []
    for (const id of dueIds) {
      const intent = store.intents.getLive(id)
      if (!intent || !isReleased(intent)) continue
      const booked = withNextPoll(intent, now())
      store.intents.save(booked)
      due.push(booked)
    }
    // Every intent of the lane is checked, since one that shares a nonce with another may never fall due itself.
    for (const laneId of new Set(due.map(({ terms }) => laneIdOf(terms)))) {
      for (const { id } of liveInLane(context, laneId)) {
        const intent = store.intents.getLive(id)
        if (intent && isReleased(intent)) writeOffIfStranded(context, intent)
      }
    }
    return due
  })
  // Not awaited: there is one alarm at a time, and a receiver that hangs must not hold up the next poll of a chain.
  sendDueWebhooks(context)
  // Nor must a long reading of history.
  void runDueScans(context)
  const polls = [...Map.groupBy(intents, ({ terms }) => laneIdOf(terms)).values()].map((lane) => {
    const ids = lane.map(({ id }) => id)
    const report = (error: unknown): void =>
      context.report(error, { intent: ids.join(), code: error instanceof Problem ? error.code : undefined })
    return pollLane(context, (lane[0] as IntentRecord).terms, ids, report).catch(report)
  })
  await Promise.all([...polls, reportAttentionIfDue(context).catch(context.report)])
}

function overdueChange({ store, now }: Context): ChangeRecord | undefined {
  return store.changes.waiting().find((change) => (changeDueAtMs(change) ?? Infinity) <= now())
}

function overdueIntents({ store, now }: Context): IntentRecord[] {
  return store.intents.live().filter((intent) => (turnEndsAtMs(intent) ?? Infinity) <= now())
}
