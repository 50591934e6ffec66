import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Intent, Review } from 'proviso/client'
import { dollars } from './format.ts'
import { isMyTurn } from './intent-card.tsx'
import { CodeField, Failure } from './parts.tsx'
import { useTask } from './task.ts'
import type { Question, Wallet } from './wallet.ts'

export function ApprovalSheet({ wallet, question }: { wallet: Wallet; question: Question }): VNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const task = useTask()
  const close = (): void => dialog.current?.close()
  useLayoutEffect(() => dialog.current?.showModal(), [])

  const accept = task.onSubmit(async (field) => {
    const code = field('code')
    let returned: Review | undefined
    try {
      if ('change' in question) {
        await wallet.proviso.approve(code, [question.change])
      } else {
        const onUpdate = (intent: Intent): void => {
          close()
          wallet.track(intent)
        }
        returned = await wallet.track(await wallet.proviso.complete(question.review, { code, onUpdate }))
      }
    } catch (error) {
      if (dialog.current?.open) throw error
      wallet.report(error)
    }
    close()
    await wallet.refresh()
    // A retry that needs a higher fee or a new code comes back for another look.
    if (returned && isMyTurn(returned)) wallet.ask({ review: returned })
  })

  const needsCode = 'change' in question || question.review.intent.next === 'approve'
  return (
    <dialog ref={dialog} class="sheet" aria-labelledby="sheet-title" onClose={() => wallet.ask(null)}>
      <form onSubmit={accept}>
        {'change' in question ? (
          <>
            <h2 id="sheet-title">Approve this change</h2>
            <p class="change">{question.change.summary}</p>
          </>
        ) : (
          <Terms review={question.review} />
        )}
        {needsCode && <CodeField />}
        <Failure message={task.error} />
        <div class="actions">
          <button type="button" onClick={close}>
            Not now
          </button>
          <button type="submit" class="primary" disabled={task.isBusy}>
            {'change' in question ? 'Approve' : 'Approve and sign'}
          </button>
        </div>
      </form>
    </dialog>
  )
}

/** Every figure that binds is the review's. The host adds only estimates and warnings. */
function Terms({ review }: { review: Review }): VNode {
  const { recipient, minReceived, intent } = review
  return (
    <>
      <h2 id="sheet-title">{recipient ? 'Send' : 'Swap'}</h2>
      <p class="figure">
        {review.amount} <small>about {dollars(intent.display.amountUsd)}</small>
      </p>
      <dl>
        <dt>{recipient ? 'To' : 'For at least'}</dt>
        <dd>
          <bdi>{recipient?.isOneTime ? 'An address that is not a contact' : (recipient?.name ?? minReceived)}</bdi>
        </dd>
        {recipient && (
          <dd class="address">
            <code>{recipient.address}</code>
          </dd>
        )}
        {recipient?.memo && (
          <>
            <dt>Public memo</dt>
            <dd>
              <bdi>{recipient.memo}</bdi>
            </dd>
          </>
        )}
        <dt>Network</dt>
        <dd>{review.network}</dd>
        <dt>{review.feePayer === 'sender' ? 'Fee at most' : 'Fee'}</dt>
        {review.feePayer === 'sender' ? (
          <dd>
            {review.maxFee} <small>about {dollars(intent.display.maxFeeUsd)}</small>
          </dd>
        ) : (
          <dd>Paid by the network</dd>
        )}
      </dl>
      {intent.warnings.map(({ code, detail }) => (
        <p key={code} class="warning">
          {detail}
        </p>
      ))}
    </>
  )
}
