export const TOO_MANY_REQUESTS = 429

/** How providers word it where the HTTP status does not say so. Said of a batch, the last two mean its size. */
const RATE_LIMIT_WORDS = /rate.?limit|^(?!.*batch).*(too many requests|request limit)/is

/** A node turned a whole request away because too many have come from this key or address. */
export class RateLimited extends Error {
  override readonly name = 'RateLimited'
  readonly code = TOO_MANY_REQUESTS

  constructor() {
    super('The node is limiting the rate of requests.')
  }
}

/** Knows `RateLimited`, a JSON-RPC error and a gRPC one. A revert quotes a contract's words, not the node's. */
export function isRateLimit(error: unknown): boolean {
  const { code, message = '' } = (error ?? {}) as { code?: unknown; message?: string }
  if (code === TOO_MANY_REQUESTS || code === 'RESOURCE_EXHAUSTED') return true
  return RATE_LIMIT_WORDS.test(message) && !/revert/i.test(message)
}

/** For the doctor: `advice` on a failed call, unless the node only turned it away for its rate. */
export function unlessRateLimited(error: unknown, advice: string): string {
  return isRateLimit(error)
    ? 'The node limits the rate of requests from here. Public nodes count all Workers together, so use one with a key of your own, or a larger plan.'
    : advice
}
