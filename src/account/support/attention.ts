import { digestOf } from '../../../intents/digest.ts'
import { HOUR_MS, MINUTE_MS } from '../../../intents/time.ts'
import { notify } from '../common/audit.ts'
import type { Context } from '../common/context.ts'
import { paymentFactsOf } from '../lifecycle/transitions.ts'
import { isReleased, type ReleasedIntent } from '../store/intent-record.ts'

// An account tells the operator's attention list only when it has something for it, and only from its alarm. So an
// ordinary payment never touches the list, and none can fail with it.

const STUCK_AFTER_MS = HOUR_MS
const RETRY_PAUSE_MS = MINUTE_MS
const MAX_CLOSED_REPORTED = 1000
const NOTHING = ''

/** When a report is next due: now if the last one is out of date, and whenever an intent will come to be stuck. */
export function attentionDueAtMs(context: Context): number[] {
  const nowMs = context.now()
  const coming = unfinished(context).flatMap((intent) => (stuckAtMs(intent) > nowMs ? stuckAtMs(intent) : []))
  return isOutOfDate(context) ? [...coming, Math.max(nowMs, context.underWay.attentionRetryAtMs)] : coming
}

export async function reportAttentionIfDue(context: Context): Promise<void> {
  const { store, underWay, accountId, now } = context
  if (!isOutOfDate(context) || now() < underWay.attentionRetryAtMs) return
  underWay.attentionRetryAtMs = now() + RETRY_PAUSE_MS
  // Until it is acknowledged, the list may hold either this report or the last.
  context.commit(() => {
    store.profile.update({ attentionDigest: null })
    for (const intent of stuck(context).filter(({ wasReportedStuck }) => !wasReportedStuck)) {
      store.intents.save({ ...intent, wasReportedStuck: true })
      notify(context, 'intent.needs_attention', intent.id, paymentFactsOf(context, intent))
    }
  })
  const closed = store.intents.page({ limit: MAX_CLOSED_REPORTED }, "status = 'unresolved' AND is_live = 0").items
  const items = [...stuck(context), ...closed.filter(isReleased)].map(({ id, terms, status, release }) => ({
    id,
    user: store.profile.get().userId ?? '',
    network: terms.network,
    status,
    releasedAtMs: release.atMs,
  }))
  const attentionDigest = digestOfStuck(context)
  await context.reportAttention({ accountId, atMs: now(), items })
  underWay.attentionRetryAtMs = 0
  context.commit(() => store.profile.update({ attentionDigest }))
}

function isOutOfDate(context: Context): boolean {
  const { attentionDigest = NOTHING } = context.store.profile.get()
  return attentionDigest !== digestOfStuck(context)
}

/** Of live intents alone, which are in memory. A closed one changes the report only by ceasing to be live. */
function digestOfStuck(context: Context): string {
  const states = stuck(context).map(({ id, status }) => [id, status])
  return states.length > 0 ? digestOf({ states }) : NOTHING
}

function stuck(context: Context): ReleasedIntent[] {
  return unfinished(context).filter((intent) => stuckAtMs(intent) <= context.now())
}

function unfinished({ store }: Context): ReleasedIntent[] {
  return store.intents
    .live()
    .filter(isReleased)
    .filter(({ isFinal, status }) => !isFinal || status === 'unresolved')
}

function stuckAtMs({ status, release }: ReleasedIntent): number {
  return status === 'unresolved' ? release.atMs : release.atMs + STUCK_AFTER_MS
}
