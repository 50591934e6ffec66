import type { IntentRequest } from '../../../intents/request.ts'
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { Credential } from '../../../src/account/account.ts'
import type { Resumed } from '../../../src/client/client.ts'
import { hasWarning } from '../../../src/client/review.ts'
import type { Intent } from '../../../src/protocol/intents.ts'
import type { Cast } from '../cast.ts'
import type { SimulatedChain } from '../chains/chain.ts'
import { chainOf } from '../chains/find.ts'
import { Caller } from './caller.ts'
import { Device, type Outcome } from './device.ts'
import { hear, outcomeOf } from './news.ts'
import { randomRequest, randomTransfer, sdkDollars } from './requests.ts'

const MAX_TRIES = 4
/** Wide enough for any price that the simulated market reaches. */
const BOUNDS = { maxAmount: '1000', minReceived: '0.000001' }

/** A bot with a list of jobs. It calls `execute` under each job's idempotency key until it is told how that ended. */
export class Bot {
  readonly device: Device
  readonly callsResume: boolean
  /** By idempotency key. */
  readonly openJobs = new Map<string, IntentRequest>()
  readonly #cast: Cast

  constructor(cast: Cast, credential: Credential) {
    this.#cast = cast
    const onResumed = async (resumed: Resumed): Promise<void> => {
      hear(cast, { device: this.device, call: 'resume', subject: resumed.id }, outcomeOf(resumed))
    }
    this.callsResume = cast.world.random.chance(0.5)
    this.device = new Device(cast, 'bot', credential, this.callsResume ? onResumed : null)
  }

  async pay(chain: SimulatedChain, key: string): Promise<void> {
    const { world } = this.#cast
    const { clock, random } = world
    this.openJobs.set(key, randomRequest(this.#cast, chain, sdkDollars(this.#cast)))
    for (let tries = 0; tries < MAX_TRIES && this.openJobs.has(key) && !world.isCalm; tries++) {
      await this.execute(key)
      await clock.sleep(random.between(0, random.pick([5 * SECOND_MS, 5 * MINUTE_MS, 5 * MINUTE_MS, 3 * HOUR_MS])))
    }
  }

  /** It dies with several jobs under way, and stays down until they have timed out. */
  async crash(chain: SimulatedChain): Promise<void> {
    const { clock, random } = this.#cast.world
    const calls = ['job-1', 'job-2', 'job-3'].map((key) => {
      this.openJobs.set(key, randomTransfer(this.#cast, chain, sdkDollars(this.#cast)))
      return this.#call(key)
    })
    await clock.sleep(random.between(400, 900))
    this.device.close()
    await Promise.all(calls)
    await clock.sleep(3 * MINUTE_MS)
  }

  /** Takes up the jobs that have timed out one by one, from the highest nonce down. */
  async recover(): Promise<void> {
    const { world, database, oracle } = this.#cast
    const keysIn = (status: string): string[] =>
      database.intents('status = ?', status).flatMap(({ id }) => oracle.payments.of(id).idempotencyKey ?? [])
    for (const key of keysIn('abandoned').toReversed()) {
      if (this.openJobs.has(key) && !world.isCalm) await this.execute(key)
      if (keysIn('submitted').includes(key) && keysIn('abandoned').length > 0) world.note('job left waiting', key)
    }
  }

  /** If it needs a code the owner gives one, and if it waits behind a gap the owner cancels it. Then the bot calls again. */
  async execute(key: string): Promise<void> {
    const outcome = await this.#call(key)
    if (!outcome || 'error' in outcome) return
    const { id, next, terms, blockedBy } = outcome.result
    if (!blockedBy && hasWarning(outcome.result, 'behind_stuck_payment')) {
      this.#cast.world.note('job behind a gap', key)
      await new Caller(this.#cast, chainOf(this.#cast.chains, terms)).cancel(id)
    } else if (next === 'approve' && !this.#cast.world.mishap(0.2)) await this.#cast.person.approve(outcome.result)
    else return
    await this.#call(key)
  }

  async #call(key: string): Promise<Outcome<Intent>> {
    const { world, oracle } = this.#cast
    const { device } = this
    const request = this.openJobs.get(key) as IntentRequest
    const bounds = request.kind === 'swap' ? BOUNDS : { maxAmount: BOUNDS.maxAmount }
    oracle.promises.accept(key, device.name)
    const outcome = await device.use((proviso, signal) =>
      proviso.execute(request, { ...bounds, idempotencyKey: key, signal }),
    )
    const news = hear(this.#cast, { device, call: 'execute', subject: key }, outcome)
    // After a failure that paid nothing, a bot may try the key again, or drop the job and have it paid another way.
    const isDropped = news === 'will not be paid' && !world.mishap(0.7)
    if (news === 'paid' || news === 'ended unpaid' || news === 'unresolved' || isDropped) this.openJobs.delete(key)
    return outcome
  }
}
