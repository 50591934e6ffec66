import { formatAmount } from '../intents/amount.ts'
import { type Asset, type Network, nativeAsset } from '../intents/network.ts'
import type { Refusal } from '../intents/problem.ts'
import type { BaseUnits } from '../intents/units.ts'
import type { Order } from './chain.ts'

export function assetSentBy(order: Order): Asset {
  return order.kind === 'transfer' ? order.asset : order.sell
}

/** What an order moves once its fee is known: for "everything" in the native coin, the total less that fee. */
export function amountAfterFee(
  network: Network,
  { amount, feeComesOutOfAmount }: Order,
  fee: BaseUnits,
): { readonly amount: BaseUnits; readonly failure: Refusal | null } {
  if (!feeComesOutOfAmount) return { amount, failure: null }
  if (amount > fee) return { amount: amount - fee, failure: null }

  const { symbol, decimals } = nativeAsset(network)
  const detail = `The fee may be ${formatAmount(fee, decimals)} ${symbol}, which would leave nothing to move.`
  const params = { asset: symbol, available: amount.toString(), fee: fee.toString() }
  return { amount, failure: { code: 'insufficient_funds', detail, params } }
}
