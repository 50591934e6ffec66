import { isoTime } from '../../../intents/time.ts'
import type { AuditEvents } from './audit-events.ts'
import { actorName, type Context } from './context.ts'
import { newId } from './ids.ts'

export type WebhookEvent =
  | 'intent.needs_person'
  | 'intent.needs_attention'
  | 'intent.ended'
  | 'payment.received'
  | 'change.scheduled'
  | 'account.frozen'
  | 'handoff.created'

/** Enough to word a push. It names nobody, and holds no text that a user or a stranger wrote. */
export interface PaymentFacts {
  readonly status: string
  readonly kind: string
  /** Decimal. */
  readonly amount: string
  readonly asset: string
  readonly network: string
}

/** These are the owner's chance to stop a thief, so they never queue behind the others. */
const URGENT_EVENTS: readonly WebhookEvent[] = ['change.scheduled', 'account.frozen']

/** Adds to the audit trail. Call it inside the commit of the thing that it records, as with `notify`. */
export function audit<Event extends keyof AuditEvents>(
  context: Context,
  event: Event,
  subject: string | null,
  data: AuditEvents[Event],
): void {
  const { store, requestId } = context
  store.audit.append({ at: isoTime(context.now()), event, actor: actorName(context), requestId, subject, data })
}

/** Queues a webhook, if the operator has configured a receiver. */
export function notify({ config, store, now }: Context, type: WebhookEvent, id: string, facts?: PaymentFacts): void {
  if (!config.webhook) return
  const body = JSON.stringify({
    type,
    timestamp: isoTime(now()),
    data: { user: store.profile.get().userId, id, ...facts },
  })
  store.webhooks.save({ id: newId('msg'), body, isUrgent: URGENT_EVENTS.includes(type), attempts: 0, dueAtMs: now() })
}
