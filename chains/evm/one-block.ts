import { toHex } from 'viem'
import { max, sum } from '../../intents/amount.ts'
import { type EvmNetwork, nativeAsset } from '../../intents/network.ts'
import type { Order } from '../chain.ts'
import { RpcError } from '../nodes/json-rpc.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import { assetSentBy } from '../order.ts'
import { isPayment, isTerminal } from '../transaction.ts'
import type { Allowance } from './allowance.ts'
import type { EvmLane } from './chain-data.ts'
import { askQuantity, type Query, read } from './query.ts'
import type { Wallet } from './wallet.ts'

/** The server that gets the request may be a moment short of the block that another has named. */
const ATTEMPTS = 3

/**
 * Whether the wallet must be read again at one fixed block. A gateway may send each call of a batch to a different
 * server, so the transaction count can include a recent payment that the balance or the allowance does not. True only
 * if that mismatch would make the order fail, so an ordinary payment needs no second read.
 */
export function needsOneBlock(
  network: EvmNetwork,
  order: Order,
  lane: EvmLane,
  wallet: Wallet,
  allowance: Allowance | null = null,
): boolean {
  const recent = lane.filter(({ observation }) => !isTerminal(observation))
  const counted = recent.filter(({ chainData }) => chainData.nonce < wallet.count)
  if (counted.length === 0) return false
  if (allowance?.granted && counted.some(({ purpose }) => purpose === 'swap')) return true

  const coin = nativeAsset(network).symbol
  const sent = assetSentBy(order).symbol
  const ownFee = order.maxFee ?? max(0n, ...recent.map(({ maxFee }) => maxFee))
  const fees = ownFee + sum(recent.map(({ maxFee }) => maxFee))
  const paid = recent.filter(isPayment).map(({ leaves }) => leaves)
  return Object.entries(wallet.funds.balances).some(([symbol, balance]) => {
    const earlier = sum(paid.filter((leaves) => leaves.symbol === symbol).map(({ amount }) => amount))
    return balance < earlier + (symbol === sent ? order.amount : 0n) + (symbol === coin ? fees : 0n)
  })
}

/** Names a block in place of `latest`. A server that has not reached it gives an error, and never an older answer. */
export async function readAtOneBlock<Value>(node: RpcBatcher, { calls, parse }: Query<Value>): Promise<Value> {
  const block = toHex(await read(node, askQuantity('eth_blockNumber')))
  const pinned = calls.map(({ method, params }) => ({
    method,
    params: params.map((param) => (param === 'latest' ? block : param)),
  }))
  for (let attempt = 1; ; attempt++) {
    try {
      return await read(node, { calls: pinned, parse })
    } catch (error) {
      if (!(error instanceof RpcError) || attempt === ATTEMPTS) throw error
    }
  }
}
