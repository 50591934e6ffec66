import type { Hex } from 'viem'
import type { Asset, EvmNetwork } from '../../../intents/network.ts'
import type { SwapOrder } from '../../chain.ts'
import type { EvmCall } from '../call.ts'
import type { Proceeds } from '../chain-data.ts'
import type { Query } from '../query.ts'

export interface Pair {
  readonly sell: Asset
  readonly buy: Asset
}

export type SymbolPair = readonly [string, string]

export interface DecodedSwap extends Pair {
  readonly amount: bigint
  readonly minReceived: bigint
}

/** A venue's pure side, which the device runs too. */
export interface VenueCodec {
  /** Who needs an allowance of a token that is sold, if anyone. */
  spender(network: EvmNetwork): string | null
  /** The time after which the call reverts. Null if it has none, or is not this venue's. */
  deadlineMs(network: EvmNetwork, call: EvmCall): number | null
  /** Null for a call that is not this venue's. Throws `mismatch(…)` unless all of the proceeds go to `from`. */
  decode(network: EvmNetwork, from: string, call: EvmCall): DecodedSwap | null
}

export interface Trade {
  readonly from: string
  readonly amount: bigint
  readonly minReceived: bigint
  /** In Unix seconds. */
  readonly deadline: bigint
}

export interface Quote {
  /** The order's amount or, for a purchase, the amount that buys it with room to slip. */
  readonly amount: bigint
  readonly received: bigint
  readonly canSlip: boolean
  readonly receivedAtPoolPrice: Query<bigint>
  call(trade: Trade): EvmCall
  /** Reads from the call's output what the venue paid out. Absent where it trades only built-in tokens. */
  readonly paidOutIn?: (output: Hex) => bigint
  proceeds(from: string, amount: bigint): Proceeds
}

export interface Venue {
  readonly codec: VenueCodec
  serves(network: EvmNetwork, pair: Pair): boolean
  pairs(network: EvmNetwork): Query<SymbolPair[]>
  /** Reading it throws a `Problem` where no quote can be had, such as `no_pool`. */
  quote(network: EvmNetwork, order: SwapOrder): Query<Quote>
}
