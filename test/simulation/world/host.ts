import type { Chain } from '../../../chains/chain.ts'
import type { Sponsor } from '../../../chains/sponsor/sponsor.ts'
import type { Lane } from '../../../chains/transaction.ts'
import { requireNetwork } from '../../../intents/catalogue/index.ts'
import { Problem } from '../../../intents/problem.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import type { Prices } from '../../../intents/usd.ts'
import { Account, type AccountCall, type Answer, type Credential } from '../../../src/account/account.ts'
import type { Services } from '../../../src/account/common/context.ts'
import type { OperationInput, OperationName, OperationReply } from '../../../src/account/operations.ts'
import type { Config } from '../../../src/config.ts'
import type { Controls } from '../../../src/operator/controls.ts'
import { ControlsCache } from '../../../src/operator/controls-cache.ts'
import { OPTIONAL_FORMS, type OptionalForm } from '../../../src/protocol/accept.ts'
import { NO_OPERATOR } from '../../support/no-operator.ts'
import type { SimulatedChain } from '../chains/chain.ts'
import { chainOf } from '../chains/find.ts'
import type { Timer } from './clock.ts'
import type { Database } from './database.ts'
import type { Process } from './process.ts'
import type { World } from './world.ts'

export const PERSON: Credential = { type: 'person', userId: 'someone' }

const CENT_IN_PRICE_UNITS = 10n ** 16n
const ALARM_RETRY_MS = 2 * SECOND_MS

export interface HostSettings {
  readonly world: World
  readonly process: Process
  readonly database: Database
  readonly chains: readonly SimulatedChain[]
  /** By network. */
  readonly sponsors: ReadonlyMap<string, Sponsor>
  /** What the operator has paused and denied by now. */
  controls(): Controls
  readonly config: Config
  readonly webAuthn: Services['webAuthn']
  onBroadcast(outgoing: Lane): void
  /** Gives what to do with the answer. */
  onCall(name: OperationName, input: unknown, idempotencyKey?: string): (answer: Answer<unknown>) => void
}

/** Hosts the real account as a Durable Object would: storage and the alarm outlive it, and nothing else does. */
export class Host {
  readonly #settings: HostSettings
  readonly #callsUnderWay = new Set<(answer: null) => void>()
  #account: Account | undefined
  #alarmAtMs: number | null = null
  #alarmTimer: Timer | undefined
  #isRinging = false
  #isRetry = false
  /** A call that changes the person's settings reads the controls at once, so that the oracle knows when it took effect. */
  #isUninterrupted = false
  #offNetworkId: string | null = null

  constructor(settings: HostSettings) {
    this.#settings = settings
    settings.process.onRestart = () => {
      this.#account = undefined
      for (const lose of this.#callsUnderWay) lose(null)
      this.#callsUnderWay.clear()
      const wasRinging = this.#isRinging
      this.#isRinging = false
      if (!wasRinging) return
      // The platform would try a few more times, but once must be enough.
      this.#isRetry = this.#alarmAtMs === null && !this.#isRetry
      this.#setAlarm(this.#isRetry ? settings.world.nowMs + ALARM_RETRY_MS : this.#alarmAtMs)
    }
  }

  get hasAlarm(): boolean {
    return this.#alarmAtMs !== null || this.#isRinging
  }

  /** The operator deploys with this network turned off, or with all of them on. */
  deployWithout(networkId: string | null): void {
    this.#offNetworkId = networkId
    this.restart()
  }

  restart(): void {
    this.#settings.process.restart()
  }

  isOff({ network }: SimulatedChain): boolean {
    return network.id === this.#offNetworkId
  }

  /** Null if the account died before it answered. */
  call<Name extends OperationName>(
    credential: Credential,
    name: Name,
    input: Partial<OperationInput<Name>>,
    idempotencyKey?: string,
    accepts: readonly OptionalForm[] = OPTIONAL_FORMS,
  ): Promise<Answer<OperationReply<Name>> | null> {
    const idempotency = idempotencyKey ? { route: name, key: idempotencyKey, inputDigest: idempotencyKey } : null
    return this.run(name, { credential, role: 'caller', idempotency, accepts }, input as OperationInput<Name>)
  }

  async run<Name extends OperationName>(
    name: Name,
    call: Pick<AccountCall, 'credential' | 'role' | 'idempotency' | 'accepts'>,
    input: OperationInput<Name>,
  ): Promise<Answer<OperationReply<Name>> | null> {
    const onAnswer = this.#settings.onCall(name, input, call.idempotency?.key)
    const answer = await new Promise<Answer<OperationReply<Name>> | null>((resolve, reject) => {
      this.#callsUnderWay.add(resolve)
      this.#isUninterrupted = !name.endsWith('Intent')
      const running = this.#awake().run(
        name,
        { accepts: OPTIONAL_FORMS, ...call, requestId: 'request', isFollowUp: false },
        input,
      )
      this.#isUninterrupted = false
      running.then(resolve, reject).finally(() => this.#callsUnderWay.delete(resolve))
    })
    if (answer) onAnswer(answer)
    return answer
  }

  #awake(): Account {
    this.#account ??= new Account({
      accountId: 'a'.repeat(64),
      sql: this.#settings.database,
      services: this.#services(),
      setAlarm: (dueAtMs) => this.#setAlarm(dueAtMs),
    })
    return this.#account
  }

  #setAlarm(dueAtMs: number | null): void {
    const { world } = this.#settings
    this.#alarmAtMs = dueAtMs
    world.clock.cancel(this.#alarmTimer)
    if (dueAtMs === null || this.#isRinging) return
    const lateMs = world.mishap(0.02) ? world.random.between(0, 60 * SECOND_MS) : 0
    this.#alarmTimer = world.clock.after(dueAtMs + lateMs - world.nowMs, () => world.spawn(this.#ring()))
  }

  async #ring(): Promise<void> {
    this.#alarmAtMs = null
    this.#isRinging = true
    await this.#awake().alarm({ isRetry: this.#isRetry })
    this.#isRetry = false
    this.#isRinging = false
    this.#setAlarm(this.#alarmAtMs)
  }

  #services(): Services {
    const { world, process, sponsors, config, webAuthn } = this.#settings
    const opened = new Map<string, Chain>()
    const open = (networkId: string): Chain => this.#open(networkId)
    const catalogue = config.catalogue.filter(({ id }) => id !== this.#offNetworkId)
    return {
      ...NO_OPERATOR,
      config: { ...config, catalogue },
      webAuthn,
      controls: new ControlsCache({ read: () => this.#readControls(), now: () => world.nowMs, report() {} }),
      sponsor: ({ id }) => sponsors.get(id) ?? null,
      now: () => world.nowMs,
      report: (error) => world.require(error instanceof Problem, `error: ${(error as Error).stack}`),
      prices: { read: (priceIds) => this.#readPrices(priceIds) },
      async chain(networkId) {
        if (world.mishap(0.3)) await process.pause(world.random.between(0, 30))
        const { id } = requireNetwork(catalogue, networkId)
        if (!opened.has(id)) opened.set(id, open(id))
        return opened.get(id) as Chain
      },
    }
  }

  /** The family's real code, but for the check of a signature. What concerns a wallet goes to the nodes of its view. */
  #open(network: string): Chain {
    const { world, process, chains, onBroadcast } = this.#settings
    const opened = new Map<SimulatedChain, Chain>()
    const of = (from?: string): Chain => {
      const view = chainOf(chains, { network, from })
      if (!opened.has(view)) opened.set(view, view.open())
      return opened.get(view) as Chain
    }
    const checkSigned = async (_network: unknown, from: string, unsigned: string, signed: string): Promise<string> => {
      await process.pause(world.random.between(0, 30))
      return chainOf(chains, { network, from }).checkSigned(unsigned, signed)
    }
    return {
      ...of(),
      codec: { ...of().codec, checkSigned },
      funds: (owner, ...rest) => of(owner).funds(owner, ...rest),
      prepare: (order, ...rest) => of(order.from).prepare(order, ...rest),
      prepareVoids: (id, terms, ...rest) => of(terms.from).prepareVoids(id, terms, ...rest),
      observe: (from, ...rest) => of(from).observe(from, ...rest),
      broadcast(from, outgoing, ...rest) {
        onBroadcast(outgoing)
        return of(from).broadcast(from, outgoing, ...rest)
      },
    }
  }

  async #readControls(): Promise<Controls> {
    const { world, process, controls } = this.#settings
    if (this.#isUninterrupted) return controls()
    await process.pause(world.random.between(1, 20))
    const read = controls()
    await process.pause(world.random.between(1, world.mishap(0.03) ? SECOND_MS : 20))
    if (!world.mishap(0.01)) return read
    world.note('controls unreadable')
    throw new Error('The operator did not answer.')
  }

  async #readPrices(priceIds: readonly string[]): Promise<Prices> {
    const { world, process } = this.#settings
    const prices = priceIds.map((id) => [id, world.priceCents(id) * CENT_IN_PRICE_UNITS])
    await process.pause(world.random.between(0, world.mishap(0.05) ? 8 * SECOND_MS : 100))
    return world.mishap(0.02) ? {} : Object.fromEntries(prices)
  }
}
