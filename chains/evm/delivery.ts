import { EVM_NETWORKS } from '../../intents/catalogue/evm.ts'
import type { Asset } from '../../intents/network.ts'
import type { TransferOrder } from '../chain.ts'
import type { EvmCall } from './call.ts'
import { known, mapQuery, type Query } from './query.ts'
import { measureBalances } from './simulation.ts'
import { isSameAddress, tokenAt, transferCall } from './tokens.ts'
import type { Quote } from './venues/venue.ts'

/** Whether the token would take more from the sender, or give the recipient less, than the amount. */
export function readTransferSkims({ from, to, asset, amount }: TransferOrder): Query<boolean> {
  if (!isOperatorsToken(asset) || isSameAddress(from, to)) return known(false)
  const trial = measureBalances(from, [transferCall(asset, to, amount)], asset.address, [from, to])
  return mapQuery(trial, (result) => result !== null && (result.gains[0] !== -amount || result.gains[1] !== amount))
}

/**
 * Whether the wallet would get less of the token bought than the pool paid out. The router holds the minimum against
 * the pool's figure, so it would not notice. A pool does notice when the token that is sold skims.
 */
export function readPurchaseSkims(from: string, buy: Asset, calls: readonly EvmCall[], quote: Quote): Query<boolean> {
  const { paidOutIn } = quote
  if (!isOperatorsToken(buy) || !paidOutIn) return known(false)
  const trial = measureBalances(from, calls, buy.address, [from])
  return mapQuery(trial, (result) => result !== null && result.gains[0] !== paidOutIn(result.output))
}

/** The built-in tokens are known to move exactly the amount, so only one that an operator added is measured. */
export function isOperatorsToken(asset: Asset): asset is Asset & { address: string } {
  const { address } = asset
  return address !== null && !EVM_NETWORKS.some((network) => tokenAt(network, address))
}
