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

export function IntentCard({ wallet, review }: { wallet: Wallet; review: Review }): VNode {
  const { terms } = review
  const { status, outcome } = review.intent
  const [label, tone] = LOOKS[status]
  const task = useTask()
  const cancel = (): Promise<void> => wallet.proviso.cancel(review, { onUpdate: wallet.track }).then(wallet.refresh)
  return (
    <article class="intent">
      <div class="row">
        <div>
          <strong>
            {review.amount} → <bdi>{terms.kind === 'transfer' ? terms.to.name : terms.buy}</bdi>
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
      {tone === 'waiting' && (
        <div class="actions">
          <button type="button" disabled={task.isBusy} onClick={() => task.run(cancel)}>
            Cancel
          </button>
          {isMyTurn(review) && (
            <button type="button" class="primary" onClick={() => wallet.ask({ review })}>
              Review
            </button>
          )}
        </div>
      )}
      <Failure message={task.error} />
    </article>
  )
}
