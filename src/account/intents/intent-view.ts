import { hasLapsed, isUnderpriced, type TrackedTransaction } from '../../../chains/transaction.ts'
import { BUILT_IN_CATALOGUE, requireNetwork } from '../../../intents/catalogue/index.ts'
import { describeFailure } from '../../../intents/failure.ts'
import { movementOf } from '../../../intents/kinds/index.ts'
import { explorerLink } from '../../../intents/network.ts'
import { Problem, type Refusal } from '../../../intents/problem.ts'
import { isoTime } from '../../../intents/time.ts'
import { formatCounted } from '../../../intents/usd.ts'
import { PAYMENTS } from '../../../words/en/payments.ts'
import { SPONSOR } from '../../../words/en/sponsor.ts'
import { translated } from '../../../words/voice.ts'
import type { Intent, Transaction, Warning } from '../../protocol/intents.ts'
import { type Actuals, actualsOf } from '../activity/actuals.ts'
import type { Context } from '../common/context.ts'
import { attemptsOf, couldStillLand, leadingAttempt, mayHaveLanded } from '../lifecycle/attempts.ts'
import { haltOn } from '../lifecycle/halts.ts'
import {
  actionsOf,
  isBehindGap,
  isBehindStuck,
  isOwnedByCaller,
  nextStep,
  sentTransactions,
  voidsShown,
} from '../lifecycle/next-steps.ts'
import { presentBlocker } from '../settlement/queue.ts'
import {
  costMicroUsd,
  type IntentRecord,
  isReleased,
  isSentBySeller,
  isStoppable,
  payingTransaction,
  type ReleasedIntent,
  turnEndsAtMs,
} from '../store/intent-record.ts'
import { AWAITS_OPENING } from './opening-claim.ts'

const UNDERPRICED: Warning = {
  code: 'underpriced',
  detail: PAYMENTS.underpriced,
}
const VOID_UNDERPRICED: Warning = {
  code: 'underpriced',
  detail: PAYMENTS.voidUnderpriced,
}
const BEHIND_STUCK: Warning = {
  code: 'behind_stuck_payment',
  detail: PAYMENTS.behindStuck,
}
const BEHIND_GAP: Warning = { code: 'behind_stuck_payment', detail: PAYMENTS.behindGap }
const DECLINED: Warning = { code: 'declined', detail: PAYMENTS.declined }
const ASKED_AGAIN: Warning = {
  code: 'asked_again',
  detail: PAYMENTS.askedAgain,
}
const EARLIER_ATTEMPT_OPEN: Warning = {
  code: 'earlier_attempt_open',
  detail: PAYMENTS.earlierAttemptOpen,
}

/** A rule's refusal, with the intent that it refused. */
export class IntentRefused extends Problem {
  readonly intent: Intent

  constructor({ code, detail, params }: Refusal, intent: Intent) {
    super(code, detail, params)
    this.intent = intent
  }
}

/** The intent as a reply. Throws its refusal if a rule refused it. */
export function viewUnlessRefused(context: Context, intent: IntentRecord): Intent {
  const view = viewOf(context, intent)
  if (intent.status === 'refused' && intent.refusal) throw new IntentRefused(intent.refusal, view)
  return view
}

export function viewOf(context: Context, intent: IntentRecord): Intent {
  const { id, status, source, request, terms, digest, appraisal, replaces = null, refusal } = intent
  const attempts = attemptsOf(context, intent)
  const leading = leadingAttempt(attempts)
  const { voice } = context
  const turnEndMs = turnEndsAtMs(intent)
  return {
    id,
    status,
    final: intent.isFinal,
    next: nextStep(context, intent),
    actions: actionsOf(context, intent),
    source,
    key: intent.keyId,
    request,
    note: request.note || null,
    terms,
    digest,
    summary: voice.translate(appraisal.summary),
    display: appraisal.display,
    usd: formatCounted(costMicroUsd(appraisal)),
    checks: [...intent.checks],
    warnings: warningsOf(context, intent, attempts).map((warning) => translated(voice, warning)),
    transactions: isReleased(intent) ? transactionsOf(context, intent) : [],
    hasSignature: mayHaveLanded(intent) || Boolean(intent.release?.transactions.some(({ submission }) => submission)),
    stopped: intent.release?.isStopped ?? false,
    blockedBy: presentBlocker(context, intent),
    replaces,
    continuesAs: leading === intent ? null : leading.id,
    refusal: refusal && translated(voice, refusal),
    outcome: isReleased(intent) ? outcomeOf(context, intent) : null,
    unpaidCost: isReleased(intent) ? unpaidCostOf(intent) : null,
    createdAt: isoTime(intent.createdAtMs),
    expiresAt: turnEndMs === null ? null : isoTime(turnEndMs),
  }
}

/** The stored warnings, and those that follow from the intent's present state. */
function warningsOf(context: Context, intent: IntentRecord, attempts: readonly IntentRecord[]): Warning[] {
  const earlier = attempts.slice(0, attempts.indexOf(intent))
  return [
    ...intent.warnings,
    ...(intent.appraisal.warnings ?? []).filter(
      ({ code }) => code !== AWAITS_OPENING.code || intent.status === 'approved',
    ),
    ...(sentTransactions(intent).some(isUnderpriced)
      ? [intent.status === 'submitted' ? UNDERPRICED : VOID_UNDERPRICED]
      : []),
    ...notRelayed(intent),
    ...(isBehindStuck(context, intent) ? [BEHIND_STUCK] : []),
    ...(isBehindGap(context, intent) ? [BEHIND_GAP] : []),
    ...(intent.isAskedAgain && isStoppable(intent) && intent.status !== 'submitted' ? [ASKED_AGAIN] : []),
    ...(intent.isDeclined && isStoppable(intent) ? [DECLINED] : []),
    ...(earlier.some(couldStillLand) && !attempts.some(mayHaveLanded) ? [EARLIER_ATTEMPT_OPEN] : []),
    ...halted(context, intent),
  ]
}

/** Says why a payment waits, under the code that would refuse a new one. */
function halted(context: Context, intent: IntentRecord): Warning[] {
  const halt = isStoppable(intent) && nextStep(context, intent) === 'wait' && haltOn(context, intent.terms)
  if (!halt) return []
  // The refusal's own words say to try again, which here would pay twice.
  return [{ code: halt.code, detail: halt.code === 'paused' ? PAYMENTS.waitsOutPause : halt.detail }]
}

function notRelayed(intent: IntentRecord): Warning[] {
  const { status, release } = intent
  if (status !== 'submitted' || !release) return []
  if (hasLapsed(payingTransaction(release))) {
    return [{ code: 'not_relayed', detail: isSentBySeller(intent) ? SPONSOR.notCollected : SPONSOR.lapsed }]
  }
  if (!release.sponsorTrouble) return []
  return [{ code: 'not_relayed', detail: `${SPONSOR[release.sponsorTrouble]} ${SPONSOR.keepsTrying}` }]
}

function transactionsOf(context: Context, intent: ReleasedIntent): Transaction[] {
  const { release } = intent
  const maySee = isOwnedByCaller(context, intent)
  if (release.voids.length > 0 && payingTransaction(release).observation?.state !== 'landed') {
    return voidsShown(context, intent).map((offer) => transactionView(offer, maySee))
  }
  const mayPay = maySee && !haltOn(context, intent.terms) && !release.isStopped
  // A sponsor's transaction has the sponsor's hash, which is known only once it has landed.
  const hidesHash = movementOf(intent.terms).fee.payer === 'sponsor'
  return release.transactions.map((each) => transactionView(hidesHash ? { ...each, submission: null } : each, mayPay))
}

function transactionView(
  { purpose, unsigned, request, submission, observation }: TrackedTransaction,
  withBytes: boolean,
): Transaction {
  const hash = observation?.state === 'landed' ? observation.hash : (submission?.hash ?? null)
  return withBytes ? { purpose, unsigned, ...(request && { request }), hash } : { purpose, unsigned: null, hash }
}

function outcomeOf({ voice }: Context, intent: ReleasedIntent): Intent['outcome'] {
  const actuals = actualsOf(intent)
  if (!actuals?.isPayment || intent.status === 'unresolved') return null
  const { landing, sold, received, rentRepayment } = actuals
  return {
    ...costOf(intent, actuals),
    sold: sold.toString(),
    received: received?.toString() ?? null,
    ...(rentRepayment > 0n && { rentRepayment: rentRepayment.toString() }),
    ...(!landing.succeeded && { failure: translated(voice, describeFailure(landing.failureReason)) }),
  }
}

/** Kept apart from `outcome`, which programs take to mean that the payment itself is on the chain. */
function unpaidCostOf(intent: ReleasedIntent): Intent['unpaidCost'] {
  const actuals = actualsOf(intent)
  return actuals && !actuals.isPayment ? costOf(intent, actuals) : null
}

function costOf(
  { terms }: IntentRecord,
  { landing, atMs, fee, feeMicroUsd }: Actuals,
): NonNullable<Intent['unpaidCost']> {
  return {
    hash: landing.hash,
    explorerUrl: explorerLink(requireNetwork(BUILT_IN_CATALOGUE, terms.network), landing.hash),
    at: isoTime(atMs),
    fee: fee.toString(),
    feeUsd: formatCounted(feeMicroUsd),
  }
}
