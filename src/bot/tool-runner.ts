import { setTimeout as sleep } from 'node:timers/promises'
import { mismatch } from '../../chains/codec.ts'
import type { Bounds } from '../../intents/bounds.ts'
import type { Catalogue } from '../../intents/catalogue/index.ts'
import { BUILT_IN_CATALOGUE, requireNetwork } from '../../intents/catalogue/index.ts'
import { type IntentRequest, IntentRequestSchema } from '../../intents/request.ts'
import { describeOutcome } from '../../intents/summary.ts'
import { SECOND_MS } from '../../intents/time.ts'
import { HOST_FIGURES } from '../cli/amounts.ts'
import { explain, outlookOf } from '../cli/explain.ts'
import { isUndecided } from '../cli/intent-report.ts'
import { progress } from '../cli/terminal.ts'
import { type BoundedRequest, boundRequest } from '../client/bounds.ts'
import { withOutlook } from '../client/errors.ts'
import type { FlowOptions } from '../client/flow.ts'
import { hasCode, type Intent, type Proviso, type Review, type Terms } from '../client/index.ts'
import { isStranded } from '../client/payments.ts'
import { delayOf, hasWarning } from '../client/review.ts'
import type { ToolArguments } from '../protocol/tool-arguments.ts'

/** All that a model sees of a call: no address, transaction or key. */
export type ToolResult = Record<string, unknown>

/** Less than the minute after which MCP clients give up, and models try again. */
export const ANSWER_WITHIN_MS = 45 * SECOND_MS
/**
 * How long to wait after cancelling. The host stops a payment at once, and the model need not wait for its voids to be
 * final.
 */
const STOP_WITHIN_MS = 2 * SECOND_MS
const RESUME_AFTER_MS = 10 * SECOND_MS

const REPEATED =
  'This call repeated an earlier one, so no second payment was made, and this is the earlier one. If the user wants it paid a second time, call again with `again: true`.'

interface Call {
  /** Aborting it before the answer cancels the payment. */
  readonly cancelled: AbortSignal | undefined
  /** The model says that this is a second payment like its last, and no repeat of that call. */
  readonly isMeantAgain: boolean
}

/** Runs the host's tools for a model, and signs a proposal only if its terms match the model's call. */
export class ToolRunner {
  readonly #proviso: Proviso
  readonly #catalogue: Catalogue
  readonly #toTheEnd: FlowOptions
  #resumeTimer: NodeJS.Timeout | undefined

  /** Once `stopped` aborts, no payment is followed any longer. */
  constructor(proviso: Proviso, catalogue: Catalogue, stopped: AbortSignal | undefined) {
    this.#toTheEnd = { waitForApproval: true, signal: stopped }
    this.#proviso = proviso
    this.#catalogue = catalogue
  }

  async resume(): Promise<void> {
    for (const resumed of (await this.#proviso.resume(this.#toTheEnd).catch(logFailure)) ?? []) {
      const intent = resumed.review?.intent ?? ('intent' in resumed ? resumed.intent : null)
      // A tool's payment that needs review is cancelled, since the model that asked for it is gone. A command's
      // payments are left for its user.
      if (intent?.source === 'tool' && (resumed.review || isStranded(intent))) await this.#callOff(intent)
      else if ('error' in resumed) this.#resumeIfOutage(resumed.error)
      else if (intent?.source === 'tool' && hasWarning(intent, 'behind_stuck_payment')) this.#resumeSoon()
    }
  }

  /**
   * Runs a tool, and returns its `result` with the latest status. The intent is not returned, since it holds addresses.
   */
  async run(name: string, input: ToolArguments, { cancelled, isMeantAgain }: Call): Promise<ToolResult> {
    const { result, intents } = await this.#proviso.api
      .runTool({ params: { name }, query: { joinRepeat: !isMeantAgain }, body: input })
      .catch((error: unknown) => {
        throw isPaying(name) ? withOutlook(error, false) : error
      })
    const [proposed] = intents
    if (!proposed) return result
    if (proposed.next === 'none') return answerOf(result, proposed)

    let bounded: BoundedRequest
    try {
      cancelled?.throwIfAborted()
      const request = requestOf(name, input, proposed.terms)
      const { minReceived = HOST_FIGURES.minReceived }: Bounds = request
      bounded = boundRequest(this.#catalogue, request, { ...HOST_FIGURES, minReceived })
      bounded.assertAnswers(proposed.terms)
    } catch (error) {
      // A repeat must not cancel the payment, since the earlier call may have signed it and still be following it.
      if (result.repeated) throw withOutlook(error, true)
      await this.#callOff(proposed)
      throw withOutlook(error, false)
    }

    // The model gets its answer when the payment ends, needs the owner's approval, or has taken too long. The payment
    // is followed to its end in any case.
    let latest = proposed
    const needsOwner = Promise.withResolvers<Intent>()
    if (result.repeated && proposed.next === 'approve') needsOwner.resolve(proposed)
    const callOff = (): Promise<Intent> => this.#callOff(latest)
    cancelled?.addEventListener('abort', callOff)
    const ended = this.#pay(proposed, bounded, (intent) => {
      latest = intent
      if (intent.next === 'approve') needsOwner.resolve(intent)
    })
    ended.catch(logFailure)
    const timeUp = sleep(ANSWER_WITHIN_MS, null, { ref: false }).then(() => latest)
    try {
      return answerOf(result, await Promise.race([ended, needsOwner.promise, timeUp]))
    } catch (error) {
      if (outlookOf(error) === false) throw error
      // A model that is given an error tries again, which here could pay twice.
      const { code, detail } = explain(error)
      return { ...answerOf(result, latest), code, detail, mayStillBePaid: true }
    } finally {
      // A framework's signal outlives the call, and the model has been told that the payment goes on.
      cancelled?.removeEventListener('abort', callOff)
    }
  }

  /** Cancels a payment that a model asked for under this key, and returns its status once it ends or time is up. */
  async cancel(id: string): Promise<ToolResult> {
    const { api } = this.#proviso
    const named = await api.getIntent({ params: { id } })
    const intent = named.continuesAs ? await api.getIntent({ params: { id: named.continuesAs } }) : named
    if (intent.status === 'cancelled') return answerOf({}, intent)
    // The store may be shared, so a payment that is not the model's must not be marked as turned down in it.
    if (intent.source !== 'tool' || !intent.actions.includes('cancel')) {
      const detail = isUndecided(intent)
        ? 'It is not a transfer or swap that these tools proposed.'
        : `It is ${intent.status}.`
      return {
        status: 'refused',
        code: 'wrong_status',
        detail: `Nothing was cancelled. ${detail}`,
        payment: answerOf({}, intent),
      }
    }
    return answerOf({}, await this.#callOff(intent, ANSWER_WITHIN_MS))
  }

  /** Follows a payment through its retries, checking that each still matches the model's call. */
  async #pay(proposed: Intent, bounded: BoundedRequest, onUpdate: (intent: Intent) => void): Promise<Intent> {
    const acceptedIds = new Set<string>()
    let intent = proposed
    try {
      do {
        acceptedIds.add(intent.id)
        const review = await this.#proviso.review(intent)
        // The SDK lets a retry differ only in its fee.
        if (BigInt(review.terms.maxFee) > BigInt(bounded.maxFee)) return intent
        // Nobody sees this review, so it must not count as accepting a contact's changed name.
        intent = await this.#proviso.complete({ ...review, pin: undefined }, { ...this.#toTheEnd, onUpdate })
      } while (intent.next !== 'none' && intent.status !== 'abandoned' && !acceptedIds.has(intent.id))
    } catch (error) {
      if (outlookOf(error) === false) await this.#callOff(intent)
      else this.#resumeIfOutage(error)
      throw error
    }
    // Its blocker may be another process's payment, which only a `resume` carries on.
    if (hasWarning(intent, 'behind_stuck_payment')) this.#resumeSoon()
    if (!isStranded(intent)) return intent
    const stopped = await this.#callOff(intent)
    return { ...stopped, refusal: stopped.refusal ?? intent.refusal }
  }

  /** Cancels a payment so that its hold comes back, and gives where it stands shortly afterwards. */
  #callOff(intent: Intent, withinMs: number = STOP_WITHIN_MS): Promise<Intent> {
    const cancel = (review: Review): Promise<Intent> => this.#proviso.cancel(review, { signal: this.#toTheEnd.signal })
    const ended = this.#proviso
      .review(intent)
      .then(cancel)
      .catch((error: unknown) => {
        logFailure(error)
        this.#resumeIfOutage(error)
        return intent
      })
    return Promise.race([ended, sleep(withinMs, intent, { ref: false })])
  }

  #resumeIfOutage(error: unknown): void {
    if (explain(error).kind === 'unavailable') this.#resumeSoon()
  }

  #resumeSoon(): void {
    clearTimeout(this.#resumeTimer)
    this.#resumeTimer = setTimeout(() => this.resume(), RESUME_AFTER_MS).unref()
  }
}

export function isPaying(toolName: string): boolean {
  return toolName.startsWith('propose_')
}

/** The tool's result, updated from the intent. After a retry, the original summary would give the wrong fee. */
function answerOf(result: ToolResult, intent: Intent): ToolResult {
  const { id, summary, status, next } = intent
  const reason = intent.refusal ?? delayOf(intent)
  return {
    ...result,
    ...(result.repeated === true && { note: REPEATED }),
    id,
    summary,
    status,
    next,
    ...(intent.outcome && {
      outcome: describeOutcome(requireNetwork(BUILT_IN_CATALOGUE, intent.terms.network), intent.terms, intent.outcome),
    }),
    ...(status !== 'confirmed' && { mayStillBePaid: isUndecided(intent) }),
    ...(reason && { code: reason.code, detail: reason.detail }),
  }
}

/** What the model asked for. A network that it left open is the host's to choose. */
function requestOf(tool: string, { recipient, ...input }: ToolArguments, { network }: Terms): IntentRequest {
  const fields = tool === 'propose_transfer' ? { kind: 'transfer', to: recipient } : { kind: 'swap' }
  const request = IntentRequestSchema.safeParse({ network, ...input, ...fields }).data
  if (request && tool === `propose_${request.kind}`) return request
  throw mismatch('the call asked for no payment')
}

function logFailure(error: unknown): undefined {
  if (!hasCode(error, 'aborted')) progress(explain(error).detail)
}
