import type { VNode } from 'preact'
import type { Review, Status } from 'proviso/client'
import { Failure } from './parts.tsx'
import { useTask } from './task.ts'
import type { Wallet } from './wallet.ts'

const LOOKS: Record<Status, readonly [label: string, tone: 'waiting' | 'good' | 'bad' | 'over']> = {
  awaiting_approval: ['Needs your code', 'waiting'],
  approved: ['Approved', 'waiting'],
  awaiting_signature: ['Ready to sign', 'waiting'],
  submitted: ['Sent', 'waiting'],
  abandoned: ['Could still land', 'waiting'],
  confirmed: ['Confirmed', 'good'],
  failed: ['Failed', 'bad'],
  unresolved: ['Unknown', 'bad'],
  refused: ['Refused', 'bad'],
  cancelled: ['Cancelled', 'over'],
  expired: ['Expired', 'over'],
}

export function isMyTurn({ intent }: Review): boolean {
  return ['awaiting_approval', 'approved', 'awaiting_signature'].includes(intent.status)
}

/** A dismissed payment can be accepted again even where the host has no retry to offer yet. */
function canRetry({ intent }: Review): boolean {
  return intent.actions.includes('retry') || intent.warnings.some(({ code }) => code === 'declined')
}

export function IntentCard({ wallet, review }: { wallet: Wallet; review: Review }): VNode {
  const { status, outcome, actions, warnings } = review.intent
  const [label, tone] = LOOKS[status]
  const underpriced = warnings.find(({ code }) => code === 'underpriced')
  const task = useTask()
  const cancel = (): Promise<void> => wallet.proviso.cancel(review, { onUpdate: wallet.track }).then(wallet.refresh)
  return (
    <article class="intent">
      <div class="row">
        <div>
          <strong>
            {review.amount} → <bdi>{review.recipient?.name ?? review.intent.display.buy}</bdi>
          </strong>
          <small>
            {review.network}
            {outcome && <code title={outcome.hash}> · {outcome.hash.slice(0, 10)}…</code>}
          </small>
        </div>
        <span class={`pill ${tone}`} role="status">
          {label}
        </span>
      </div>
      {outcome?.failure && <small>{outcome.failure.detail}</small>}
      {underpriced && <p class="warning">{underpriced.detail}</p>}
      {actions.length > 0 && (
        <div class="actions">
          {actions.includes('cancel') && (
            <button type="button" disabled={task.isBusy} onClick={() => task.run(cancel)}>
              Cancel
            </button>
          )}
          {(isMyTurn(review) || canRetry(review)) && (
            <button type="button" class="primary" onClick={() => wallet.ask({ review })}>
              {isMyTurn(review) ? 'Review' : 'Retry'}
            </button>
          )}
        </div>
      )}
      <Failure message={task.error} />
    </article>
  )
}
