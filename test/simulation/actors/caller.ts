import type { IntentRequest } from '../../../intents/request.ts'
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { Answer, Credential } from '../../../src/account/account.ts'
import { OPTIONAL_FORMS, type OptionalForm } from '../../../src/protocol/accept.ts'
import type { Intent } from '../../../src/protocol/intents.ts'
import type { Cast } from '../cast.ts'
import type { Bid, Signed, SimulatedChain } from '../chains/chain.ts'
import { SimulatedEvm } from '../chains/evm.ts'
import { chainOf } from '../chains/find.ts'
import { type Host, PERSON } from '../world/host.ts'
import type { World } from '../world/world.ts'
import { randomRequest } from './requests.ts'

const MAX_STEPS = 10
const MAX_TRIES = 4
const DOLLARS = [20, 60, 60, 110]
const WALLET_HABITS = {
  prompt: 10,
  raisesFee: 2,
  twice: 2,
  late: 3,
  never: 4,
  byItself: 2,
  inPart: 1,
  afterWriteOff: 1,
}
const LAST_REQUESTS = new WeakMap<SimulatedChain, IntentRequest>()

/** An app or a bot that calls the API without the SDK, taking one payment as far as it cares to. */
export class Caller {
  readonly #world: World
  readonly #host: Host
  readonly #cast: Cast
  readonly #chain: SimulatedChain
  readonly #credential: Credential

  constructor(cast: Cast, chain: SimulatedChain, credential: Credential = PERSON) {
    this.#world = cast.world
    this.#host = cast.host
    this.#cast = cast
    this.#chain = chain
    this.#credential = credential
  }

  async pay(idempotencyKey: string, request?: IntentRequest): Promise<void> {
    const { random } = this.#world
    // Asking for the same again is how two intents come to hold the very same transaction.
    const body = request ?? ((random.chance(0.4) && LAST_REQUESTS.get(this.#chain)) || this.#newRequest())
    LAST_REQUESTS.set(this.#chain, body)
    // A caller that knows none of the forms without gas gets top-ups.
    const accepts = request || random.chance(0.65) ? OPTIONAL_FORMS : (['one-time'] as const)
    const copies = random.chance(0.2) ? random.between(2, 3) : 1
    const answers = await Promise.all(
      Array.from({ length: copies }, () => this.#propose(body, idempotencyKey, accepts)),
    )
    const intents = answers.filter((intent) => intent !== null)
    // A refusal gives up its key at its `retryAt`, which may come between two copies of the call.
    const keepsKey = ({ status, refusal }: Intent): boolean =>
      status !== 'refused' || !(Date.parse(`${refusal?.params.retryAt}`) <= this.#world.nowMs)
    const ids = new Set(intents.filter(keepsKey).map(({ id }) => id))
    this.#world.require(ids.size <= 1, `paid twice: the key ${idempotencyKey} gave ${ids.size} intents`)
    // Two copies of an app may both carry on with it.
    await Promise.all(intents.slice(0, random.between(1, 2)).map((intent) => this.#follow(intent)))
  }

  async carryOn(id: string): Promise<void> {
    const intent = intentIn(
      await this.#host.call(this.#credential, 'getIntent', { params: { id }, query: { wait: 0 } }),
    )
    if (intent) await this.#follow(intent)
  }

  /** Cancels, and signs whatever voids are offered. */
  async cancel(id: string): Promise<void> {
    const chain = this.#chain
    // This is what leaves a wallet without the gas for its voids, so it is not left to chance alone.
    if (chain instanceof SimulatedEvm && chain.gasSupply !== 'plenty' && this.#world.mishap(0.5))
      chain.raiseBaseFee(MINUTE_MS)
    const intent = intentIn(await this.#host.call(this.#credential, 'cancelIntent', { params: { id } }))
    this.#world.note('cancel', `${id} next: ${intent?.next}`)
    if (intent?.next === 'sign' && !chainOf(this.#cast.chains, intent.terms).isWalletLost) await this.#sign(intent)
  }

  #newRequest(): IntentRequest {
    const { random } = this.#world
    const request = randomRequest(this.#cast, this.#chain, random.pick(DOLLARS))
    const isAll =
      (request.kind === 'swap' ? request.sell : request.asset) === this.#chain.scarce?.symbol && random.chance(0.05)
    return isAll ? { ...request, amount: { value: '100', unit: 'percent' } } : request
  }

  async #propose(body: IntentRequest, key: string, accepts: readonly OptionalForm[]): Promise<Intent | null> {
    const { clock, random } = this.#world
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      await clock.sleep(random.between(0, tries === 0 ? 200 : 3 * SECOND_MS))
      const answer = await this.#host.call(this.#credential, 'proposeIntent', { query: {}, body }, key, accepts)
      if (answer?.isReplay) this.#world.note('replayed proposal', key)
      if (intentIn(answer)) return intentIn(answer)
    }
    return null
  }

  async #follow(first: Intent): Promise<void> {
    const world = this.#world
    const { clock, random } = world
    for (let intent = first, steps = 0; steps < MAX_STEPS && !world.isCalm; steps++) {
      const params = { id: intent.id }
      if (intent.blockedBy) world.note(`${this.#chain.network.family} blocked`, `${intent.id} by ${intent.blockedBy}`)
      if (intent.warnings.some(({ code }) => code === 'underpriced')) world.note('underpriced', intent.id)
      await clock.sleep(random.between(0, 2 * SECOND_MS))
      if (world.mishap(intent.status === 'abandoned' ? 0.4 : 0.06)) await this.cancel(intent.id)
      else if (intent.actions.includes('retry') && random.chance(0.6)) params.id = await this.#retry(intent.id)
      else if (intent.next === 'none' || world.mishap(0.05)) return
      else if (intent.next === 'approve') await this.#cast.person.approve(intent)
      else if (intent.next === 'release') await this.#host.call(this.#credential, 'releaseIntent', { params })
      else if (intent.next === 'sign') await this.#sign(intent)
      else await clock.sleep(random.between(0, 2 ** steps * SECOND_MS))
      const query = { wait: Number(random.chance(0.2)) }
      intent = intentIn(await this.#host.call(this.#credential, 'getIntent', { params, query })) ?? intent
    }
  }

  /** Gives the id of the attempt that carries it on. */
  async #retry(id: string): Promise<string> {
    return intentIn(await this.#host.call(this.#credential, 'retryIntent', { params: { id } }))?.id ?? id
  }

  async #sign({ id, terms, transactions }: Intent): Promise<void> {
    const world = this.#world
    const { clock, random } = world
    const chain = chainOf(this.#cast.chains, terms)
    const habit = world.isCalm ? 'prompt' : random.weighted(WALLET_HABITS)
    const signAll = (bid: Bid): Signed[] =>
      transactions.flatMap(({ unsigned }) => (unsigned ? chain.sign(unsigned, bid) : []))
    world.note(`wallet: ${habit}`, id)
    if (transactions[0]?.purpose === 'void' && habit !== 'never') world.note(`${chain.network.family} void signed`, id)
    if (habit === 'never') return clock.sleep(random.between(30 * SECOND_MS, 4 * MINUTE_MS))
    if (habit === 'late') await clock.sleep(random.between(20 * SECOND_MS, random.pick([5 * MINUTE_MS, 30 * HOUR_MS])))
    if (habit === 'afterWriteOff') await this.#outlastWriteOff(id)

    const signed = signAll(
      habit === 'raisesFee' || (habit === 'byItself' && random.chance(0.3)) ? 'raised' : 'as asked',
    )
    if (habit === 'byItself' || habit === 'inPart') {
      for (const transaction of habit === 'inPart' ? signed.slice(0, 1) : signed) chain.offer(transaction)
      return clock.sleep(random.between(0, 3 * MINUTE_MS))
    }
    // Bytes that the account will not take any more can still be sent past it.
    const isTaken = await this.#submit(id, signed)
    if (!isTaken && world.mishap(0.5)) for (const transaction of signed) chain.offer(transaction)
    if (habit !== 'twice') return
    const again = signAll(random.chance(0.5) ? 'unaffordable' : 'raised')
    if (random.chance(0.5)) await this.#submit(id, again)
    else for (const transaction of again) chain.offer(transaction)
  }

  async #outlastWriteOff(id: string): Promise<void> {
    const { clock, random } = this.#world
    await clock.sleep(3 * MINUTE_MS)
    await this.#cast.person.writeOff(id)
    await clock.sleep(this.#cast.limits.coolingOffMs + random.between(0, random.pick([MINUTE_MS, 30 * HOUR_MS])))
  }

  async #submit(id: string, transactions: readonly Signed[]): Promise<boolean> {
    const input = { params: { id }, query: {}, body: { signed: transactions.map(({ signed }) => signed) } }
    const answer = await this.#host.call(this.#credential, 'submitIntent', input)
    const result = answer && 'refusal' in answer ? answer.refusal.code : answer?.reply.status
    this.#world.note('submit', `${id} ${transactions.map(({ hash }) => hash.slice(0, 10))} ${result}`)
    return answer !== null && 'reply' in answer
  }
}

function intentIn(answer: Answer<Intent> | null): Intent | null {
  return answer && ('reply' in answer ? answer.reply : (answer.intent ?? null))
}
