import { AsyncLocalStorage } from 'node:async_hooks'
import type { Timer } from './clock.ts'
import type { World } from './world.ts'

/** The SDK and the account share one `setTimeout`. This tells whose code is calling it. */
const RUNNING = new AsyncLocalStorage<Launch>()

/** One run of an app or a bot, from its start until it is killed. What waited then never resumes. */
export class Launch {
  isAlive = true
  readonly #world: World
  readonly #killRate: number
  readonly #death = Promise.withResolvers<null>()

  constructor(world: World, killRate: number) {
    this.#world = world
    this.#killRate = killRate
  }

  /** Undefined in the account's code, and in the simulation's own. */
  static get current(): Launch | undefined {
    return RUNNING.getStore()
  }

  /** Null if it was killed first. */
  run<Result>(work: () => Promise<Result>): Promise<Result | null> {
    return Promise.race([this.#death.promise, RUNNING.run(this, work)])
  }

  /** A moment at which it may be killed. */
  survives(): boolean {
    if (this.isAlive && this.#world.mishap(this.#killRate)) this.kill()
    return this.isAlive
  }

  resumeAfter(delayMs: number, resume: () => void): Timer {
    return this.#world.clock.after(delayMs, () => this.survives() && resume())
  }

  pause(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.resumeAfter(delayMs, resolve))
  }

  kill(): void {
    if (this.isAlive) this.#world.note('app killed')
    this.isAlive = false
    this.#death.resolve(null)
  }
}
