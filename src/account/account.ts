import { Problem, type Refusal } from '../../intents/problem.ts'
import type { Intent } from '../protocol/intents.ts'
import type { Seat } from '../protocol/routes.ts'
import { Activity } from './activity.ts'
import type { Actor, Context, Idempotency, Services } from './context.ts'
import { IntentRefused } from './intent-view.ts'
import { OPERATIONS, type OperationInput, type OperationName, type OperationReply } from './operations.ts'
import { RequestRates } from './request-rates.ts'
import { keyStatus } from './store/keys.ts'
import type { Sql } from './store/sql.ts'
import { Store } from './store/store.ts'
import { hasDeadlinePassed, nextDueAtMs, passDeadlines, runDue } from './timers.ts'

/** Who is calling, as far as the Worker can tell. Only the account knows its keys. */
export type Credential =
  | { readonly type: 'person'; readonly userId: string; readonly sessionId?: string }
  | { readonly type: 'key'; readonly secretHash: string }
  | { readonly type: 'support' }

export interface Call {
  readonly credential: Credential
  /** The seat that the route asks for. */
  readonly seat: Seat
  readonly requestId: string
  readonly idempotency: Idempotency | null
  /** A later call for the same request, which has paid its rate limit already. */
  readonly isFollowUp: boolean
}

/** Plain data, since an error loses its fields between objects. */
export type Answer<Reply> = { readonly isReplay: boolean } & (
  | { readonly reply: Reply }
  | { readonly refusal: Refusal; readonly intent?: Intent }
)

export interface AccountHost {
  readonly accountId: string
  readonly sql: Sql
  readonly services: Services
  setAlarm(dueAtMs: number | null): void
}

const SEATS_OF: Record<Credential['type'], readonly Seat[]> = {
  person: ['person', 'caller'],
  key: ['caller'],
  support: ['support'],
}
const CALLER_NAMES: Record<Credential['type'], string> = { person: 'users', key: 'API keys', support: 'support staff' }

/** One user's account: the database, the lock and the timer. It knows nothing of the platform that hosts it. */
export class Account {
  readonly #host: AccountHost
  readonly #store: Store
  readonly #activity = new Activity()
  readonly #rates: RequestRates
  /** Undefined when it is not known what the alarm is set to. */
  #alarmAtMs: number | null | undefined
  #isCommitting = false

  constructor(host: AccountHost) {
    this.#host = host
    this.#store = new Store(host.sql)
    this.#rates = new RequestRates(host.services.config.requestsPerMinute)
  }

  async run<Name extends OperationName>(
    name: Name,
    call: Call,
    input: OperationInput<Name>,
  ): Promise<Answer<OperationReply<Name>>> {
    let isReplay = false
    try {
      const context = this.#admit(name, call, input, () => {
        isReplay = true
      })
      const operation = OPERATIONS[name] as (context: Context, input: unknown) => OperationReply<Name>
      const reply = await operation(context, input)
      return { reply, isReplay }
    } catch (error) {
      if (!(error instanceof Problem)) throw error
      if (error.cause) this.#host.services.report(error)
      return { refusal: error.toRefusal(), isReplay, ...(error instanceof IntentRefused && { intent: error.intent }) }
    }
  }

  async alarm(): Promise<void> {
    this.#alarmAtMs = undefined
    await runDue(this.#context({ type: 'host' }, null, null, () => {}))
  }

  #admit(
    name: OperationName,
    { credential, seat, requestId, idempotency, isFollowUp }: Call,
    input: unknown,
    markReplayed: () => void,
  ): Context {
    const host = this.#context({ type: 'host' }, requestId, null, markReplayed)
    // The platform gives up on an alarm that keeps failing, as it would while the Worker was misconfigured.
    const mayHaveLostAlarm = this.#alarmAtMs === undefined && (nextDueAtMs(this.#store) ?? Infinity) <= host.now()
    if (mayHaveLostAlarm || hasDeadlinePassed(host)) host.commit(() => {})

    const context = this.#context(this.#identify(credential), requestId, idempotency, markReplayed)
    if (!SEATS_OF[credential.type].includes(seat)) {
      throw new Problem('forbidden', `This route is not for ${CALLER_NAMES[credential.type]}.`)
    }
    if (!isFollowUp)
      this.#rates.admit(context, credential.type === 'person' ? credential.sessionId : undefined, name, input)
    if (credential.type === 'person' && !this.#store.profile.get().userId) {
      context.commit(() => this.#store.profile.update({ userId: credential.userId }))
    }
    return context
  }

  #identify(credential: Credential): Actor {
    if (credential.type !== 'key') return { type: credential.type }
    const key = this.#store.keys.withSecretHash(credential.secretHash)
    const status = key && keyStatus(key, this.#host.services.now())
    if (key && status === 'active') return { type: 'key', keyId: key.id }
    throw new Problem('unauthenticated', `This API key is ${status ?? 'unknown, or not yet in force'}.`)
  }

  #context(actor: Actor, requestId: string | null, idempotency: Idempotency | null, markReplayed: () => void): Context {
    const context: Context = {
      ...this.#host.services,
      accountId: this.#host.accountId,
      store: this.#store,
      activity: this.#activity,
      actor,
      requestId,
      idempotency,
      markReplayed,
      commit: (write) => this.#commit(context, write),
    }
    return context
  }

  #commit<Result>(context: Context, write: () => Result): Result {
    if (this.#isCommitting) return write()
    this.#isCommitting = true
    try {
      if (hasDeadlinePassed(context)) this.#store.transaction(() => passDeadlines(context))
      return this.#store.transaction(write)
    } finally {
      this.#isCommitting = false
      // No await lies between the write and this, so the platform stores both or neither.
      const dueAtMs = nextDueAtMs(this.#store)
      if (dueAtMs !== this.#alarmAtMs) this.#host.setAlarm(dueAtMs)
      this.#alarmAtMs = dueAtMs
      for (const id of this.#store.intents.takeSavedIds()) this.#activity.wake(id)
    }
  }
}
