import { formatAmount, MAX_U64 } from '../../intents/amount.ts'
import type { Network } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import type { Order } from '../chain.ts'
import { amountAfterFee } from '../order.ts'

const SOL_DECIMALS = 9

export function formatSol(lamports: bigint): string {
  return `${formatAmount(lamports, SOL_DECIMALS)} SOL`
}

/** Sizing a purchase against a thin pool can ask for any amount. */
export function requireU64(amount: bigint): bigint {
  if (amount > MAX_U64) throw new Problem('invalid_amount', 'That amount is more than a Solana account can hold.')
  return amount
}

/** No transaction can be simulated without an amount, so a fee that leaves none is thrown. */
export function requireAmountAfterFee(network: Network, order: Order, feeLamports: bigint): bigint {
  const { amount, failure } = amountAfterFee(network, order, feeLamports)
  if (failure) throw Problem.from(failure)
  return amount
}
