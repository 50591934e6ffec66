import { formatAmount } from '../../../intents/amount.ts'
import { priceIdsOf } from '../../../intents/catalogue/index.ts'
import { PRICE_DECIMALS } from '../../../intents/usd.ts'
import type { NetworkList, PriceList } from '../../protocol/account.ts'
import type { Context } from '../common/context.ts'

export async function getPrices({ config: { catalogue }, prices: feed }: Context): Promise<PriceList> {
  const prices = await feed.read(priceIdsOf(catalogue))
  const priceIdBySymbol = new Map(
    catalogue.flatMap(({ assets }) => assets.map(({ symbol, priceId }) => [symbol, priceId])),
  )
  const items = [...priceIdBySymbol].map(([asset, priceId]) => {
    const price = prices[priceId]
    return { asset, usd: price ? formatAmount(price, PRICE_DECIMALS) : null }
  })
  return { items, next: null }
}

export async function getNetworks(context: Context): Promise<NetworkList> {
  const items = context.config.catalogue.map(async ({ id, name, family, realm, assets, faucets }) => {
    const chain = await context.chain(id)
    const pairs = await chain.tradablePairs().catch(() => [])
    return {
      id,
      name,
      family,
      realm,
      assets: assets.map(({ symbol, name, decimals, address }) => ({ symbol, name, decimals, address })),
      pairs: pairs.map((pair) => [...pair]),
      faucets: [...faucets],
    }
  })
  return { items: await Promise.all(items), next: null }
}
