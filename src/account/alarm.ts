import { SECOND_MS } from '../../intents/time.ts'

/** How late the alarm may ring while a call is running, or if the account dies during one. */
const SLACK_MS = 5 * SECOND_MS

/**
 * The account's one alarm. Each setting of it is billed as a row written, and one call may commit several times. So
 * while a call runs, an alarm that will ring soon enough is left alone, and it is set exactly when the call ends.
 */
export class Alarm {
  readonly #write: (dueAtMs: number | null) => void
  /** What the platform has. Undefined until this has set it, or it has rung. */
  #setAtMs: number | null | undefined
  /** What the last commit asked for. Undefined until there has been one since the account woke or the alarm rang. */
  #dueAtMs: number | null | undefined
  #callCount = 0

  constructor(write: (dueAtMs: number | null) => void) {
    this.#write = write
  }

  get isKnown(): boolean {
    return this.#dueAtMs !== undefined
  }

  /** Call it with no await after the commit that it is for, so that the platform stores both or neither. */
  set(dueAtMs: number | null): void {
    this.#dueAtMs = dueAtMs
    const ringsSoonEnough = (this.#setAtMs ?? Infinity) <= (dueAtMs ?? Infinity) + SLACK_MS
    if (this.#callCount === 0 || !ringsSoonEnough) this.#setExactly()
  }

  async duringCall<Result>(call: () => Promise<Result>): Promise<Result> {
    this.#callCount++
    try {
      return await call()
    } finally {
      this.#callCount--
      this.#setExactly()
    }
  }

  /**
   * The platform rings again if the account dies before `work` ends, so until then the alarm counts as set for now. It
   * does so only a few times, so a retry does not rely on that.
   */
  duringRing(nowMs: number, isRetry: boolean, work: () => Promise<void>): Promise<void> {
    this.#setAtMs = isRetry ? null : nowMs
    this.#dueAtMs = undefined
    return this.duringCall(() =>
      work().finally(() => {
        if (this.#setAtMs === nowMs) this.#setAtMs = null
      }),
    )
  }

  #setExactly(): void {
    if (this.#dueAtMs === undefined || this.#dueAtMs === this.#setAtMs) return
    this.#write(this.#dueAtMs)
    this.#setAtMs = this.#dueAtMs
  }
}
