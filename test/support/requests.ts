import type { NetworkId } from '../../intents/catalogue/index.ts'
import type { SwapRequest, TransferRequest } from '../../intents/request.ts'

/** `value` is "25" of the asset, "$25" or "25%". */
function amountOf(value: string): TransferRequest['amount'] {
  if (value.startsWith('$')) return { value: value.slice(1), unit: 'usd' }
  return value.endsWith('%') ? { value: value.slice(0, -1), unit: 'percent' } : { value, unit: 'asset' }
}

/** `transfer('base-sepolia', '25', 'USDC')` */
export function transfer(
  network: NetworkId,
  value: string,
  asset: string,
  to: TransferRequest['to'] = 'Alice',
): TransferRequest {
  return { kind: 'transfer', network, asset, to, amount: amountOf(value) }
}

/** `swap('base-sepolia', '$25', 'USDC', 'ETH')` */
export function swap(
  network: NetworkId,
  value: string,
  sell: string,
  buy: string,
  { of, slippageBps }: { of?: 'sell' | 'buy'; slippageBps?: number } = {},
): SwapRequest {
  return { kind: 'swap', network, sell, buy, slippageBps, amount: { ...amountOf(value), of } }
}
