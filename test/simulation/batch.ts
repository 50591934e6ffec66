import { setFlagsFromString } from 'node:v8'
import { Worker } from 'node:worker_threads'
import type { BreakageName } from './breakages.ts'
import type { Tally } from './world/world.ts'

export interface PlayerSettings {
  readonly breakage?: BreakageName | undefined
  /** Whether outcomes carry their logs, and errors their stacks. */
  readonly isLogged?: boolean | undefined
}

export interface BatchSettings extends PlayerSettings {
  readonly firstSeed: number
  readonly count: number
  readonly threads: number
}

/** How one history ended. */
export interface Outcome {
  readonly seed: number
  readonly tally: Tally
  readonly violation: string | null
  readonly log: readonly string[]
}

/** Seeds that are handed to each thread in advance, so that one long history leaves no other thread idle. */
const SEEDS_AHEAD = 32
/** Nearly all that a history allocates dies with it, and is then never copied. */
const YOUNG_GENERATION_MB = 192

// So little outlives a history that V8 leaves the heap no room to grow, and then collects all of it every few histories.
setFlagsFromString('--heap-growing-percent=300')

/** Plays seeds side by side, and gives their outcomes in order: how many threads there are changes nothing else. */
export async function* playBatch({ firstSeed, count, threads, ...settings }: BatchSettings): AsyncGenerator<Outcome> {
  const players = Array.from({ length: Math.min(threads, count) }, () => new Player(settings))
  const coming: Promise<Outcome>[] = []
  try {
    for (let seed = firstSeed; seed < firstSeed + count; seed++) {
      coming.push((players[seed % players.length] as Player).play(seed))
      if (coming.length >= SEEDS_AHEAD * players.length) yield coming.shift() as Promise<Outcome>
    }
    yield* coming
  } finally {
    await Promise.all(players.map((player) => player.stop()))
  }
}

export function addTo(total: Tally, tally: Tally): void {
  for (const [event, count] of Object.entries(tally)) total[event] = (total[event] ?? 0) + count
}

/** A history takes over its thread's clock and network, so each thread plays one at a time. */
class Player {
  readonly #worker: Worker
  readonly #waiting: PromiseWithResolvers<Outcome>[] = []

  constructor(settings: PlayerSettings) {
    this.#worker = new Worker(new URL('player.ts', import.meta.url), {
      workerData: settings,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    })
    this.#worker.on('message', (outcome: Outcome) => this.#waiting.shift()?.resolve(outcome))
    this.#worker.on('error', (error) => this.#waiting.shift()?.reject(error))
  }

  play(seed: number): Promise<Outcome> {
    const outcome = Promise.withResolvers<Outcome>()
    this.#waiting.push(outcome)
    this.#worker.postMessage(seed)
    return outcome.promise
  }

  stop(): Promise<unknown> {
    return this.#worker.terminate()
  }
}
