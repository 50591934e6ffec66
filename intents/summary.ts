import { formatAmount } from './amount.ts'
import { type Asset, type Network, nativeAsset, requireAsset } from './network.ts'
import type { Terms } from './terms.ts'
import { formatUsd, type Prices, shownCents } from './usd.ts'

export function describeAmount(asset: Asset, units: bigint): string {
  return `${formatAmount(units, asset.decimals)} ${asset.symbol}`
}

/** The asset that leaves the wallet. */
export function spentAsset(network: Network, terms: Terms): Asset {
  return requireAsset(network, terms.kind === 'transfer' ? terms.asset : terms.sell)
}

/** One sentence for a person. Without prices, as on a device, it names no dollars. */
export function summarise(network: Network, terms: Terms, prices?: Prices): string {
  const dollars = (asset: Asset, units: string): string | undefined =>
    prices && `$${formatUsd(shownCents(asset, BigInt(units), prices))}`

  const asset = spentAsset(network, terms)
  const worth = dollars(asset, terms.amount)
  const spent = describeAmount(asset, BigInt(terms.amount)) + (worth ? ` (${worth})` : '')
  const action =
    terms.kind === 'transfer'
      ? `Send ${spent} to ${terms.to.name}`
      : `Swap ${spent} for at least ${describeAmount(requireAsset(network, terms.buy), BigInt(terms.minReceived))}`
  const native = nativeAsset(network)
  const fee = dollars(native, terms.maxFee) ?? describeAmount(native, BigInt(terms.maxFee))
  return `${action} on ${network.name}. Fee at most ${fee}.`
}
