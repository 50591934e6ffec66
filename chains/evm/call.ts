import { type Abi, type Address, type DecodeFunctionDataReturnType, decodeFunctionData, type Hex } from 'viem'
import { mismatch } from '../codec.ts'

/** What a transaction does, apart from its nonce and fees. */
export interface EvmCall {
  readonly to: Address
  readonly value: bigint
  readonly data: Hex
}

export function isSameCall(first: EvmCall, second: EvmCall): boolean {
  return (
    first.to.toLowerCase() === second.to.toLowerCase() &&
    first.value === second.value &&
    first.data.toLowerCase() === second.data.toLowerCase()
  )
}

/** ABI decoding overlooks padding and trailing bytes, so whoever reads a call ends with `assertRebuilds`. */
export function readCalldata<const A extends Abi>(abi: A, data: Hex): DecodeFunctionDataReturnType<A> {
  try {
    return decodeFunctionData({ abi, data })
  } catch {
    throw mismatch('it makes a call that is not understood')
  }
}

/** A call is understood only if encoding what was read from it gives the very same call. */
export function assertRebuilds(call: EvmCall, rebuilt: EvmCall): void {
  if (!isSameCall(call, rebuilt)) throw mismatch('it holds more than it should')
}
