import { type Address, type Hex, size, slice, toHex } from 'viem'
import { expectResult, type RpcCall, RpcError } from '../nodes/json-rpc.ts'
import type { NodeLine } from '../nodes/rpc-batcher.ts'
import type { Call } from './call.ts'

/** Calls to a node, with the way to read their results. Readings combine, so that they share a round trip. */
export interface Reading<Value> {
  readonly calls: readonly RpcCall[]
  /** Throws where the node is at fault. */
  parse(results: readonly unknown[]): Value
}

/** How nodes say that the call itself fails. Any other error is the node's trouble, and proves nothing. */
const EXECUTION_FAILURE =
  /revert|insufficient funds|out ?of ?(gas|funds)|gas required exceeds|invalid (opcode|jump)|stack (underflow|overflow|limit)|return data out of bounds|uint64 overflow|EVM error|VM execution error/i

export async function read<Value>(node: Pick<NodeLine, 'batch'>, reading: Reading<Value>): Promise<Value> {
  return reading.parse(await node.batch(reading.calls))
}

export function known<Value>(value: Value): Reading<Value> {
  return { calls: [], parse: () => value }
}

export function mapReading<From, To>(reading: Reading<From>, convert: (value: From) => To): Reading<To> {
  return { calls: reading.calls, parse: (results) => convert(reading.parse(results)) }
}

/** The calls keep their order, which is the order in which a node runs a batch. */
export function together<const Readings extends readonly Reading<unknown>[]>(
  readings: Readings,
): Reading<{ -readonly [Index in keyof Readings]: ReturnType<Readings[Index]['parse']> }> {
  return {
    calls: readings.flatMap(({ calls }) => calls),
    parse(results) {
      const unread = [...results]
      return readings.map((reading) => reading.parse(unread.splice(0, reading.calls.length))) as never
    },
  }
}

export function ask<Result>(method: string, ...params: unknown[]): Reading<Result> {
  return { calls: [{ method, params }], parse: ([result]) => expectResult<Result>(result) }
}

export function askQuantity(method: string, ...params: unknown[]): Reading<bigint> {
  return mapReading(ask<Hex>(method, ...params), BigInt)
}

/** Null where the node's error is one that `isExpected` knows. */
export function orNull<Value>(
  reading: Reading<Value>,
  isExpected: (error: RpcError) => boolean,
): Reading<Value | null> {
  return {
    calls: reading.calls,
    parse: (results) =>
      results.some((result) => result instanceof RpcError && isExpected(result)) ? null : reading.parse(results),
  }
}

/** Null where the call would fail on the chain. */
export function unlessItFails<Value>(reading: Reading<Value>): Reading<Value | null> {
  return orNull(reading, isExecutionFailure)
}

export function isExecutionFailure({ code, message }: RpcError): boolean {
  return code === 3 || EXECUTION_FAILURE.test(message)
}

/** A view's first word. Null where it fails or returns nothing, as an address with no code does. */
export function viewWord(to: string, data: Hex): Reading<bigint | null> {
  return mapReading(unlessItFails(ask<Hex>('eth_call', { to, data }, 'latest')), (output) => firstWord(output ?? '0x'))
}

/** As `viewWord`, for a contract that must be there. */
export function requireWord(to: string, data: Hex): Reading<bigint> {
  return mapReading(viewWord(to, data), (word) => {
    if (word === null) throw new Error(`The contract at ${to} gave no answer.`)
    return word
  })
}

export function firstWord(output: Hex): bigint | null {
  return size(output) < 32 ? null : BigInt(slice(output, 0, 32))
}

/** It names no gas price, so a wallet that cannot pay the fee still gets its estimate. */
export function callRequest(from: string, { to, value, data }: Call): Record<string, Address | Hex | string> {
  return { from, to, value: toHex(value), data }
}
