import type { AbiParameter } from 'viem'

/** One function of a JSON ABI. viem's `parseAbi` reads better, but its parser would add 2 KiB to every app. */
export function abiFunction<const Name extends string, const Inputs extends readonly AbiParameter[]>(
  name: Name,
  ...inputs: Inputs
): { type: 'function'; name: Name; inputs: Inputs; outputs: readonly []; stateMutability: 'payable' } {
  return { type: 'function', name, inputs, outputs: [], stateMutability: 'payable' }
}
