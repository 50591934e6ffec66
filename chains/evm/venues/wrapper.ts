import { nativeAsset } from '../../../intents/network.ts'
import { known } from '../query.ts'
import { contractOf } from '../tokens.ts'
import type { Venue } from './venue.ts'
import { wrapperCall, wrapperCodec } from './wrapper-codec.ts'

/** Wraps and unwraps the native coin, one for one. */
export const wrapper: Venue = {
  codec: wrapperCodec,
  serves: (network, { sell, buy }) =>
    sell.symbol !== buy.symbol && contractOf(network, sell) === contractOf(network, buy),
  pairs: (network) => known([[nativeAsset(network).symbol, network.wrappedNativeSymbol]]),
  quote(network, order) {
    const quoted = order.goal.type === 'buy' ? order.goal.minReceived : order.amount
    return known({
      amount: quoted,
      received: quoted,
      canSlip: false,
      receivedAtPoolPrice: known(quoted),
      call: ({ amount }) => wrapperCall(network, order.sell, amount),
      proceeds: (_from, amount) => ({ amount }),
    })
  },
}
