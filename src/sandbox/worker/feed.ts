import { createPriceFeed as createRealFeed } from '../../../chains/prices/feed.ts'
import type { PriceFeed, PriceSettings } from '../../../chains/prices/price-feed.ts'

let feeds = new WeakMap<PriceSettings, PriceFeed>()

/** Makes the next read go to the price sources, as if the cache had aged out. */
export function forgetPrices(): void {
  feeds = new WeakMap()
}

/** The bundler hands this to the Worker in place of the real one, which it wraps. */
export function createPriceFeed(settings: PriceSettings): PriceFeed {
  return {
    read(priceIds) {
      const feed = feeds.get(settings) ?? createRealFeed(settings)
      feeds.set(settings, feed)
      return feed.read(priceIds)
    },
  }
}
