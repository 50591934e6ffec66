import type { ProblemCode, Refusal } from './problem.ts'

/**
 * Why a transaction fails, in simulation or on the chain, and what to do next. A contract's own text is never shown.
 */
const FAILURE_DETAILS = {
  price_moved: 'The price moved, and the pool no longer returns the least that this swap accepts. Get a new quote.',
  deadline_passed: "The swap's deadline passed before it reached a block. Get a new quote.",
  out_of_gas: 'It needed more gas than it was given. Propose it again for a new estimate.',
  insufficient_funds: 'The wallet does not hold enough for it. Check the balance.',
  token_not_taken:
    'The exchange could not take the token from the wallet: the balance or the allowance is short, or the token blocks it.',
  token_blocked: "The token's issuer has paused it, or has frozen the sender or the recipient. Ask the issuer.",
  token_takes_fee: 'The token does not move exactly the amount sent, as when it takes a fee, so it is not supported.',
  coin_rejected: "The wallet's own code does not accept the coin. Buy the wrapped coin instead.",
  needs_memo:
    'The receiving token account accepts only transfers with a memo. Its owner can switch that off, or give another address.',
  pool_rejected: 'The pool rejected the trade: it may be paused, or too thin. Try a smaller amount, or try later.',
  unknown: 'It was rejected, and the chain gives no cause that is known here.',
} as const

export type FailureReason = keyof typeof FAILURE_DETAILS
export const FAILURE_REASONS = Object.keys(FAILURE_DETAILS) as [FailureReason, ...FailureReason[]]

const PROBLEM_CODES: Partial<Record<FailureReason, ProblemCode>> = {
  price_moved: 'price_moved',
  token_takes_fee: 'unsupported_asset',
}

export function describeFailure(reason: FailureReason = 'unknown'): { reason: FailureReason; detail: string } {
  return { reason, detail: FAILURE_DETAILS[reason] }
}

/** The refusal of a transaction that fails in simulation. */
export function simulationRefusal(reason: FailureReason): Refusal {
  const detail = `It would fail. ${FAILURE_DETAILS[reason]}`
  return { code: PROBLEM_CODES[reason] ?? 'would_fail', detail, params: { reason } }
}
