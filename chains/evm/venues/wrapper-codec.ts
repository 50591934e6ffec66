import { encodeFunctionData } from 'viem'
import { type Asset, type EvmNetwork, nativeAsset } from '../../../intents/network.ts'
import { abiFunction } from '../abi.ts'
import { assertRebuilds, type EvmCall, readCalldata } from '../call.ts'
import { contractOf, isSameAddress, TOKEN_ABI, wrappedNative } from '../tokens.ts'
import type { VenueCodec } from './venue.ts'

const WRAPPER_ABI = [abiFunction('deposit'), abiFunction('withdraw', { name: 'amount', type: 'uint256' })] as const

export function wrapperCall(network: EvmNetwork, sell: Asset, amount: bigint): EvmCall {
  const to = contractOf(network, sell)
  return sell.address === null
    ? { to, value: amount, data: encodeFunctionData({ abi: WRAPPER_ABI, functionName: 'deposit' }) }
    : { to, value: 0n, data: encodeFunctionData({ abi: WRAPPER_ABI, functionName: 'withdraw', args: [amount] }) }
}

export const wrapperCodec: VenueCodec = {
  spender: () => null,
  deadlineMs: () => null,
  decode(network, _from, call) {
    const [coin, wrapped] = [nativeAsset(network), wrappedNative(network)]
    if (!isSameAddress(call.to, wrapped.address)) return null
    const read = readCalldata([...WRAPPER_ABI, ...TOKEN_ABI], call.data)
    if (read.functionName !== 'deposit' && read.functionName !== 'withdraw') return null
    const swap =
      read.functionName === 'deposit'
        ? { sell: coin, buy: wrapped, amount: call.value }
        : { sell: wrapped, buy: coin, amount: read.args[0] }
    assertRebuilds(call, wrapperCall(network, swap.sell, swap.amount))
    return { ...swap, minReceived: swap.amount }
  },
}
