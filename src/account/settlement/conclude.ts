import { isTerminal, landingIdOf } from '../../../chains/transaction.ts'
import { sum } from '../../../intents/amount.ts'
import type { MicroUsd } from '../../../intents/units.ts'
import { microUsd } from '../../../intents/units.ts'
import { formatCounted } from '../../../intents/usd.ts'
import { audit } from '../common/audit.ts'
import type { Context } from '../common/context.ts'
import { mayHaveLanded, otherAttempts, replacedByLanding } from '../lifecycle/attempts.ts'
import { withNextPoll } from '../lifecycle/poll-schedule.ts'
import { reviewIntent } from '../lifecycle/review.ts'
import { moveTo, stop } from '../lifecycle/transitions.ts'
import {
  allTransactions,
  approvalEndsAtMs,
  costMicroUsd,
  feeMicroUsd,
  type IntentRecord,
  isOpen,
  landingsOf,
  paidMicroUsd,
  payingTransaction,
  type Release,
  type ReleasedIntent,
  stageOf,
  withRelease,
} from '../store/intent-record.ts'

/** Updates an intent's status and its hold to match what the chain has proved of its transactions. */
export function conclude(context: Context, observed: ReleasedIntent): void {
  const intent = stopLosers(context, followReorg(context, redateWriteOff(context, observed)))
  const { observation } = payingTransaction(intent.release)
  const isSettled = allTransactions(intent.release).every((transaction) => isTerminal(transaction.observation))

  if (observation?.state === 'landed' && (isSettled || intent.status !== 'unresolved')) {
    const status = observation.succeeded ? 'confirmed' : 'failed'
    const landed = intent.status === status ? intent : moveTo(context, intent, status)
    if (isSettled) save(context, { ...withoutRequests(spend(context, landed)), isFinal: true })
    else if (landed === intent) save(context, intent)
  } else if (isSettled && observation?.state === 'dead') {
    endUnpaid(context, intent)
  } else if (isSettled && intent.status !== 'unresolved') {
    moveTo(context, spend(context, intent), 'unresolved')
  } else {
    save(context, intent)
  }
}

function save(context: Context, intent: IntentRecord): void {
  context.store.intents.save(withNextPoll(intent, context.now()))
}

/** Nobody signs a final payment again, and its `request` only repeats its bytes. */
function withoutRequests(intent: ReleasedIntent): ReleasedIntent {
  return withRelease(intent, { transactions: intent.release.transactions.map(({ request: _, ...kept }) => kept) })
}

function followReorg(context: Context, intent: ReleasedIntent): ReleasedIntent {
  if (intent.status !== 'confirmed' && intent.status !== 'failed') return intent
  const { observation, submission } = payingTransaction(intent.release)
  if (observation?.state === 'landed' && observation.succeeded === (intent.status === 'confirmed')) return intent
  const undone = moveTo(context, intent, 'submitted')
  if (intent.release.isWrittenOff) return moveTo(context, undone, 'unresolved')
  // If the host cannot broadcast it again, the intent is abandoned, so that others may use its nonce.
  if (intent.release.isStopped) return moveTo(context, undone, 'abandoned')
  // It had an outcome, so any tightening since then passed it by.
  return reviewIntent(context, submission ? undone : moveTo(context, undone, 'abandoned')) as ReleasedIntent
}

/** Once one attempt at a payment has landed, the others are stopped. Released ones are each concluded in their turn. */
function stopLosers(context: Context, intent: ReleasedIntent): ReleasedIntent {
  const others = otherAttempts(context, intent)
  if (mayHaveLanded(intent)) {
    for (const other of others) if (stageOf(other) === 'unreleased') stop(context, other, replacedByLanding(intent))
    return intent
  }
  const winner = others.find(mayHaveLanded)
  if (!winner || !isOpen(intent) || intent.refusal?.code === 'replaced') return intent
  return stop(context, intent, replacedByLanding(winner)) as ReleasedIntent
}

/** A write-off that turns out to have landed counts from now, without waiting for its block to be final. */
function redateWriteOff(context: Context, intent: ReleasedIntent): ReleasedIntent {
  if (!intent.release.isWrittenOff || !mayHaveLanded(intent)) return intent
  const stored = context.store.intents.get(intent.id)
  if (stored && mayHaveLanded(stored)) return intent
  const spending = { microUsd: costMicroUsd(intent.appraisal), atMs: context.now() }
  return charge(context, withRelease(intent, { activeAtMs: context.now() }), spending)
}

function endUnpaid(context: Context, intent: ReleasedIntent): void {
  const { release, approval, status } = intent
  const mayTryAgain =
    release.canRepeat &&
    !release.isStopped &&
    !intent.replacedBy &&
    status !== 'unresolved' &&
    approval &&
    context.now() < approvalEndsAtMs(approval)
  const settled = spend(context, intent)
  if (mayTryAgain)
    moveTo<IntentRecord>(context, { ...settled, release: null, lastReleasedAtMs: release.atMs }, 'approved')
  else moveTo(context, settled, release.isStopped ? 'cancelled' : 'expired')
}

/** Turns a hold into spending, or corrects what an unresolved intent was charged. */
function spend(context: Context, intent: ReleasedIntent): ReleasedIntent {
  const { store } = context
  const nowMs = context.now()
  const { release } = intent
  const isUntraced = allTransactions(release).some(({ observation }) => observation?.state === 'untraceable')
  const blockTimesMs = landingsOf(release).map(({ blockTimeMs }) => blockTimeMs ?? nowMs)
  const spending = {
    microUsd: spentMicroUsd(intent),
    atMs: Math.max(isUntraced ? nowMs : release.atMs, ...blockTimesMs),
  }
  for (const { observation, exclusionKey } of allTransactions(release)) {
    if (observation?.state === 'landed' && exclusionKey)
      store.intents.assignLanding(landingIdOf(observation), intent.id)
  }
  return charge(context, intent, spending)
}

/** Books what an intent cost, in place of its hold or of what was booked for it before. */
export function charge(
  context: Context,
  intent: ReleasedIntent,
  spending: NonNullable<Release['spending']>,
): ReleasedIntent {
  const { store, now } = context
  const { ledgers, spending: booked } = intent.release
  for (const ledger of ledgers) {
    if (booked) store.spending.add(ledger, booked.atMs, microUsd(-booked.microUsd), now())
    store.spending.add(ledger, spending.atMs, spending.microUsd, now())
  }
  audit(context, 'intent.settled', intent.id, { usd: formatCounted(spending.microUsd) })
  return withRelease(intent, { spending })
}

/** At the prices of its appraisal. Whatever cannot be traced is taken to have cost the most that it could. */
function spentMicroUsd({ release, appraisal, terms }: ReleasedIntent): MicroUsd {
  const { observation } = payingTransaction(release)
  if (observation?.state === 'untraceable') return costMicroUsd(appraisal)
  const untracedFees = release.transactions.map((transaction) =>
    transaction.observation?.state === 'untraceable' ? transaction.maxFee : 0n,
  )
  const amountMicroUsd = observation?.state === 'landed' && observation.succeeded ? paidMicroUsd(appraisal) : 0n
  return microUsd(amountMicroUsd + feeMicroUsd(terms, feePaid(release) + sum(untracedFees), appraisal.nativePrice))
}

function feePaid(release: Release): bigint {
  return sum(landingsOf(release).map(({ fee }) => fee))
}
