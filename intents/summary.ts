import { formatAmount } from './amount.ts'
import { kindOf, movementOf } from './kinds/index.ts'
import { symbolsMoved } from './movement.ts'
import { type Asset, findAsset, type Network, nativeAsset, requireAsset } from './network.ts'
import type { Terms } from './terms.ts'
import type { BaseUnits } from './units.ts'
import { formatUsd, type Prices, shownCents } from './usd.ts'

export function describeAmount(asset: Asset, units: BaseUnits): string {
  return `${formatAmount(units, asset.decimals)} ${asset.symbol}`
}

/** The asset that leaves the wallet. */
export function spentAsset(network: Network, terms: Terms): Asset {
  return requireAsset(network, movementOf(terms).leaves.symbol)
}

/** The asset that leaves and, after it, any that is received in exchange. */
export function assetsMoved(network: Network, terms: Terms): Asset[] {
  return symbolsMoved(movementOf(terms)).map((symbol) => requireAsset(network, symbol))
}

/** Like "0.01 ETH": the least that is received in exchange. Null where nothing is. */
export function describeExchange(network: Network, terms: Terms): string | null {
  const { exchange } = movementOf(terms)
  return exchange && describeAmount(requireAsset(network, exchange.symbol), exchange.minAmount)
}

/** One sentence for a person. Without prices, as on a device, it names no dollars. */
export function summarise(network: Network, terms: Terms, prices?: Prices): string {
  const dollars = (asset: Asset, units: BaseUnits): string | undefined =>
    prices && `$${formatUsd(shownCents(asset, units, prices))}`

  const { leaves, fee } = movementOf(terms)
  const asset = spentAsset(network, terms)
  const worth = dollars(asset, leaves.amount)
  const spent = describeAmount(asset, leaves.amount) + (worth ? ` (${worth})` : '')
  const action = kindOf(terms).headline(terms, spent, describeExchange(network, terms) ?? spent)
  if (fee.payer === 'network') return `${action} on ${network.name}. The network pays the fee.`
  const native = nativeAsset(network)
  const maxFee = dollars(native, fee.max) ?? describeAmount(native, fee.max)
  return `${action} on ${network.name}. Fee at most ${maxFee}.`
}

/** Like "Received 0.01 ETH. The fee was 0.00001 ETH.": what really happened, where the terms give only bounds. */
export function describeOutcome(
  network: Network,
  terms: Terms,
  outcome: { readonly fee: string; readonly received: string | null },
): string {
  const { exchange } = movementOf(terms)
  const bought = exchange && findAsset(network, exchange.symbol)
  const fill =
    bought && outcome.received !== null ? `Received ${describeAmount(bought, BigInt(outcome.received))}. ` : ''
  return `${fill}The fee was ${describeAmount(nativeAsset(network), BigInt(outcome.fee))}.`
}
