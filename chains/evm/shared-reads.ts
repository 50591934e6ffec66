import type { RpcCall } from '../nodes/json-rpc.ts'
import type { NodeLine } from '../nodes/rpc-batcher.ts'
import type { Reading } from './query.ts'

/** Lets enquiries that run side by side share round trips, and asks the node nothing twice. It lasts for one look. */
export class SharedReads {
  readonly #node: NodeLine
  readonly #results = new Map<string, Promise<unknown>>()
  #gathering: { readonly calls: RpcCall[]; readonly results: Promise<unknown[]> } | null = null

  constructor(node: NodeLine) {
    this.#node = node
  }

  async read<Value>(reading: Reading<Value>): Promise<Value> {
    return reading.parse(await Promise.all(reading.calls.map((call) => this.#resultOf(call))))
  }

  #resultOf(call: RpcCall): Promise<unknown> {
    const key = JSON.stringify(call)
    const result = this.#results.get(key) ?? this.#enqueue(call)
    this.#results.set(key, result)
    return result
  }

  async #enqueue(call: RpcCall): Promise<unknown> {
    if (!this.#gathering) {
      const calls: RpcCall[] = []
      const results = Promise.resolve().then(() => {
        this.#gathering = null
        return this.#node.batch(calls)
      })
      this.#gathering = { calls, results }
    }
    const index = this.#gathering.calls.push(call) - 1
    return (await this.#gathering.results)[index]
  }
}
