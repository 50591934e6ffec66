import type { EvmNetwork } from '../../../intents/network.ts'
import { mapQuery, type Query, together } from '../query.ts'
import { noPool, uniswap } from './uniswap.ts'
import type { Pair, SymbolPair, Venue } from './venue.ts'
import { wrapper } from './wrapper.ts'

const VENUES: readonly Venue[] = [wrapper, uniswap]

export function venueFor(network: EvmNetwork, pair: Pair): Venue {
  const venue = VENUES.find((candidate) => candidate.serves(network, pair))
  if (!venue) throw noPool(network, pair)
  return venue
}

export function readTradablePairs(network: EvmNetwork): Query<SymbolPair[]> {
  return mapQuery(together(VENUES.map((venue) => venue.pairs(network))), (pairs) => pairs.flat())
}
