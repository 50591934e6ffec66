import { denyListEntry } from '../../intents/deny-list.ts'
import { SECOND_MS } from '../../intents/time.ts'
import { type Controls, NO_CONTROLS } from './controls.ts'

/** A pause must bind everyone within ten seconds. */
const MAX_AGE_MS = 8 * SECOND_MS
const REFRESH_AFTER_MS = 3 * SECOND_MS

export interface ControlsSource {
  /** Null if there is nothing newer than this version. */
  read(knownVersion: number): Promise<Controls | null>
  now(): number
  report(error: unknown): void
}

/** The operator's controls as one isolate knows them. Its accounts share it, so a busy one never waits for a read. */
export class ControlsCache {
  readonly #source: ControlsSource
  #known = NO_CONTROLS
  #denied: ReadonlySet<string> = new Set()
  #readAtMs = -Infinity
  #triedAtMs = -Infinity
  #failedAtMs = -Infinity

  constructor(source: ControlsSource) {
    this.#source = source
  }

  /** While the controls cannot be read, every network counts as paused: a pause or a denial could be going unseen. */
  isPaused(networkId: string): boolean {
    const isUnreadable = this.#failedAtMs - this.#readAtMs > MAX_AGE_MS
    return isUnreadable || this.#known.pausedNetworks.some((paused) => paused === networkId)
  }

  isDenied(address: string): boolean {
    return this.#denied.has(denyListEntry(address))
  }

  /** Waits only if what is known is too old to act on. It never throws. */
  async refresh(): Promise<void> {
    const nowMs = this.#source.now()
    // Each caller reads for itself: on Workers, a promise cannot be shared between objects.
    if (nowMs - this.#readAtMs > MAX_AGE_MS) await this.#read(nowMs)
    else if (nowMs - this.#triedAtMs > REFRESH_AFTER_MS) void this.#read(nowMs)
  }

  adopt(controls: Controls): void {
    if (controls.version <= this.#known.version) return
    this.#known = controls
    this.#denied = new Set(controls.deniedAddresses)
  }

  async #read(nowMs: number): Promise<void> {
    this.#triedAtMs = nowMs
    try {
      this.adopt((await this.#source.read(this.#known.version)) ?? this.#known)
      this.#readAtMs = Math.max(this.#readAtMs, nowMs)
    } catch (error) {
      this.#failedAtMs = Math.max(this.#failedAtMs, nowMs)
      this.#source.report(error)
    }
  }
}
