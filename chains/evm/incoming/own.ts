import { sum } from '../../../intents/amount.ts'
import type { EvmNetwork } from '../../../intents/network.ts'
import type { Blank, IncomingTransfer, OwnLanding } from '../../incoming.ts'
import type { Mark } from './marks.ts'

/** What happened to a wallet between two blocks, beyond what the host's own transactions did. */
export interface Unexplained {
  readonly hasSends: boolean
  changeIn(symbol: string): bigint
}

/** Null if the node lacks the wallet's state at either block. */
export function unexplainedBetween(from: Mark, to: Mark, landings: readonly OwnLanding[]): Unexplained | null {
  const [before, after] = [from.wallet, to.wallet]
  if (!before || !after) return null
  const own = landings.filter(({ height }) => height > from.height && height <= to.height)
  return {
    hasSends: after.count - before.count !== own.filter(({ isSelfPaid }) => isSelfPaid).length,
    changeIn: (symbol) =>
      (after.balances[symbol] ?? 0n) -
      (before.balances[symbol] ?? 0n) -
      sum(own.map(({ changes }) => changes[symbol] ?? 0n)),
  }
}

/** A wallet that has none of these and has never sent anything has never held any. */
export function hasNeverHeld({ wallet }: Mark, symbols: readonly string[]): boolean {
  return wallet?.count === 0 && symbols.every((symbol) => wallet.balances[symbol] === 0n)
}

/** Holds the token transfers that were found against the balances. A token can be taken under a permit, with no nonce. */
export function mismatchesIn(
  { assets }: EvmNetwork,
  from: Mark,
  to: Mark,
  landings: readonly OwnLanding[],
  found: readonly IncomingTransfer[],
): Blank[] {
  const difference = unexplainedBetween(from, to, landings)
  // The search for the coin reports unknown sends, and knows their block.
  if (!difference || difference.hasSends) return []
  return assets.flatMap(({ address, symbol }) => {
    if (address === null || from.wallet?.balances[symbol] === undefined) return []
    const rest =
      difference.changeIn(symbol) - sum(found.filter((each) => each.symbol === symbol).map(({ amount }) => amount))
    return rest === 0n
      ? []
      : { reason: rest < 0n ? 'sent_elsewhere' : 'no_history', sinceMs: from.timeMs, untilMs: to.timeMs }
  })
}
