import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { Context } from '../common/context.ts'
import type { WebhookRecord } from '../store/webhooks.ts'
import { sendWebhook, WEBHOOK_TIMEOUT_MS } from './send.ts'

/** The pause after each failed attempt: about three days in all. */
const RETRY_PAUSES_MS = [
  5 * SECOND_MS,
  5 * MINUTE_MS,
  30 * MINUTE_MS,
  ...[2, 5, 10, 14, 20, 24].map((hours) => hours * HOUR_MS),
]
/** An object has six connections. Deliveries that hang must leave half of them to the nodes. */
const QUEUES = [
  { isUrgent: true, connections: 1 },
  { isUrgent: false, connections: 2 },
] as const
const GONE = 410

type Queue = (typeof QUEUES)[number]

/** A queue that is being sent needs the alarm only in case the account dies meanwhile. */
export function webhooksDueAtMs({ store, underWay, now }: Context): number[] {
  return QUEUES.flatMap(({ isUrgent }) => {
    const dueAtMs = store.webhooks.nextDueAtMs(isUrgent)
    return dueAtMs === null
      ? []
      : Math.max(dueAtMs, underWay.sendingWebhooks.has(isUrgent) ? now() + WEBHOOK_TIMEOUT_MS : 0)
  })
}

/** Starts sending each queue that is not being sent already, until nothing in it is due. */
export function sendDueWebhooks(context: Context): void {
  const idle = QUEUES.filter(({ isUrgent }) => !context.underWay.sendingWebhooks.has(isUrgent))
  for (const queue of idle) drain(context, queue).catch(context.report)
}

async function drain(context: Context, queue: Queue): Promise<void> {
  const { store, underWay, now } = context
  try {
    for (;;) {
      const due = store.webhooks.due(queue.isUrgent, now(), queue.connections)
      if (due.length === 0) return
      underWay.sendingWebhooks.add(queue.isUrgent)
      // Each event's next try is scheduled before it is sent, so a crash loses none.
      context.commit(() => due.map((event) => bookRetry(context, event)))
      await Promise.all(due.map((event) => deliver(context, event).catch(context.report)))
    }
  } finally {
    // An empty commit sets the alarm again.
    if (underWay.sendingWebhooks.delete(queue.isUrgent)) context.commit(() => {})
  }
}

function bookRetry({ store, now }: Context, event: WebhookRecord): void {
  const pauseMs = RETRY_PAUSES_MS[event.attempts]
  if (pauseMs === undefined) store.webhooks.delete(event.id)
  else store.webhooks.save({ ...event, attempts: event.attempts + 1, dueAtMs: now() + pauseMs })
}

async function deliver(context: Context, event: WebhookRecord): Promise<void> {
  const { webhook } = context.config
  if (webhook) {
    const { ok, status } = await sendWebhook(webhook, event, context.now())
    if (!ok && status !== GONE) throw new Error(`The webhook answered HTTP ${status}.`)
  }
  context.commit(() => context.store.webhooks.delete(event.id))
}
