import { Problem, type Refusal } from '../../intents/problem.ts'
import { voiceFor } from '../../words/host.ts'
import type { Config } from '../config.ts'
import type { OptionalForm } from '../protocol/accept.ts'
import type { Intent } from '../protocol/intents.ts'
import { ROUTES, type Role, type RouteName } from '../protocol/routes.ts'
import { keepListed } from './activity/neighbours.ts'
import { BRAKES, worksWhenFull } from './admission/brakes.ts'
import { RequestRates } from './admission/request-rates.ts'
import { Alarm } from './alarm.ts'
import { applyNewCeilings, followsDefaults, keepDefaults } from './changes/operator-policy.ts'
import { accountFull, exemptInheritedStorage, isFullForCaller } from './common/capacity.ts'
import type { Actor, Context, Idempotency, Services } from './common/context.ts'
import { recordRefusedRequest } from './common/refusals.ts'
import { UnderWay } from './common/under-way.ts'
import { IntentRefused } from './intents/intent-view.ts'
import { meetControls } from './lifecycle/halts.ts'
import { OPERATIONS, type OperationInput, type OperationName, type OperationReply } from './operations.ts'
import { stageOf } from './store/intent-record.ts'
import { keyStatus } from './store/keys.ts'
import { isDatabaseFull, type Sql } from './store/sql.ts'
import { makingRoom, Store } from './store/store.ts'
import { hasDeadlinePassed, nextDueAtMs, passDeadlines, runDue } from './timers.ts'

/** Who is calling, as far as the Worker can tell. Only the account knows its keys. */
export type Credential =
  | { readonly type: 'person'; readonly userId: string; readonly sessionId?: string }
  | { readonly type: 'key'; readonly secretHash: string }
  | { readonly type: 'support' }

export interface AccountCall {
  readonly credential: Credential
  /** The route that was asked for, which may take several operations, and the role that it needs. */
  readonly route?: RouteName
  readonly role: Role
  readonly requestId: string
  readonly idempotency: Idempotency | null
  readonly accepts?: readonly OptionalForm[]
  /** The reader's, best first. */
  readonly locales?: readonly string[]
  /** A later call for the same request, which has paid its rate limit already. */
  readonly isFollowUp: boolean
}

/** An operation's reply or refusal, as plain data: a thrown error loses its fields on leaving a Durable Object. */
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

const ROLES_OF: Record<Credential['type'], readonly Role[]> = {
  person: ['person', 'caller'],
  key: ['caller'],
  support: ['support'],
}
const CALLER_NAMES: Record<Credential['type'], string> = { person: 'users', key: 'API keys', support: 'support staff' }

/** One user's account: its database, its commits and its alarm. It knows nothing of the platform that hosts it. */
export class Account {
  readonly #host: AccountHost
  readonly #store: Store
  readonly #underWay = new UnderWay()
  readonly #rates: RequestRates
  readonly #alarm: Alarm
  /** The context for work that no caller asked for, such as the alarm's. */
  readonly #own: Context
  #isCommitting = false
  #hasMetSettings = false

  constructor(host: AccountHost) {
    this.#host = host
    this.#store = new Store(host.sql)
    this.#rates = new RequestRates(host.services.config.requestsPerMinute)
    this.#alarm = new Alarm((dueAtMs) => host.setAlarm(dueAtMs))
    this.#own = this.#context({ actor: { type: 'host' } })
  }

  run<Name extends OperationName>(
    name: Name,
    call: AccountCall,
    input: OperationInput<Name>,
  ): Promise<Answer<OperationReply<Name>>> {
    return this.#alarm.duringCall(() => this.#answer(name, call, input))
  }

  async #answer<Name extends OperationName>(
    name: Name,
    call: AccountCall,
    input: OperationInput<Name>,
  ): Promise<Answer<OperationReply<Name>>> {
    let isReplay = false
    const markReplayed = (): void => {
      isReplay = true
    }
    let context: Context | undefined
    try {
      const { requestId, idempotency, accepts = [] } = call
      this.#catchUp(requestId)
      // Released bytes are shown only under a fresh copy of the operator's pause and deny-list. Calls that stop money
      // do not wait for it.
      if (!BRAKES.includes(name) && this.#hasBytesOut()) await meetControls(this.#own)
      const actor = this.#identify(call.credential)
      context = this.#context(
        { actor, requestId, idempotency, accepts, voice: voiceFor(call.locales), markReplayed },
        worksWhenFull(name),
      )
      context = this.#admit(context, name, call, input)
      const operation = OPERATIONS[name] as (context: Context, input: unknown) => OperationReply<Name>
      return { reply: await operation(context, input), isReplay }
    } catch (thrown) {
      const error = context && isDatabaseFull(thrown) ? accountFull(context) : thrown
      if (!(error instanceof Problem)) throw error
      if (error.cause) this.#host.services.report(error, { requestId: call.requestId })
      if (context && !isReplay) recordRefusedRequest(context, call.route ?? name, error)
      return { refusal: error.toRefusal(), isReplay, ...(error instanceof IntentRefused && { intent: error.intent }) }
    } finally {
      void keepListed(this.#own)
    }
  }

  alarm({ isRetry = false } = {}): Promise<void> {
    return this.#alarm.duringRing(this.#own.now(), isRetry, async () => {
      this.#meetSettings()
      await runDue(this.#own)
      await keepListed(this.#own)
    })
  }

  /** True of an account that was opened before accounts kept their own copy of the defaults. */
  get lacksOwnDefaults(): boolean {
    return this.#store.profile.get().userId !== null && followsDefaults(this.#own)
  }

  /** Keeps these as its defaults unless it has some, and gives its policies. */
  keepDefaults(defaults: Config['policyDefaults']): Config['policyDefaults'] {
    keepDefaults(this.#own, defaults)
    return this.#store.profile.get().policies as Config['policyDefaults']
  }

  #hasBytesOut(): boolean {
    return this.#store.intents.live().some((intent) => stageOf(intent) === 'in_flight')
  }

  /** Does what is overdue, so that no request depends on a punctual alarm. */
  #catchUp(requestId: string): void {
    const host = this.#context({ actor: { type: 'host' }, requestId })
    // The platform gives up on an alarm that keeps failing, as it would while the Worker was misconfigured.
    const mayHaveLostAlarm = !this.#alarm.isKnown && (nextDueAtMs(host) ?? Infinity) <= host.now()
    if (mayHaveLostAlarm || hasDeadlinePassed(host)) host.commit(() => {})
    this.#meetSettings()
  }

  /** The operator's settings change only with a deployment, which restarts the account. So once is enough. */
  #meetSettings(): void {
    if (this.#hasMetSettings || this.#store.profile.get().userId === null) return
    exemptInheritedStorage(this.#own)
    keepDefaults(this.#own, this.#own.config.policyDefaults)
    applyNewCeilings(this.#own)
    this.#hasMetSettings = true
  }

  #admit(
    context: Context,
    name: OperationName,
    { credential, route, role, isFollowUp }: AccountCall,
    input: unknown,
  ): Context {
    const login = credential.type === 'person' ? credential.sessionId : undefined
    if (!isFollowUp) this.#rates.admit(context, login, name, input)
    if (!ROLES_OF[credential.type].includes(role)) {
      throw new Problem('forbidden', `This route is not for ${CALLER_NAMES[credential.type]}.`)
    }
    if (credential.type === 'person' && !this.#store.profile.get().userId) {
      context.commit(() => {
        this.#store.profile.update({ userId: credential.userId })
        this.#meetSettings()
      })
    }
    const isRead = route === undefined || ROUTES[route].method === 'GET' || route === 'startSession'
    if (isRead || !isFullForCaller(context)) return context
    if (!worksWhenFull(name)) throw accountFull(context)
    // The account is nearly full, so these calls store no idempotency record, which a loop could fill it with. Each is
    // safe to repeat without one.
    return this.#context({ ...context, idempotency: name === 'approve' ? context.idempotency : null }, true)
  }

  #identify(credential: Credential): Actor {
    if (credential.type !== 'key') return { type: credential.type }
    const key = this.#store.keys.withSecretHash(credential.secretHash)
    const status = key && keyStatus(key, this.#host.services.now())
    if (key && status === 'active') return { type: 'key', keyId: key.id }
    throw new Problem('unauthenticated', `This API key is ${status ?? 'unknown, or not yet in force'}.`)
  }

  #context(fields: Pick<Context, 'actor'> & Partial<Context>, mayMakeRoom = fields.actor.type === 'host'): Context {
    const context: Context = {
      ...this.#host.services,
      accountId: this.#host.accountId,
      store: this.#store,
      underWay: this.#underWay,
      requestId: null,
      idempotency: null,
      accepts: [],
      voice: voiceFor(),
      markReplayed() {},
      ...fields,
      commit: (write) => {
        if (this.#isCommitting) return write()
        return mayMakeRoom
          ? makingRoom(this.#store.sql, () => this.#commit(context, write))
          : this.#commit(context, write)
      },
    }
    return context
  }

  /** Logs what it did only if that was stored. */
  #transaction<Result>(write: () => Result): Result {
    const { accountId, services } = this.#host
    const lines = this.#underWay.pendingLogLines
    try {
      const result = this.#store.transaction(write)
      for (const line of lines) services.log({ account: accountId, ...line })
      return result
    } finally {
      lines.length = 0
    }
  }

  #commit<Result>(context: Context, write: () => Result): Result {
    this.#isCommitting = true
    try {
      if (hasDeadlinePassed(context)) this.#transaction(() => passDeadlines(context))
      return this.#transaction(write)
    } finally {
      this.#isCommitting = false
      this.#alarm.set(nextDueAtMs(context))
      for (const id of this.#store.intents.takeSavedIds()) this.#underWay.wake(id)
    }
  }
}
