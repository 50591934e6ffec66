import type { Refusal } from '../intents/problem.ts'
import { type Case, type ReadCase, type Rule, refuse, type Verdict } from './rule.ts'
import { allowed, keyInForce, notFrozen, sameContact, sameWallet } from './rules/authority.ts'
import { withinBounds } from './rules/bounds.ts'
import { enoughFunds, enoughGas, fairPrice, simulates } from './rules/chain.ts'
import { codeOrAllowance, feeLimit, perTransactionLimit, slippageLimit, withinBudgets } from './rules/limits.ts'

export type Rules<Subject extends Case> = Readonly<Record<string, Rule<Subject>>>

const STANDING_RULES = { notFrozen, keyInForce, sameWallet, sameContact, allowed }
const SIZE_RULES = { perTransactionLimit, slippageLimit }
export const SPENDING_RULES = { feeLimit, withinBudgets, codeOrAllowance }

/** The rules that need no node, and so can be run again on intents in flight. */
export const ACCOUNT_RULES: Rules<Case> = { ...STANDING_RULES, ...SIZE_RULES, ...SPENDING_RULES }

/** Order only decides which refusal is told: the most useful one comes first. */
export const ALL_RULES: Rules<ReadCase> = {
  ...STANDING_RULES,
  // Raising a limit is no help to someone who does not have the money.
  enoughFunds,
  ...SIZE_RULES,
  enoughGas,
  withinBounds,
  simulates,
  fairPrice,
  ...SPENDING_RULES,
}

export interface Judgement {
  readonly refusal: Refusal | null
  readonly needsCode: boolean
  readonly passed: string[]
}

export function judge<Subject extends Case>(rules: Rules<Subject>, subject: Subject): Judgement {
  const verdicts = Object.entries(rules).map(([name, rule]) => ({ name, verdict: failClosed(name, rule, subject) }))
  return {
    refusal: verdicts.map(({ verdict }) => verdict).find((verdict) => typeof verdict === 'object') ?? null,
    needsCode: verdicts.some(({ verdict }) => verdict === 'needs-code'),
    passed: verdicts.filter(({ verdict }) => verdict === 'pass').map(({ name }) => name),
  }
}

function failClosed<Subject extends Case>(name: string, rule: Rule<Subject>, subject: Subject): Verdict {
  try {
    return rule(subject)
  } catch {
    return refuse('rule_failed', `The check "${name}" could not be made, so nothing is released.`, { rule: name })
  }
}
