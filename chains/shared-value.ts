/**
 * A cached value that is the same for every user, kept up to a maximum age. Past half that age it is refreshed in the
 * background. Only values are shared: on Workers, a promise dies with the request that made it.
 */
export class SharedValue<Value> {
  readonly #maxAgeMs: number
  readonly #now: () => number
  #latest: { readonly value: Value; readonly readAtMs: number } | undefined
  #refreshBeganAtMs = Number.NEGATIVE_INFINITY

  constructor(maxAgeMs: number, now: () => number) {
    this.#maxAgeMs = maxAgeMs
    this.#now = now
  }

  /** The value, if it is young enough. */
  peek(): Value | undefined {
    return this.#latest && this.#now() - this.#latest.readAtMs <= this.#maxAgeMs ? this.#latest.value : undefined
  }

  set(value: Value, readAtMs: number = this.#now()): Value {
    if (!this.#latest || readAtMs >= this.#latest.readAtMs) this.#latest = { value, readAtMs }
    return value
  }

  async get(read: () => Promise<Value>): Promise<Value> {
    const nowMs = this.#now()
    const known = this.peek()
    if (known === undefined) return this.set(await read(), nowMs)
    if (nowMs - Math.max(this.#latest?.readAtMs ?? 0, this.#refreshBeganAtMs) > this.#maxAgeMs / 2) {
      this.#refreshBeganAtMs = nowMs
      // A failed refresh needs no handling: the value ages out, and the next caller reads and sees the error.
      read().then(
        (value) => this.set(value, nowMs),
        () => {},
      )
    }
    return known
  }
}
