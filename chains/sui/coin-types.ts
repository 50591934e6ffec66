import { normalizeStructTag, normalizeSuiAddress } from '@mysten/sui/utils'
import type { Asset, SuiNetwork } from '../../intents/network.ts'

export const FRAMEWORK = normalizeSuiAddress('0x2')
export const SUI_TYPE = `${FRAMEWORK}::sui::SUI`

/** An asset's Move type, written in full as nodes and the BCS reader write it. */
export function coinTypeOf(asset: Asset): string {
  return asset.address === null ? SUI_TYPE : normalizeStructTag(asset.address)
}

/** The least of a coin type that a gasless transfer may move or leave behind. Null if the type always needs gas. */
export function gaslessMinimumOf({ assets, gaslessMinimums }: SuiNetwork, coinType: string): bigint | null {
  const asset = assets.find((candidate) => coinTypeOf(candidate) === coinType)
  const minimum = asset && gaslessMinimums[asset.symbol]
  return minimum === undefined ? null : BigInt(minimum)
}
