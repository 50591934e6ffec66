import { parseDecimal } from './amount.ts'
import { type Network, nativeAsset } from './network.ts'

/** In whole coins, by symbol. */
export const FEE_CEILINGS: Readonly<Record<string, string>> = { ETH: '0.02', POL: '20', SOL: '0.05', SUI: '2' }

/** The most that a device lets fees come to where nobody has accepted a figure, in base units of the native coin. */
export function feeCeiling(network: Network): bigint {
  const { symbol, decimals } = nativeAsset(network)
  return parseDecimal(FEE_CEILINGS[symbol] ?? '0', decimals, symbol)
}
