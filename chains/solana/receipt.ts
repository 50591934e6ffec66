import { max, sum } from '../../intents/amount.ts'
import type { Accounting } from './chain-data.ts'
import type { Execution, TokenBalance } from './rpc.ts'

export interface Receipt {
  /** Rent included. */
  readonly fee: bigint
  /** What arrived at the credited account. */
  readonly received: bigint
}

/** Reads an execution's balances. `keys` are the message's static accounts, the payer first. */
export function receiptOf(execution: Execution, keys: readonly string[], accounting: Accounting): Receipt {
  const networkFee = BigInt(execution.fee)
  if (execution.err !== null) return { fee: networkFee, received: 0n }

  const { lamportsOut, opened, wrapped, credited } = accounting
  const lamportsGained = (account: string | null | undefined): bigint => {
    const at = keys.indexOf(account ?? '')
    return BigInt(execution.postBalances[at] ?? 0) - BigInt(execution.preBalances[at] ?? 0)
  }
  // SOL that was wrapped beforehand was the sender's already, so moving it either way is no gain or loss.
  const gained = lamportsGained(keys[0]) + lamportsGained(wrapped)
  if (wrapped !== null && credited === wrapped) {
    const fee = networkFee + sum(opened.map(lamportsGained))
    return { fee, received: gained + fee }
  }
  return {
    fee: max(networkFee, -gained - lamportsOut),
    received: tokensGained(execution, keys.indexOf(credited ?? '')),
  }
}

export function tokensGained({ preTokenBalances, postTokenBalances }: Execution, accountIndex: number): bigint {
  const heldIn = (balances: readonly TokenBalance[]): bigint =>
    BigInt(balances.find((balance) => balance.accountIndex === accountIndex)?.uiTokenAmount.amount ?? 0)
  return heldIn(postTokenBalances) - heldIn(preTokenBalances)
}
