import type { Bounds } from '../../intents/bounds.ts'
import type { IntentRequest } from '../../intents/request.ts'
import type { Intent } from '../protocol/intents.ts'
import { type BoundedRequest, boundRequest } from './bounds.ts'
import { hasCode, onDevice, withOutlook } from './errors.ts'
import { callOptionsOf, type FlowOptions, readIntent } from './flow.ts'
import { type Entry, isWanted } from './journal.ts'
import type { Payments } from './payments.ts'
import { assertSamePayment, type Review, reviewOf } from './review.ts'
import type { Device } from './signing.ts'
import type { CallOptions } from './transport.ts'

/**
 * `maxAmount` is required unless the request fixes it, in the asset or in a stablecoin's dollars. A swap's
 * `minReceived` is required unless the request fixes it with `of: 'buy'`. `maxFee` defaults to the fee ceiling.
 */
export interface ExecuteOptions extends FlowOptions, Bounds, CallOptions {}

/** Proposes a bot's request, or finds the intent that its key led to before, and takes that to an end. */
export async function execute(
  device: Device,
  payments: Payments,
  request: IntentRequest,
  options: ExecuteOptions,
): Promise<Intent> {
  const { journal, catalogue } = device
  const { idempotencyKey } = options
  let earlier: Entry | undefined
  const { review, maxFee, isUnreported } = await onDevice(async () => {
    const boundId = idempotencyKey && (await journal.intentOfKey(idempotencyKey, request))
    earlier = boundId ? await journal.find(boundId) : undefined
    const bounded = boundRequest(catalogue, request, options)
    const known = earlier && (await reviewAgain(device, earlier, options))
    // The refused intent is closed for good first, or a host could have it signed as well as the new one.
    if (earlier && !known) await journal.retire(earlier)
    return {
      review: known ?? (await propose(device, payments, bounded, options, earlier?.id)),
      maxFee: bounded.maxFee,
      isUnreported: !known || (await journal.openIds()).includes(known.id),
    }
  }).catch((error: unknown) => {
    throw withOutlook(error, earlier ? isWanted(earlier) || earlier.handover !== null : hasCode(error, 'aborted'))
  })

  // An end that was reported stays the answer, since the bot may have acted on it.
  const intent = await payments.pay(review, { ...options, mayReviveExpired: isUnreported }, maxFee)
  // It timed out and the rules now refuse it, or it was stopped. Nobody is there to choose, so its hold is freed.
  const isStranded = intent.status === 'abandoned' && intent.next !== 'wait' && intent.actions.includes('cancel')
  // A freeze only pauses it.
  if (!isStranded || intent.refusal?.code === 'frozen') return intent
  const ended = await payments.cancel(reviewOf(catalogue, intent), options)
  return ended.status === 'cancelled' ? { ...ended, refusal: ended.refusal ?? intent.refusal } : ended
}

/** Null if it was refused for lack of budget and never signed, so that the key may be tried again. */
async function reviewAgain(device: Device, entry: Entry, options: ExecuteOptions): Promise<Review | null> {
  const intent = await readIntent(device, entry.id, callOptionsOf(options))
  assertSamePayment(entry, intent)
  const mayFitLater = intent.status === 'refused' && typeof intent.refusal?.params.retryAt === 'string'
  return mayFitLater && entry.handover === null ? null : reviewOf(device.catalogue, intent)
}

async function propose(
  { api, catalogue, journal }: Device,
  payments: Payments,
  { request, assertAnswers }: BoundedRequest,
  options: ExecuteOptions,
  refusedId: string | undefined,
): Promise<Review> {
  const { idempotencyKey, signal } = options
  const review = reviewOf(
    catalogue,
    await api.proposeIntent({ ...callOptionsOf(options), body: request, idempotencyKey }),
  )
  try {
    assertAnswers(review.terms)
    await payments.assertPayable(review)
  } catch (error) {
    // Nobody will sign it. If this call fails too, it times out by itself.
    await api.cancelIntent({ params: { id: review.id }, signal }).catch(() => undefined)
    throw error
  }
  if (idempotencyKey) await journal.bindKey(idempotencyKey, request, review.id, refusedId)
  return review
}
