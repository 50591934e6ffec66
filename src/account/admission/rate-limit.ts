import { MINUTE_MS } from '../../../intents/time.ts'

/** Allows each caller a minute's worth of requests at once, and refills evenly. */
export class RateLimiter {
  readonly #requestsPerMinute: number
  /** By caller: when its quota will be whole again. */
  readonly #fullAtMs = new Map<string, number>()

  constructor(requestsPerMinute: number) {
    this.#requestsPerMinute = requestsPerMinute
  }

  /** Takes one request from the caller's quota and returns 0. If the quota is empty, returns how long to wait. */
  take(caller: string, nowMs: number): number {
    const fullAtMs = Math.max(this.#fullAtMs.get(caller) ?? 0, nowMs) + MINUTE_MS / this.#requestsPerMinute
    const excessMs = Math.floor(fullAtMs - nowMs - MINUTE_MS)
    if (excessMs > 0) return excessMs
    if (!this.#fullAtMs.has(caller)) this.#forgetIdle(nowMs)
    this.#fullAtMs.set(caller, fullAtMs)
    return 0
  }

  #forgetIdle(nowMs: number): void {
    for (const [caller, fullAtMs] of this.#fullAtMs) if (fullAtMs <= nowMs) this.#fullAtMs.delete(caller)
  }
}
