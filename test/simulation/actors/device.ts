import { MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { Credential } from '../../../src/account/account.ts'
import { Proviso, type Resumed } from '../../../src/client/client.ts'
import type { Store } from '../../../src/client/store.ts'
import type { Cast } from '../cast.ts'
import { type HttpRequest, serve } from '../world/gateway.ts'
import { Launch } from '../world/launch.ts'
import { signerOn } from './signer.ts'

/** How a call to the SDK ended. Null if the app was killed first, so that nobody was told anything. */
export type Outcome<Result> = { readonly result: Result } | { readonly error: unknown } | null

/** Null if it never calls `resume`. */
type OnResumed = ((resumed: Resumed) => Promise<void>) | null

type Task<Result> = (proviso: Proviso, signal: AbortSignal) => Promise<Result>

/** Nobody watches a spinner for longer, and a payment behind another caller's could wait without end. */
const LONGEST_CALL_MS = 3 * MINUTE_MS

/** A phone or a bot's server, running the real SDK. Only its store outlives a launch. */
export class Device {
  readonly name: string
  readonly #cast: Cast
  readonly #credential: Credential
  readonly #onResumed: OnResumed
  readonly #items = new Map<string, string>()
  readonly #lossRate: number
  readonly #killRate: number
  #app: { readonly launch: Launch; readonly proviso: Proviso; readonly pinned: Promise<unknown> } | undefined
  #offlineUntilMs = 0
  /** By URL: when a request to decline was sent, until its answer comes. */
  readonly #unansweredDeclinesAtMs = new Map<string, number>()

  constructor(cast: Cast, name: string, credential: Credential, onResumed: OnResumed) {
    this.name = name
    this.#cast = cast
    this.#credential = credential
    this.#onResumed = onResumed
    this.#lossRate = cast.world.random.pick([0, 0.03, 0.15])
    this.#killRate = cast.world.random.pick([0, 0.005, 0.02])
  }

  /** When it last tried to decline an intent, and could not get through. */
  get unansweredDeclineAtMs(): number {
    return Math.max(...this.#unansweredDeclinesAtMs.values())
  }

  /** Makes one call, opening the app if it is not running. */
  async use<Result>(task: Task<Result>): Promise<Outcome<Result>> {
    const { world, oracle } = this.#cast
    const { launch, proviso, pinned } = this.#open()
    const controller = new AbortController()
    const patienceMs = world.mishap(0.15) ? world.random.between(0, 5 * SECOND_MS) : LONGEST_CALL_MS
    const timer = world.clock.after(patienceMs, () => controller.abort())
    const onEnd = oracle.promises.watchCall(this.name)
    const outcome = await launch.run(() =>
      pinned
        .then(() => task(proviso, controller.signal))
        .then(
          (result) => ({ result }),
          (error: unknown) => ({ error }),
        ),
    )
    world.clock.cancel(timer)
    onEnd()
    return outcome
  }

  reload(): void {
    this.close()
    this.#open()
  }

  close(): void {
    this.#app?.launch.kill()
  }

  goOffline(forMs: number): void {
    this.#cast.world.note('device offline', `${this.name} for ${forMs}`)
    this.#offlineUntilMs = this.#cast.world.nowMs + forMs
  }

  #open(): { launch: Launch; proviso: Proviso; pinned: Promise<unknown> } {
    if (this.#app?.launch.isAlive) return this.#app
    const { world, chains, person } = this.#cast
    const launch = new Launch(world, this.#killRate)
    const proviso = new Proviso({
      baseUrl: 'https://host.invalid',
      token: this.name,
      store: this.#storeFor(launch),
      signers: chains.toReversed().map((chain) => signerOn(chain, launch, this.name)),
      fetch: (url, request) => this.#fetch(launch, url, request),
    })
    const pinned = Promise.allSettled(person.contacts.map((contact) => proviso.contacts.pin(contact)))
    this.#app = { launch, proviso, pinned }
    world.note('app opened', this.name)
    world.spawn(this.#resume())
    return this.#app
  }

  async #resume(): Promise<void> {
    if (!this.#onResumed) return
    const outcome = await this.use((proviso, signal) => proviso.resume({ signal }))
    if (outcome && 'error' in outcome) throw outcome.error
    await Promise.all((outcome?.result ?? []).map(this.#onResumed))
  }

  /** A dead app's writes throw rather than hang, since the SDK queues the writes of all its clients together. */
  #storeFor(launch: Launch): Store {
    const write = (change: () => unknown): unknown => {
      if (!launch.survives()) throw new Error('The app is dead.')
      return change()
    }
    return {
      getItem: (key) => this.#items.get(key),
      setItem: (key, value) => write(() => this.#items.set(key, value)),
      removeItem: (key) => write(() => this.#items.delete(key)),
    }
  }

  /** A request that has left still arrives, whatever becomes of the app. */
  #fetch(launch: Launch, url: string, request: HttpRequest & { readonly signal: AbortSignal }): Promise<Response> {
    const { world, host } = this.#cast
    const { clock, random } = world
    const { promise, resolve, reject } = Promise.withResolvers<Response>()
    if (!launch.isAlive) return promise
    if (url.endsWith('/decline')) this.#unansweredDeclinesAtMs.set(url, world.nowMs)
    const travelMs = (): number => random.between(5, world.mishap(0.04) ? 3 * SECOND_MS : 150)
    const isLost = (what: string): boolean => {
      if (world.mishap(0.01)) this.goOffline(random.between(SECOND_MS, 2 * MINUTE_MS))
      const isOffline = !world.isCalm && world.nowMs < this.#offlineUntilMs
      if (!isOffline && !world.mishap(this.#lossRate)) return false
      world.note(`${what} lost`, `${this.name} ${new URL(url).pathname}`)
      launch.resumeAfter(random.between(0, 2 * SECOND_MS), () => reject(new TypeError('Failed to fetch')))
      return true
    }
    const arrive = async (): Promise<void> => {
      if (isLost('request')) return
      const response = await serve(host, this.#credential, url, request)
      if (isLost('reply')) return
      launch.resumeAfter(travelMs(), () => {
        if (response.status < 500) this.#unansweredDeclinesAtMs.delete(url)
        resolve(response)
      })
    }
    request.signal.addEventListener('abort', () => launch.resumeAfter(0, () => reject(new Error('Aborted.'))))
    clock.after(travelMs(), () => world.spawn(arrive()))
    return promise
  }
}
