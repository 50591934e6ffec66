import { formatAmount, max, min, sum } from '../../intents/amount.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { describeAmount, spentAsset } from '../../intents/summary.ts'
import { describeWait, isoTime } from '../../intents/time.ts'
import type { Cents } from '../../intents/units.ts'
import { cents } from '../../intents/units.ts'
import { formatUsd, parseUsd } from '../../intents/usd.ts'
import type { Budget } from '../budgets.ts'
import { mostThatCanLandWith } from '../reservations.ts'
import { isApprovedByOwner, type Ledgers, type RuleInput, refuse, type Verdict } from '../rule.ts'

const MAX_HOLDS_NAMED = 50
const SUGGESTED_DECIMALS = 6

const REFUSAL_OF = {
  day: { code: 'over_daily_limit', name: 'daily limit' },
  month: { code: 'over_monthly_limit', name: 'monthly limit' },
  newAddress: { code: 'over_new_address_limit', name: 'daily limit for new addresses' },
} as const

export interface BudgetUse {
  readonly limitCents: Cents
  readonly spentCents: Cents
  readonly heldCents: Cents
  readonly remainingCents: Cents
}

export function budgetUse(budget: Budget, ledgers: Ledgers): BudgetUse {
  const spentCents = ledgers.spentCents(budget)
  const heldCents = mostThatCanLandWith(ledgers.holds(budget.ledger), [])
  const { limitCents } = budget
  return { limitCents, spentCents, heldCents, remainingCents: cents(max(0n, limitCents - spentCents - heldCents)) }
}

export function formatBudgetUse(use: BudgetUse): Record<'limitUsd' | 'spentUsd' | 'heldUsd' | 'remainingUsd', string> {
  return {
    limitUsd: formatUsd(use.limitCents),
    spentUsd: formatUsd(use.spentCents),
    heldUsd: formatUsd(use.heldCents),
    remainingUsd: formatUsd(use.remainingCents),
  }
}

export function perTransactionLimit(input: RuleInput): Verdict {
  const limitCents = parseUsd(input.policy.perTransactionUsd)
  if (costCents(input) <= limitCents) return 'pass'
  const [usd, limitUsd] = [formatUsd(costCents(input)), formatUsd(limitCents)]
  const { maxAmount, advice } = largestThatFits(input)
  return refuse(
    'over_transaction_limit',
    `That is $${usd} with its fee, over the limit of $${limitUsd} per transaction.${advice}`,
    { usd, limitUsd, maxAmount },
  )
}

export function feeLimit({ maxFeeCents, policy }: RuleInput): Verdict {
  const limitCents = parseUsd(policy.maxFeeUsd)
  if (maxFeeCents <= limitCents) return 'pass'
  const [feeUsd, limitUsd] = [formatUsd(maxFeeCents), formatUsd(limitCents)]
  return refuse('fee_too_high', `The fee could be $${feeUsd}, over the limit of $${limitUsd}.`, { feeUsd, limitUsd })
}

export function slippageLimit({ slippageBps, policy: { maxSlippageBps } }: RuleInput): Verdict {
  if (slippageBps === null || slippageBps <= maxSlippageBps) return 'pass'
  return refuse(
    'slippage_too_high',
    `A slippage of ${slippageBps} basis points is over the limit of ${maxSlippageBps}.`,
    { slippageBps, maxSlippageBps },
  )
}

export function withinBudgets(input: RuleInput): Verdict {
  const exceeded = input.budgets.filter((budget) => budget.kind !== 'noCode' && !fits(budget, input))
  const budget = exceeded[0]
  if (!budget || budget.kind === 'noCode') return 'pass'

  const { code, name } = REFUSAL_OF[budget.kind]
  const figures = formatBudgetUse(budgetUse(budget, input.ledgers))
  const usd = formatUsd(costCents(input))
  const fitsAtMs = Math.max(
    ...exceeded.map((each) =>
      Math.min(wouldFitAtMs(each, input), each.kind === 'newAddress' ? input.newUntilMs : Infinity),
    ),
  )
  const holds = input.ledgers.holds(budget.ledger).slice(0, MAX_HOLDS_NAMED)
  const { maxAmount, advice } = largestThatFits(input)
  const isNew = budget.kind === 'newAddress'
  const staysNew = input.newUntilMs === Infinity
  const ageing = staysNew
    ? ' An address that is not a contact always counts as new.'
    : ` This address stops being new in ${describeWait(input.newUntilMs - input.nowMs)}.`
  const held =
    budgetUse(budget, input.ledgers).heldCents > 0n
      ? ` Unfinished payments hold $${figures.heldUsd}, which comes back if they do not land.`
      : ''
  const whose = budget.keyId ? "this key's" : 'the'
  return refuse(
    code,
    `That is $${usd} with its fee, and $${figures.remainingUsd} is left of ${whose} ${name} of $${figures.limitUsd}.${advice}${held}${isNew ? ageing : ''}`,
    {
      usd,
      ...figures,
      key: budget.keyId,
      retryAt: Number.isFinite(fitsAtMs) ? isoTime(fitsAtMs) : null,
      holds: [...new Set(holds.map(({ intentId }) => intentId))],
      maxAmount,
      ...(isNew && { newUntil: staysNew ? null : isoTime(input.newUntilMs) }),
    },
  )
}

export function approvedOrWithinNoCodeBudget(input: RuleInput): Verdict {
  if (isApprovedByOwner(input.approvedBy)) return 'pass'
  const noCodeBudget = input.budgets.find(({ kind }) => kind === 'noCode')
  return noCodeBudget && !input.alwaysNeedsCode && fits(noCodeBudget, input) ? 'pass' : 'needs-code'
}

/** The most of this asset that every limit would allow now, at this fee. It is rounded down to a figure one can type. */
function largestThatFits(input: RuleInput): { maxAmount: string; advice: string } {
  const { network, terms, policy, budgets, ledgers, maxFeeCents } = input
  const left = budgets
    .filter(({ kind }) => kind !== 'noCode')
    .map((budget) => budgetUse(budget, ledgers).remainingCents)
  const amountCents = max(1n, costCents(input) - maxFeeCents)
  const exact =
    (movementOf(terms).leaves.amount * max(0n, min(parseUsd(policy.perTransactionUsd), ...left) - maxFeeCents)) /
    amountCents
  const asset = spentAsset(network, terms)
  const units = exact - (exact % 10n ** BigInt(Math.max(0, asset.decimals - SUGGESTED_DECIMALS)))
  const advice = units > 0n ? ` Up to ${describeAmount(asset, units)} would fit.` : ''
  return { maxAmount: formatAmount(units, asset.decimals), advice }
}

function costCents({ holds }: RuleInput): Cents {
  return cents(sum(holds.map(({ amount }) => amount)))
}

/** The budget's limit less every hold, this intent's included. The window's spending must not exceed it. */
function roomForSpendingCents(budget: Budget, { ledgers, holds }: RuleInput): Cents {
  return cents(budget.limitCents - mostThatCanLandWith(ledgers.holds(budget.ledger), holds))
}

function fits(budget: Budget, input: RuleInput): boolean {
  return input.ledgers.spentCents(budget) <= roomForSpendingCents(budget, input)
}

function wouldFitAtMs(budget: Budget, input: RuleInput): number {
  if (costCents(input) > budget.limitCents) return Number.POSITIVE_INFINITY
  const roomCents = roomForSpendingCents(budget, input)
  // If the holds alone exceed the budget, assume that they land now and age out a window later.
  return roomCents < 0n ? input.nowMs + budget.windowMs : input.ledgers.spendingFallsToAtMs(budget, roomCents)
}
