import { setTimeout as sleep } from 'node:timers/promises'
import { mismatch } from '../../chains/codec.ts'
import type { Catalogue } from '../../intents/catalogue/index.ts'
import { type IntentRequest, IntentRequestSchema } from '../../intents/request.ts'
import { SECOND_MS } from '../../intents/time.ts'
import { boundRequest } from '../../src/client/bounds.ts'
import { hasCode, type Intent, type Proviso, type Review, type Terms } from '../../src/client/index.ts'
import { HOST_FIGURES } from './amounts.ts'
import { explain } from './explain.ts'
import { progress } from './terminal.ts'

type Fields = Record<string, unknown>

/** Less than the minute after which MCP clients give up, and models try again. */
const ANSWER_WITHIN_MS = 45 * SECOND_MS

/** Runs the host's tools for a model, and signs what answers the model's own call. */
export class ToolRunner {
  readonly #proviso: Proviso
  readonly #catalogue: Catalogue
  readonly #stopper = new AbortController()
  readonly #toTheEnd = { waitForApproval: true, signal: this.#stopper.signal }

  constructor(proviso: Proviso, catalogue: Catalogue) {
    this.#proviso = proviso
    this.#catalogue = catalogue
  }

  resume(): void {
    this.#proviso.resume(this.#toTheEnd).catch(logFailure)
  }

  stop(): void {
    this.#stopper.abort()
  }

  /** The tool's `result`, with its status brought up to date. The intent, which holds addresses, stays here. */
  async run(name: string, input: Fields, cancelled: AbortSignal): Promise<Fields> {
    const { result, intents } = await this.#proviso.api.runTool({ params: { name }, body: input })
    const [intent] = intents
    if (!intent || intent.next === 'none') return result
    const review = await this.#proviso.review(intent)
    try {
      boundRequest(this.#catalogue, requestOf(name, input, review.terms), HOST_FIGURES).assertAnswers(review.terms)
      const { status, next, refusal } = await this.#follow(review, cancelled)
      return { ...result, status, next, ...(refusal && { code: refusal.code, detail: refusal.detail }) }
    } catch (error) {
      // The model is told that it is off, so it must not be paid later. If that cannot be made sure, say no such thing.
      const ended = await this.#proviso
        .cancel(review, { signal: AbortSignal.timeout(ANSWER_WITHIN_MS) })
        .catch(logFailure)
      if (ended?.status === 'cancelled') throw error
      return { ...result, status: ended?.status ?? 'unresolved', next: ended?.next ?? 'wait' }
    }
  }

  /** Answers at the end, or once it waits for the owner, or in time; it is followed to its end all the same. */
  #follow(review: Review, cancelled: AbortSignal): Promise<Intent> {
    cancelled.throwIfAborted()
    let latest = review.intent
    const { promise: interruption, resolve, reject } = Promise.withResolvers<Intent>()
    cancelled.addEventListener('abort', () => reject(cancelled.reason))
    const ended = this.#proviso.complete(review, {
      ...this.#toTheEnd,
      onUpdate(intent) {
        latest = intent
        if (intent.next === 'approve') resolve(intent)
      },
    })
    ended.catch(logFailure)
    return Promise.race([ended, interruption, sleep(ANSWER_WITHIN_MS, null, { ref: false }).then(() => latest)])
  }
}

/** What the model asked for. A network that it left open is the host's to choose. */
function requestOf(tool: string, { recipient, ...input }: Fields, { network }: Terms): IntentRequest {
  const fields = tool === 'propose_transfer' ? { kind: 'transfer', to: recipient } : { kind: 'swap' }
  const request = IntentRequestSchema.safeParse({ network, ...input, ...fields }).data
  if (request && tool === `propose_${request.kind}`) return request
  throw mismatch('the call asked for no payment')
}

function logFailure(error: unknown): undefined {
  if (!hasCode(error, 'aborted')) progress(explain(error).detail)
}
