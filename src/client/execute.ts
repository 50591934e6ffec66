import { max, numberAsDecimal } from '../../intents/amount.ts'
import type { Bounds } from '../../intents/bounds.ts'
import type { IntentRequest } from '../../intents/request.ts'
import type { Intent } from '../protocol/intents.ts'
import { type BoundedRequest, boundRequest } from './bounds.ts'
import { hasCode, onDevice, ProvisoError, withOutlook } from './errors.ts'
import { callOptionsOf, type FlowOptions, readIntent, readLeading } from './flow.ts'
import type { Entry } from './journal.ts'
import { hasEnded, isStranded, mayBeSigned, type Payments } from './payments.ts'
import { type Review, reviewOf } from './review.ts'
import type { Device } from './signing.ts'
import type { CallOptions } from './transport.ts'

/**
 * `maxAmount` is required unless the request fixes it, in the asset or in a stablecoin's dollars. A swap's
 * `minReceived` is required unless the request fixes it with `of: 'buy'`. `maxFee` defaults to the fee ceiling.
 */
export interface ExecuteOptions extends FlowOptions, Bounds, CallOptions {}

/** What an idempotency key led to before. */
interface EarlierPayment {
  readonly entry: Entry
  /** The review of the payment's leading attempt, whose status is the payment's. */
  readonly review: Review
  /** The payment's outcome has been reported. That stays the answer, since the bot may have acted on it. */
  readonly hasEnded: boolean
}

/** Failures that can come before the host has looked up the idempotency key, or that show it to be in use. */
export const CODES_SILENT_ON_KEY = [
  'unreachable',
  'bad_reply',
  'not_found',
  'unauthenticated',
  'forbidden',
  'rate_limited',
  'account_full',
  'misconfigured',
  'internal_error',
  'idempotency_key_reused',
] as const

/** Proposes a bot's request, or finds the intent that its key led to before, and takes that to an end. */
export async function execute(
  device: Device,
  payments: Payments,
  givenRequest: IntentRequest,
  givenOptions: ExecuteOptions,
): Promise<Intent> {
  const request = withDecimals({ ...givenRequest, amount: withDecimals(givenRequest.amount) })
  const options = withDecimals(givenOptions)
  const bounded = await onDevice(async () => boundRequest(device.catalogue, request, options)).catch(
    async (error: unknown) => {
      // This call is malformed, but an earlier one with its key may have paid.
      const { idempotencyKey } = options
      const isKnown = idempotencyKey && (await device.journal.intentOfKey(idempotencyKey, request).catch(() => true))
      throw withOutlook(error, Boolean(isKnown))
    },
  )
  const earlier = await earlierPayment(device, request, options)
  if (earlier?.hasEnded) return earlier.review.intent
  // It was accepted under other bounds, and nothing is signed yet that would have to be honoured.
  if (
    earlier &&
    !earlier.entry.handover &&
    !mayBeSigned(earlier.review.intent) &&
    bounded.isMissedBy(earlier.entry.terms)
  ) {
    return payments.cancel(earlier.review, options)
  }

  const review = earlier?.review ?? (await propose(device, payments, bounded, options))
  // A lower bound comes too late for a fee that has been signed.
  const maxFee = max(BigInt(bounded.maxFee), BigInt(earlier?.entry.terms.maxFee ?? 0))
  const plan = { ...options, mayReviveExpired: earlier !== null }
  const intent = await payments.pay(review, plan, `${maxFee}`).catch((error: unknown) => {
    // The contact has been pinned anew since. Nothing is accepted, but the bot must still learn how its job ended.
    if (isOver(review.intent) && hasCode(error, 'contact_not_pinned')) return review.intent
    throw error
  })
  // It timed out and the rules now refuse it, or it was stopped. Nobody is there to choose, so its hold is freed.
  if (!isStranded(intent)) return intent
  const ended = await payments.cancel(reviewOf(device, intent), options)
  return ended.status === 'cancelled' ? { ...ended, refusal: ended.refusal ?? intent.refusal } : ended
}

/** Whether it has ended with no retry on offer, or has been written off. */
function isOver(intent: Intent): boolean {
  return intent.status === 'unresolved' || (hasEnded(intent) && !intent.actions.includes('retry'))
}

/** Null if the key is new here, or led only to a refusal for lack of budget, so that it may be tried again. */
async function earlierPayment(
  device: Device,
  request: IntentRequest,
  options: ExecuteOptions,
): Promise<EarlierPayment | null> {
  const { journal } = device
  try {
    const boundId = options.idempotencyKey && (await journal.intentOfKey(options.idempotencyKey, request))
    const entry = boundId && (await journal.find(boundId))
    if (!entry) {
      if (boundId) await retireIfRefused(device, boundId, options)
      return null
    }
    // The acceptance is renewed before any waiting, so that a concurrent `resume` does not report the payment as off.
    await journal.amend(entry, (latest) => ({ ...latest, acceptedAtMs: latest.acceptedAtMs && Date.now() }))
    const intent = await onDevice(() => readLeading(device, entry, callOptionsOf(options)))
    if (intent.status === 'refused' && typeof intent.refusal?.params.retryAt === 'string' && !entry.handover) {
      // The old entry is retired first, or a host could have it signed as well as the new one.
      await journal.retire(entry)
      return null
    }
    const isFinished = hasEnded(intent) && !(await journal.openIds()).includes(entry.id)
    return { entry, review: reviewOf(device, intent), hasEnded: isFinished }
  } catch (error) {
    throw withOutlook(error, true)
  }
}

/**
 * A process that died between binding a key and accepting its intent left no entry. Once that intent is refused, the
 * host may answer the key with another.
 */
async function retireIfRefused(device: Device, id: string, options: ExecuteOptions): Promise<void> {
  const { journal } = device
  const intent = await onDevice(() => readIntent(device, id, callOptionsOf(options)))
  if (intent.status === 'refused') await journal.retire(await journal.turnDown(reviewOf(device, { ...intent, id })))
}

async function propose(
  device: Device,
  payments: Payments,
  { request, assertAnswers }: BoundedRequest,
  options: ExecuteOptions,
): Promise<Review> {
  const { api, journal, pins } = device
  const { idempotencyKey, signal } = options
  let proposed: Intent | undefined
  try {
    return await onDevice(async () => {
      proposed = await api.proposeIntent({ ...callOptionsOf(options), body: request, idempotencyKey })
      const review = reviewOf(device, proposed)
      try {
        assertAnswers(review.terms)
        await pins.destinations.noteGiven(request, proposed)
        if (!isOver(proposed)) await payments.assertPayable(review)
      } catch (error) {
        // Nobody will sign it. If this call fails too, it times out by itself.
        await api.cancelIntent({ params: { id: review.id }, signal }).catch(() => undefined)
        throw error
      }
      if (idempotencyKey) await journal.bindKey(idempotencyKey, request, review.id)
      return review
    })
  } catch (error) {
    // A process with another store may have used this key, and only the host's answer rules that out. Nobody else
    // has the key of an x402 payment, which `signOffer` makes up.
    const isKeyShared = idempotencyKey !== undefined && !options.onSigned
    const isUnanswered = !(error instanceof ProvisoError) || hasCode(error, ...CODES_SILENT_ON_KEY)
    const mayBePaidElsewhere = proposed ? mayBeSigned(proposed) : isKeyShared && isUnanswered
    throw withOutlook(error, mayBePaidElsewhere || hasCode(error, 'aborted', 'already_signed'))
  }
}

/** JavaScript callers pass numbers. */
function withDecimals<Fields extends object>(fields: Fields): Fields {
  const textFields = ['value', 'maxAmount', 'minReceived', 'maxFee', 'idempotencyKey']
  const entries = Object.entries(fields ?? {}).map(([name, value]) => [
    name,
    textFields.includes(name) && typeof value === 'number' ? numberAsDecimal(value) : value,
  ])
  return Object.fromEntries(entries)
}
