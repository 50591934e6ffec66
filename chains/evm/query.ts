import { type Address, type Hex, size, slice, toHex } from 'viem'
import { expectResult, type RpcCall, RpcError } from '../nodes/json-rpc.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import type { EvmCall } from './call.ts'

/** Calls to a node, with the way to read their results. Queries combine, so that they share a round trip. */
export interface Query<Value> {
  readonly calls: readonly RpcCall[]
  /** Throws where the node is at fault. */
  parse(results: readonly unknown[]): Value
}

/** How nodes say that the call itself reverts. Any other error is the node's fault, and proves nothing. */
const EXECUTION_FAILURE =
  /revert|insufficient funds|out ?of ?(gas|funds)|gas required exceeds|invalid (opcode|jump)|stack (underflow|overflow|limit)|return data out of bounds|uint64 overflow|EVM error|VM execution error/i

export async function read<Value>(node: Pick<RpcBatcher, 'batch'>, query: Query<Value>): Promise<Value> {
  return query.parse(await node.batch(query.calls))
}

export function known<Value>(value: Value): Query<Value> {
  return { calls: [], parse: () => value }
}

export function mapQuery<From, To>(query: Query<From>, convert: (value: From) => To): Query<To> {
  return { calls: query.calls, parse: (results) => convert(query.parse(results)) }
}

/** The calls keep their order, which is the order in which a node runs a batch. */
export function together<const Queries extends readonly Query<unknown>[]>(
  queries: Queries,
): Query<{ -readonly [Index in keyof Queries]: ReturnType<Queries[Index]['parse']> }> {
  return {
    calls: queries.flatMap(({ calls }) => calls),
    parse(results) {
      const unread = [...results]
      return queries.map((query) => query.parse(unread.splice(0, query.calls.length))) as never
    },
  }
}

export function ask<Result>(method: string, ...params: unknown[]): Query<Result> {
  return { calls: [{ method, params }], parse: ([result]) => expectResult<Result>(result) }
}

export function askQuantity(method: string, ...params: unknown[]): Query<bigint> {
  return mapQuery(ask<Hex>(method, ...params), BigInt)
}

/** Null where the node's error is one that `isExpected` knows. */
export function orNull<Value>(query: Query<Value>, isExpected: (error: RpcError) => boolean): Query<Value | null> {
  return {
    calls: query.calls,
    parse: (results) =>
      results.some((result) => result instanceof RpcError && isExpected(result)) ? null : query.parse(results),
  }
}

/** Null where the call would fail on the chain. */
export function unlessItFails<Value>(query: Query<Value>): Query<Value | null> {
  return orNull(query, isExecutionFailure)
}

export function isExecutionFailure({ code, message }: RpcError): boolean {
  return code === 3 || EXECUTION_FAILURE.test(message)
}

/** A view's first word. Null where it fails or returns nothing, as an address with no code does. */
export function viewWord(to: string, data: Hex): Query<bigint | null> {
  return mapQuery(unlessItFails(ask<Hex>('eth_call', { to, data }, 'latest')), (output) => firstWord(output ?? '0x'))
}

/** As `viewWord`, for a contract that must be there. */
export function requireWord(to: string, data: Hex): Query<bigint> {
  return mapQuery(viewWord(to, data), (word) => {
    if (word === null) throw new Error(`The contract at ${to} gave no answer.`)
    return word
  })
}

export function firstWord(output: Hex): bigint | null {
  return size(output) < 32 ? null : BigInt(slice(output, 0, 32))
}

/** It names no gas price, so a wallet that cannot pay the fee still gets its estimate. */
export function callRequest(from: string, { to, value, data }: EvmCall): Record<string, Address | Hex | string> {
  return { from, to, value: toHex(value), data }
}
