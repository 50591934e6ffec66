import { type NodeEndpoint, redirectModeFor } from './pool.ts'
import { isRateLimit, RateLimited, TOO_MANY_REQUESTS } from './rate-limit.ts'
import { fetchText } from './timeout.ts'

export interface RpcCall {
  readonly method: string
  readonly params: readonly unknown[]
}

/** The node's own answer to one call. */
export class RpcError extends Error {
  override readonly name = 'RpcError'
  readonly code: number
  readonly data: unknown

  constructor({ code, message, data }: { code: number; message: string; data?: unknown }) {
    super(message)
    this.code = code
    this.data = data
  }
}

interface RpcReply {
  readonly id?: number
  readonly result?: unknown
  readonly error?: { code: number; message: string; data?: unknown }
}

/** Calls that must reach one server, and so travel in one request or not at all. Most bundles are a single call. */
export type Bundle = readonly RpcCall[]

const FORBIDDEN = 403
const TOO_LARGE = 413
/** The code of each call in a bundle that the node will not take in one request. */
export const BUNDLE_REFUSED = -TOO_LARGE
/** The other statuses under which providers refuse a batch for its size, in words that name it. */
const BATCH_REFUSAL_STATUSES = [200, 400, 403, 500]
/** Providers that refuse a whole request for one call in it. The other calls still have answers. */
const CALL_REFUSALS = [
  // PublicNode.
  { status: FORBIDDEN, words: /archive/i, message: 'It takes an archive node.' },
  // The OP Stack's gateway.
  { status: FORBIDDEN, words: /method is not whitelisted/, message: 'The method is not served.' },
  // QuickNode, for too many accounts or blocks in one call.
  {
    status: TOO_LARGE,
    words: /limited to an? [\d,]+ (blocks )?range/i,
    message: "The range is over the plan's limit.",
  },
] as const

/** One JSON-RPC node. A batch is split into parts that the node accepts, which travel side by side. */
export class JsonRpcNode {
  readonly #endpoint: NodeEndpoint
  readonly #parse: (text: string) => unknown
  #maxBatchCalls: number

  /** `parse` is for chains whose JSON holds integers above 2^53. */
  constructor(endpoint: NodeEndpoint, parse: (text: string) => unknown = JSON.parse) {
    this.#endpoint = endpoint
    this.#parse = parse
    this.#maxBatchCalls = endpoint.maxBatchCalls
  }

  /** How many calls one request can hold, as far as is known. */
  get maxBatchCalls(): number {
    return this.#maxBatchCalls
  }

  async call<Result>(method: string, ...params: unknown[]): Promise<Result> {
    const [result] = await this.batch([{ method, params }])
    if (result instanceof RpcError) throw result
    return result as Result
  }

  /**
   * One round trip. Each call gives its result or its `RpcError`; a node that does not answer throws. `timeoutMs` can
   * only shorten the node's own.
   */
  batch(calls: readonly RpcCall[], timeoutMs?: number): Promise<unknown[]> {
    return this.batchBundles(
      calls.map((call) => [call]),
      timeoutMs,
    )
  }

  /** As `batch`, but requests are split only between bundles. The results are in one list, by call. */
  async batchBundles(bundles: readonly Bundle[], timeoutMs: number = this.#endpoint.timeoutMs): Promise<unknown[]> {
    const requests = packBundles(bundles, this.#maxBatchCalls)
    return (await Promise.all(requests.map((request) => this.#post(request, timeoutMs)))).flat()
  }

  async #post(bundles: readonly Bundle[], timeoutMs: number): Promise<unknown[]> {
    const calls = bundles.flat()
    const messages = calls.map((call, id) => ({ jsonrpc: '2.0', id, ...call }))
    const body = JSON.stringify(messages.length === 1 ? messages[0] : messages)
    const { url, headers } = this.#endpoint
    const { response, text } = await fetchText(
      url,
      {
        method: 'POST',
        headers: { ...headers, 'content-type': 'application/json' },
        redirect: redirectModeFor(this.#endpoint),
        body,
      },
      Math.min(timeoutMs, this.#endpoint.timeoutMs),
    )
    const replies = response.ok ? ([this.#parse(text)].flat() as RpcReply[]) : []
    const isAnswered = replies.length === calls.length && !replies.some(refusesBatch)
    if (isAnswered) return calls.map((_, id) => resultOf(replies.find((reply) => String(reply.id) === String(id))))

    const refusal = CALL_REFUSALS.find(({ status, words }) => response.status === status && words.test(text))
    if (refusal) {
      if (bundles.length === 1) return calls.map(() => new RpcError({ code: refusal.status, message: refusal.message }))
      return (await Promise.all(bundles.map((bundle) => this.#post([bundle], timeoutMs)))).flat()
    }

    if (response.status === TOO_MANY_REQUESTS || replies.some((reply) => isRateLimit(reply?.error))) {
      throw new RateLimited()
    }

    const isTooMany =
      response.status === TOO_LARGE || (BATCH_REFUSAL_STATUSES.includes(response.status) && /batch/i.test(text))
    if (calls.length > 1 && isTooMany) {
      this.#maxBatchCalls = Math.min(this.#maxBatchCalls, Math.ceil(calls.length / 2))
      if (bundles.length > 1) return this.batchBundles(bundles, timeoutMs)
      const message = `The node does not take ${calls.length} calls in one request.`
      return calls.map(() => new RpcError({ code: BUNDLE_REFUSED, message }))
    }
    // The URL may hold a key, so it stays out of the message.
    throw new Error(`The node answered HTTP ${response.status} with ${replies.length} of ${calls.length} replies.`)
  }
}

/** A bundle over the limit is still tried, alone: a limit that was learnt by halving may be below the real one. */
function packBundles(bundles: readonly Bundle[], maxCalls: number): Bundle[][] {
  const requests: Bundle[][] = []
  let room = 0
  for (const bundle of bundles) {
    if (bundle.length > room) {
      requests.push([])
      room = maxCalls
    }
    requests.at(-1)?.push(bundle)
    room -= bundle.length
  }
  return requests
}

export function partsOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, part) =>
    items.slice(part * size, (part + 1) * size),
  )
}

/** A revert quotes a contract's words, which say nothing about the node. */
function refusesBatch({ error }: RpcReply): boolean {
  return /batch/i.test(error?.message ?? '') && !/revert/i.test(error?.message ?? '')
}

function resultOf(reply: RpcReply | undefined): unknown {
  if (reply?.error) return new RpcError(reply.error)
  if (reply?.result === undefined) throw new Error('The node left a call unanswered.')
  return reply.result
}

/** A batch's result, where an error means that this node is no use. */
export function expectResult<Result>(result: unknown): Result {
  if (result instanceof RpcError) throw result
  return result as Result
}
