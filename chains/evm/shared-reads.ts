import type { RpcCall } from '../nodes/json-rpc.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import type { Query } from './query.ts'

/** Lets concurrent queries share round trips, and asks the node nothing twice. It lasts for one poll. */
export class SharedReads {
  readonly #node: RpcBatcher
  readonly #results = new Map<string, Promise<unknown>>()
  #gathering: { readonly calls: RpcCall[]; readonly results: Promise<unknown[]> } | null = null

  constructor(node: RpcBatcher) {
    this.#node = node
  }

  async read<Value>(query: Query<Value>): Promise<Value> {
    return query.parse(await Promise.all(query.calls.map((call) => this.#resultOf(call))))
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
