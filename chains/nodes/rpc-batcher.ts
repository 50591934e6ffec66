import { type Bundle, type JsonRpcNode, partsOf, type RpcCall } from './json-rpc.ts'
import { RequestQueue } from './request-queue.ts'

/** Calls that stay together and in order. */
interface Group {
  readonly callCount: number
  /** Called when their request is about to leave. */
  readonly calls: () => readonly RpcCall[]
  /** Whether they fail, rather than part, when the node refuses so many in a request. */
  readonly isBundle: boolean
}

/** Batches one account's calls to one node. Calls that wait together share a request. */
export class RpcBatcher {
  readonly node: JsonRpcNode
  readonly #queue = new RequestQueue<Group, unknown[]>({
    send: (groups) => this.#send(groups),
    canJoin: (group, others) =>
      others.reduce((total, { callCount }) => total + callCount, group.callCount) <= this.node.maxBatchCalls,
  })

  constructor(node: JsonRpcNode) {
    this.node = node
  }

  /** As the node's own `batch`. */
  async batch(calls: readonly RpcCall[]): Promise<unknown[]> {
    return (await Promise.all(partsOf(calls, this.node.maxBatchCalls).map((part) => this.#enqueue(part)))).flat()
  }

  /** As `batch`, for calls that prove something only if one server answers them all. They are never split. */
  inOneRequest(calls: Bundle): Promise<unknown[]> {
    return this.#enqueue(calls, true)
  }

  /** For a few calls that are made up only when their request is about to leave, to ask for all who wait by then. */
  batchWhenSent(callCount: number, calls: () => readonly RpcCall[]): Promise<unknown[]> {
    return this.#queue.ask(calls, { callCount, calls, isBundle: false })
  }

  #enqueue(calls: readonly RpcCall[], isBundle = false): Promise<unknown[]> {
    return this.#queue.ask(JSON.stringify([calls, isBundle]), { callCount: calls.length, calls: () => calls, isBundle })
  }

  async #send(groups: readonly Group[]): Promise<unknown[][]> {
    const bundles = groups.flatMap(({ calls, isBundle }) => (isBundle ? [calls()] : calls().map((call) => [call])))
    const results = await this.node.batchBundles(bundles)
    return groups.map(({ callCount }) => results.splice(0, callCount))
  }
}
