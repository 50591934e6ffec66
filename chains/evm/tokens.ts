import { type Address, encodeFunctionData, getAddress, type Hex } from 'viem'
import { type Asset, type EvmNetwork, requireAsset } from '../../intents/network.ts'
import { abiFunction } from './abi.ts'
import type { EvmCall } from './call.ts'

export const TOKEN_ABI = [
  abiFunction('transfer', { name: 'to', type: 'address' }, { name: 'amount', type: 'uint256' }),
  abiFunction('approve', { name: 'spender', type: 'address' }, { name: 'amount', type: 'uint256' }),
  abiFunction('balanceOf', { name: 'owner', type: 'address' }),
  abiFunction('allowance', { name: 'owner', type: 'address' }, { name: 'spender', type: 'address' }),
  abiFunction('decimals'),
  abiFunction('totalSupply'),
] as const

export function isSameAddress(first: string | null, second: string | null): boolean {
  return first?.toLowerCase() === second?.toLowerCase()
}

export function wrappedNative(network: EvmNetwork): Asset {
  return requireAsset(network, network.wrappedNativeSymbol)
}

/** The token's contract or, for the native coin, that of the wrapped coin which trades in its place. */
export function contractOf(network: EvmNetwork, asset: Asset): Address {
  return getAddress(asset.address ?? (wrappedNative(network).address as string))
}

export function tokenAt(network: EvmNetwork, address: string): Asset | undefined {
  return network.assets.find((asset) => isSameAddress(asset.address, address))
}

export function transferCall(asset: Asset, to: string, amount: bigint): EvmCall {
  if (asset.address === null) return { to: to as Address, value: amount, data: '0x' }
  return { to: getAddress(asset.address), value: 0n, data: tokenData('transfer', to, amount) }
}

export function approveCall(token: Address, spender: string, amount: bigint): EvmCall {
  return { to: token, value: 0n, data: tokenData('approve', spender, amount) }
}

function tokenData(functionName: 'transfer' | 'approve', party: string, amount: bigint): Hex {
  return encodeFunctionData({ abi: TOKEN_ABI, functionName, args: [party as Address, amount] })
}
