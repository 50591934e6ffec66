import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { MessageReply, Progress } from 'proviso/client'
import { IntentCard, isMyTurn } from './intent-card.tsx'
import { Failure } from './parts.tsx'
import { useTask } from './task.ts'
import type { Wallet } from './wallet.ts'

interface Turn {
  readonly said: string
  readonly answer?: MessageReply
}

const SUGGESTIONS = ['Send Alice 25 USDC', 'Swap 50 USDC for SOL', 'Send Bob 2 ETH']

export function Chat({ wallet }: { wallet: Wallet }): VNode {
  const [turns, setTurns] = useState<readonly Turn[]>([])
  const [step, setStep] = useState<Progress['step']>('planning')
  const log = useRef<HTMLDivElement>(null)
  const task = useTask()
  useLayoutEffect(() => log.current?.scrollTo({ top: log.current.scrollHeight }), [turns])

  async function say(text: string, label: string = text): Promise<void> {
    setTurns([...turns, { said: label }])
    const conversation = turns.findLast((turn) => turn.answer)?.answer?.conversation
    const message = { text, conversation, locale: navigator.language }
    const answer = await wallet.proviso.chat(message, { onProgress: (progress) => setStep(progress.step) })
    const review = (await Promise.all(answer.intents.map(wallet.track))).find(isMyTurn)
    setTurns([...turns, { said: label, answer }])
    if (review) wallet.ask({ review })
  }

  const submit = task.onSubmit(async (field, form) => {
    const text = field('text')
    if (text === '') return
    await say(text)
    // A message that failed, or the start of the next one, stays in the box.
    if (new FormData(form).get('text')?.toString().trim() === text) form.reset()
  })

  const offered = turns.at(-1)?.answer?.reply.choices ?? []
  const choices = offered.length > 0 ? offered : SUGGESTIONS.map((text) => ({ label: text, text }))
  return (
    <section class="chat card" aria-label="Chat">
      <div class="log" role="log" ref={log}>
        <p class="bubble">Tell me what to send or swap. I can only propose: this device checks and signs.</p>
        {turns.map(({ said, answer }) => (
          <>
            <p class="bubble mine">{said}</p>
            {answer && <p class={`bubble ${answer.reply.kind}`}>{answer.reply.text}</p>}
            {answer?.intents
              .flatMap(({ id }) => wallet.leading(id) ?? [])
              .map((review) => (
                <IntentCard key={review.id} wallet={wallet} review={review} />
              ))}
          </>
        ))}
        {task.isBusy && <p class="bubble muted">{step === 'planning' ? 'Reading…' : 'Checking…'}</p>}
      </div>
      <Failure message={task.error} />
      <div class="choices">
        {choices.map(({ label, text }) => (
          <button
            key={text}
            type="button"
            class={offered.length > 0 ? 'offered' : undefined}
            onClick={() => task.run(() => say(text, label))}
          >
            {label}
          </button>
        ))}
      </div>
      <form class="composer" onSubmit={submit}>
        <input name="text" aria-label="Message" placeholder="Send Alice 25 USDC on Base" autocomplete="off" />
        <button type="submit" class="primary">
          Send
        </button>
      </form>
    </section>
  )
}
