import {
  type Address,
  concat,
  decodeFunctionResult,
  encodeFunctionData,
  getAddress,
  type Hex,
  size,
  slice,
  toHex,
} from 'viem'
import { type Asset, type EvmNetwork, nativeAsset } from '../../../intents/network.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import { mismatch } from '../../codec.ts'
import { abiFunction } from '../abi.ts'
import { assertRebuilds, type EvmCall, readCalldata } from '../call.ts'
import { contractOf, isSameAddress, tokenAt } from '../tokens.ts'
import type { Pair, Trade, VenueCodec } from './venue.ts'

/** One pool of a route. Its fee is in hundredths of a basis point. */
export interface Hop {
  readonly tokenIn: Address
  readonly tokenOut: Address
  readonly fee: number
}

export const FEE_TIERS = [100, 500, 3000, 10_000]

const ROUTER_ABI = [
  {
    ...abiFunction('multicall', { name: 'deadline', type: 'uint256' }, { name: 'calls', type: 'bytes[]' }),
    outputs: [{ name: 'results', type: 'bytes[]' }],
  },
  abiFunction('exactInput', {
    name: 'swap',
    type: 'tuple',
    components: [
      { name: 'path', type: 'bytes' },
      { name: 'recipient', type: 'address' },
      { name: 'amountIn', type: 'uint256' },
      { name: 'amountOutMinimum', type: 'uint256' },
    ],
  }),
  abiFunction('unwrapWETH9', { name: 'minimum', type: 'uint256' }, { name: 'recipient', type: 'address' }),
  abiFunction('refundETH'),
] as const
/** As a recipient, this stands for the router itself. */
const KEEP_IN_ROUTER = '0x0000000000000000000000000000000000000002'
const ADDRESS_BYTES = 20
const FEE_BYTES = 3
const HOP_BYTES = ADDRESS_BYTES + FEE_BYTES

export function encodePath(route: readonly Hop[]): Hex {
  return concat(
    route.flatMap(({ tokenIn, fee, tokenOut }, index) => [
      ...(index === 0 ? [tokenIn] : []),
      toHex(fee, { size: FEE_BYTES }),
      tokenOut,
    ]),
  )
}

export function routerCall(network: EvmNetwork, { sell, buy }: Pair, route: readonly Hop[], trade: Trade): EvmCall {
  const { amount, minReceived, deadline } = trade
  const from = trade.from as Address
  const recipient = buy.address === null ? KEEP_IN_ROUTER : from
  const swap = { path: encodePath(route), recipient, amountIn: amount, amountOutMinimum: minReceived } as const
  const calls = [encodeFunctionData({ abi: ROUTER_ABI, functionName: 'exactInput', args: [swap] })]
  if (buy.address === null) {
    calls.push(encodeFunctionData({ abi: ROUTER_ABI, functionName: 'unwrapWETH9', args: [minReceived, from] }))
  }
  // A pool that runs dry takes only part of the coin, and anyone could sweep the rest out of the router.
  if (sell.address === null) calls.push(encodeFunctionData({ abi: ROUTER_ABI, functionName: 'refundETH' }))
  return {
    to: network.uniswap.router as Address,
    value: sell.address === null ? amount : 0n,
    data: encodeFunctionData({ abi: ROUTER_ABI, functionName: 'multicall', args: [deadline, calls] }),
  }
}

/** What the pool paid out, from the output of a `routerCall`. */
export function paidOutIn(output: Hex): bigint {
  const [swapResult = '0x0'] = decodeFunctionResult({ abi: ROUTER_ABI, functionName: 'multicall', data: output })
  return BigInt(swapResult)
}

export const uniswapCodec: VenueCodec = {
  spender: (network) => network.uniswap.router,
  deadlineMs(network, { to, data }) {
    const outer = isSameAddress(to, network.uniswap.router) ? readCalldata(ROUTER_ABI, data) : null
    return outer?.functionName === 'multicall' ? Number(outer.args[0]) * SECOND_MS : null
  },
  decode(network, from, call) {
    if (!isSameAddress(call.to, network.uniswap.router)) return null
    const outer = readCalldata(ROUTER_ABI, call.data)
    if (outer.functionName !== 'multicall') throw mismatch('its swap has no deadline')
    const [deadline, [first = '0x']] = outer.args
    const inner = readCalldata(ROUTER_ABI, first)
    if (inner.functionName !== 'exactInput') throw mismatch('it does not begin with a swap')

    const [{ path, recipient, amountIn: amount, amountOutMinimum: minReceived }] = inner.args
    if (recipient !== KEEP_IN_ROUTER && !isSameAddress(recipient, from)) {
      throw mismatch('its proceeds go to someone else')
    }
    const route = decodePath(network, path)
    const pair = {
      sell: assetAt(network, route[0]?.tokenIn, call.value > 0n),
      buy: assetAt(network, route.at(-1)?.tokenOut, recipient === KEEP_IN_ROUTER),
    }
    assertRebuilds(call, routerCall(network, pair, route, { from, amount, minReceived, deadline }))
    return { ...pair, amount, minReceived }
  },
}

function decodePath(network: EvmNetwork, path: Hex): Hop[] {
  const hops = (size(path) - ADDRESS_BYTES) / HOP_BYTES
  if (hops !== 1 && hops !== 2) throw mismatch('its route is not one or two pools')
  const tokenAfter = (pools: number): Address => {
    const address = slice(path, pools * HOP_BYTES, pools * HOP_BYTES + ADDRESS_BYTES)
    if (!tokenAt(network, address)) throw mismatch('its route has a token that is not in the catalogue')
    return getAddress(address)
  }
  return Array.from({ length: hops }, (_, index) => {
    const fee = Number(slice(path, index * HOP_BYTES + ADDRESS_BYTES, (index + 1) * HOP_BYTES))
    if (!FEE_TIERS.includes(fee)) throw mismatch('its route has an unknown fee tier')
    return { tokenIn: tokenAfter(index), tokenOut: tokenAfter(index + 1), fee }
  })
}

function assetAt(network: EvmNetwork, token: Address | undefined, isUnwrapped: boolean): Asset {
  const asset = isUnwrapped ? nativeAsset(network) : tokenAt(network, token ?? '')
  if (!asset || !isSameAddress(contractOf(network, asset), token ?? '')) throw mismatch('its route trades other assets')
  return asset
}
