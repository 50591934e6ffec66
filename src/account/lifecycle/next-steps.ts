import {
  hasLapsed,
  isPastDeadline,
  isPending,
  isUnderpriced,
  type TrackedTransaction,
} from '../../../chains/transaction.ts'
import { BUILT_IN_CATALOGUE, requireNetwork } from '../../../intents/catalogue/index.ts'
import { ACTIONS, type Action, type NextStep } from '../../../intents/lifecycle.ts'
import { MAX_SIGNED_TRANSACTIONS } from '../../protocol/intents.ts'
import { type Context, keyIdOf } from '../common/context.ts'
import {
  type IntentRecord,
  isOpen,
  isOutstanding,
  isReleased,
  isSentBySeller,
  isVoidable,
  laneIdOf,
  type ReleasedIntent,
} from '../store/intent-record.ts'
import { attemptsOf, couldStillLand, leadingAttempt, mayHaveLanded, otherAttempts } from './attempts.ts'
import { haltOn } from './halts.ts'
import { entriesOf, liveInLane } from './lane.ts'
import { isSuperseded } from './run-rows.ts'

const MAX_ATTEMPTS = 16

export function nextStep(context: Context, intent: IntentRecord): NextStep {
  switch (intent.status) {
    case 'awaiting_approval':
      return 'approve'
    case 'approved':
      return intent.blockedBy ? 'wait' : 'release'
    case 'awaiting_signature':
      return haltOn(context, intent.terms) ? 'wait' : 'sign'
    case 'submitted':
      return 'wait'
    case 'abandoned':
      return isReleased(intent) ? nextWhenAbandoned(context, intent) : 'none'
    case 'unresolved':
      return isVoidable(intent) && intent.release.voids.length > 0 ? nextWhenAbandoned(context, intent) : 'none'
    default:
      return 'none'
  }
}

export function actionsOf(context: Context, intent: IntentRecord): Action[] {
  if (!isOwnedByCaller(context, intent)) return []
  const attempts = attemptsOf(context, intent)
  const isOpenNow: Record<Action, boolean> = {
    retry: intent === leadingAttempt(attempts) && canRetry(context, attempts),
    cancel: attempts.some((attempt) => isOpen(attempt) || isVoidable(attempt)) && !attempts.some(mayHaveLanded),
    'write-off': context.actor.type === 'person' && canWriteOff(context, intent),
  }
  return ACTIONS.filter((action) => isOpenNow[action])
}

/** Whether a payment that somebody approved has stalled, without anybody or any rule having stopped it. */
export function canRetry(context: Context, attempts: readonly IntentRecord[]): boolean {
  const isRuledOut = (attempt: IntentRecord): boolean =>
    mayHaveLanded(attempt) ||
    attempt.status === 'cancelled' ||
    attempt.release?.isStopped === true ||
    isSentBySeller(attempt)
  if (attempts.length >= MAX_ATTEMPTS || attempts.some(isRuledOut)) return false
  const leading = leadingAttempt(attempts)
  if (leading.status === 'expired') return leading.approval !== null && !isSuperseded(context, attempts)
  if (!isOutstanding(leading)) return false
  if (leading.status !== 'abandoned') return isStalled(leading)
  // A Solana transaction that is too old to sign dies within a minute, and is then released again without a retry.
  const { atMs, timing } = leading.release
  return !diesByItself(leading) || context.now() < atMs + timing.signingWindowMs
}

export function canWriteOff(context: Context, intent: IntentRecord): boolean {
  const isAbandonedOrOver = (attempt: IntentRecord): boolean => attempt.status === 'abandoned' || !isOpen(attempt)
  return couldStillLand(intent) && attemptsOf(context, intent).every(isAbandonedOrOver)
}

/** Whether the host is sending something of this intent's that will not land, or not succeed, as it is. */
export function isStalled(intent: IntentRecord): boolean {
  return sentTransactions(intent).some((sent) => isUnderpriced(sent) || isPastDeadline(sent) || hasLapsed(sent))
}

/** Whether the intent waits behind another that will not move until someone retries or cancels that one. */
export function isBehindStuck(context: Context, intent: IntentRecord): boolean {
  const blocker = intent.blockedBy ? context.store.intents.getLive(intent.blockedBy) : undefined
  // A retry that waits for its own earlier attempt is waiting for the chain.
  if (!blocker || otherAttempts(context, intent).includes(blocker)) return false
  const isIdle = (blocker.status === 'abandoned' || isVoidable(blocker)) && nextStep(context, blocker) !== 'wait'
  return isIdle || isStalled(blocker)
}

/**
 * Whether it waits for a nonce that nothing is on its way to use, as when a reorg has dropped a transaction that the wallet
 * sent by itself.
 */
export function isBehindGap(context: Context, intent: IntentRecord): boolean {
  if (intent.status !== 'submitted' || intent.blockedBy) return false
  const observation = sentTransactions(intent).find(isPending)?.observation
  const key = observation?.state === 'pending' && observation.awaitedKey
  if (!key) return false
  const lane = liveInLane(context, laneIdOf(intent.terms)).flatMap(entriesOf)
  return !lane.some((entry) => entry.exclusionKey === key && (entry.submission !== null || !isPending(entry)))
}

/** What the host is trying to land: a submitted payment, or the latest signed voids of an abandoned one. */
export function sentTransactions(intent: IntentRecord): readonly TrackedTransaction[] {
  if (intent.status === 'submitted') return intent.release?.transactions ?? []
  return isVoidable(intent) ? lastOfEach(intent.release.voids.filter(({ submission }) => submission)) : []
}

/** The owner may act on any intent; an API key only on those that it proposed; support on none. */
export function isOwnedByCaller(context: Context, { keyId }: IntentRecord): boolean {
  if (context.actor.type === 'support') return false
  return context.actor.type !== 'key' || keyId === keyIdOf(context)
}

/** The voids to sign or, with none on offer, those already sent. */
export function voidsShown(context: Context, intent: ReleasedIntent): TrackedTransaction[] {
  const toSign = voidsToSign(context, intent)
  return toSign.length > 0 ? toSign : sentVoids(intent)
}

/**
 * The latest void for each nonce or coin, unless it is signed already or would displace a live payment. If there are
 * too many for one submission, the last are preferred: they are the intent's own, and the rest only fill gaps below
 * them.
 */
export function voidsToSign(context: Context, intent: ReleasedIntent): TrackedTransaction[] {
  const unsigned = lastOfEach(intent.release.voids).filter((offer) => !offer.submission && isPending(offer))
  if (unsigned.length === 0 || !isVoidable(intent)) return []
  const live = liveInLane(context, laneIdOf(intent.terms)).filter(
    ({ status }) => status !== 'abandoned' && status !== 'unresolved',
  )
  const taken = new Set(live.flatMap(entriesOf).map(({ exclusionKey }) => exclusionKey))
  return unsigned.filter(({ exclusionKey }) => !taken.has(exclusionKey)).slice(-MAX_SIGNED_TRANSACTIONS)
}

function lastOfEach(voids: readonly TrackedTransaction[]): TrackedTransaction[] {
  return [...new Map(voids.map((offer) => [offer.exclusionKey, offer])).values()]
}

/** For each nonce or coin, the void that landed, whoever sent it, or else the last one submitted. */
function sentVoids({ release: { voids } }: ReleasedIntent): TrackedTransaction[] {
  return lastOfEach([
    ...voids.filter(({ submission }) => submission),
    ...voids.filter(({ observation }) => observation?.state === 'landed'),
  ])
}

function nextWhenAbandoned(context: Context, intent: ReleasedIntent): NextStep {
  if (voidsToSign(context, intent).length > 0) return 'sign'
  return intent.release.voids.some(({ submission }) => submission) || diesByItself(intent) ? 'wait' : 'none'
}

/** A Solana transaction dies with its blockhash; the others wait for someone to sign or void them. */
function diesByItself({ terms }: IntentRecord): boolean {
  return requireNetwork(BUILT_IN_CATALOGUE, terms.network).family === 'solana'
}
