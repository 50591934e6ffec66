import { assertMatchesTerms } from '../../../chains/codec.ts'
import type { BuiltTransaction, TrackedTransaction } from '../../../chains/transaction.ts'
import { Problem, type Refusal } from '../../../intents/problem.ts'
import { ALL_RULES, judge } from '../../../policies/judge.ts'
import { refuse } from '../../../policies/rule.ts'
import type { Context } from '../common/context.ts'
import { couldStillLand, mayHaveLanded, otherAttempts, replacedByLanding } from '../lifecycle/attempts.ts'
import { moveTo } from '../lifecycle/transitions.ts'
import { updateBlockers } from '../settlement/poll.ts'
import {
  type Appraisal,
  costCents,
  type IntentRecord,
  payingTransaction,
  type ReleasedIntent,
  withBlocker,
  withRelease,
} from '../store/intent-record.ts'
import { appraise } from './appraise.ts'
import { type Judged, readCaseOf } from './rule-input.ts'
import { type Reading, StaleReading } from './snapshot.ts'

type Outcome =
  | { readonly type: 'refuse'; readonly refusal: Refusal }
  | { readonly type: 'ask' }
  | { readonly type: 'wait'; readonly blockedBy: string }
  | { readonly type: 'release'; readonly transactions: readonly BuiltTransaction[]; readonly ledgers: string[] }

export interface Ruling {
  readonly appraisal: Appraisal
  readonly checks: string[]
  readonly outcome: Outcome
}

const NOT_ENROLLED = refuse('totp_not_enrolled', 'This needs a code, and the account has no authenticator yet.')

/**
 * The one door: takes the nonce, encodes, decodes and compares, and runs every rule. It neither waits nor writes.
 * Given bytes that were `released` before, it judges those instead of building new ones.
 */
export function rule(
  context: Context,
  intent: Omit<Judged, 'appraisal'>,
  reading: Reading,
  released?: readonly BuiltTransaction[],
): Ruling {
  const { terms } = intent
  const others = otherAttempts(context, intent)
  const draft = excluding(others, draftOf(intent, reading, released))
  // Without bytes it is judged as one transaction that excludes nothing but its own earlier attempt.
  const rival = others.findLast(couldStillLand)
  const exclusionKey = rival ? payingTransaction(rival.release).exclusionKey : null
  const outlines =
    'transactions' in draft ? draft.transactions : [{ purpose: terms.kind, exclusionKey, maxFee: BigInt(terms.maxFee) }]
  const appraisal = appraise(intent.id, terms, outlines, reading)
  const subject = readCaseOf(
    context,
    { ...intent, appraisal },
    reading,
    outlines,
    'failure' in draft ? draft.failure : null,
  )
  const { refusal, needsCode, passed } = judge(ALL_RULES, subject)

  const ruling = (outcome: Outcome): Ruling => ({ appraisal, checks: passed, outcome })
  const winner = others.find(mayHaveLanded)
  if (winner) return ruling({ type: 'refuse', refusal: replacedByLanding(winner) })
  if (refusal) return ruling({ type: 'refuse', refusal })
  if ('failure' in draft) return ruling({ type: 'refuse', refusal: draft.failure })
  if (needsCode) {
    return ruling(
      context.store.profile.get().authenticator ? { type: 'ask' } : { type: 'refuse', refusal: NOT_ENROLLED },
    )
  }
  if ('blockedBy' in draft) return ruling({ type: 'wait', blockedBy: draft.blockedBy })
  return ruling({
    type: 'release',
    transactions: draft.transactions,
    ledgers: [...new Set(subject.budgets.map(({ ledger }) => ledger))],
  })
}

/** Carries out a ruling on an approved intent, in the same commit as it was made. */
export function carryOut(
  context: Context,
  approved: IntentRecord,
  { appraisal, checks, outcome }: Ruling,
  { chain }: Reading,
): IntentRecord {
  const intent = { ...approved, appraisal, checks }
  const nowMs = context.now()
  switch (outcome.type) {
    case 'refuse':
      return moveTo(context, { ...intent, refusal: outcome.refusal }, 'refused')
    case 'ask':
      return moveTo(context, { ...intent, approval: null, blockedBy: null }, 'awaiting_approval')
    case 'wait': {
      const blocked = withBlocker(intent, outcome.blockedBy, nowMs)
      context.store.intents.save(blocked)
      return blocked
    }
    case 'release': {
      const release = {
        atMs: nowMs,
        transactions: outcome.transactions.map(tracked),
        voids: [],
        ledgers: outcome.ledgers,
        spending: null,
        isStopped: false,
        canRepeat: chain.canReleaseAgain,
        timing: chain.timing,
        activeAtMs: nowMs,
        lookAtMs: nowMs,
      }
      const released = moveTo(context, { ...intent, release }, 'awaiting_signature')
      updateBlockers(context, chain, intent.terms)
      return released
    }
  }
}

/** An intent that is already released, after passing the rules again. Its hold may grow, but never shrinks. */
export function withHoldRenewed(intent: ReleasedIntent, { appraisal, checks, outcome }: Ruling): ReleasedIntent {
  const ledgers = [...new Set([...intent.release.ledgers, ...(outcome.type === 'release' ? outcome.ledgers : [])])]
  const hasGrown = costCents(appraisal) > costCents(intent.appraisal)
  return withRelease({ ...intent, checks, appraisal: hasGrown ? appraisal : intent.appraisal }, { ledgers })
}

export function tracked(transaction: BuiltTransaction): TrackedTransaction {
  return { ...transaction, submission: null, fate: null }
}

type Draft =
  | { readonly transactions: readonly BuiltTransaction[] }
  | { readonly blockedBy: string }
  | { readonly failure: Refusal }

/** Whatever a chain built, no attempt is released beside another that could land as well as it. */
function excluding(others: readonly IntentRecord[], draft: Draft): Draft {
  if (!('transactions' in draft)) return draft
  const key = draft.transactions.at(-1)?.exclusionKey ?? null
  const rival = others
    .filter(couldStillLand)
    .find(({ release }) => key === null || payingTransaction(release).exclusionKey !== key)
  return rival ? { blockedBy: rival.id } : draft
}

function draftOf(
  { terms }: Pick<Judged, 'terms'>,
  { chain, prepared, lane }: Reading,
  released: readonly BuiltTransaction[] | undefined,
): Draft {
  if (prepared.failure) return { failure: prepared.failure }
  if (released) return { transactions: released }
  if (prepared.maxFee > BigInt(terms.maxFee)) return { failure: feesHaveRisen(terms.maxFee, prepared.maxFee) }
  try {
    const build = prepared.build(lane.entries())
    if ('stale' in build) throw new StaleReading()
    if ('transactions' in build) {
      assertMatchesTerms(
        chain.codec,
        chain.network,
        terms,
        build.transactions.map(({ unsigned }) => unsigned),
      )
    }
    return build
  } catch (error) {
    if (error instanceof Problem && error.status === 422) return { failure: error.toRefusal() }
    throw error
  }
}

function feesHaveRisen(maxFee: string, quotedFee: bigint): Refusal {
  return refuse('fee_too_high', 'Fees have risen past what was approved. Propose it again.', {
    maxFee,
    quotedFee: quotedFee.toString(),
  })
}
