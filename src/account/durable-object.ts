import { DurableObject } from 'cloudflare:workers'
import type { Config } from '../config.ts'
import { configOf } from '../env.ts'
import { operatorOf } from '../operator/client.ts'
import { type OperatorMethod, OperatorStore } from '../operator/store.ts'
import { Account, type AccountCall, type Answer } from './account.ts'
import { directoryOf } from './directory.ts'
import type { OperationInput, OperationName, OperationReply } from './operations.ts'
import { servicesFor } from './services.ts'
import type { Sql } from './store/sql.ts'

/** The name of an object that is no user's. It keeps the defaults that were in force when the first old account woke. */
const DEFAULTS_AT_UPGRADE = 'policy defaults at the upgrade to format 2'

const ANTHROPIC_URL = 'https://api.anthropic.com'

/** Hosts one account on Cloudflare. */
export class AccountObject extends DurableObject<object> {
  readonly #account: Account
  #operatorStore: OperatorStore | undefined

  constructor(state: DurableObjectState, env: object) {
    super(state, env)
    this.#account = new Account({
      accountId: state.id.toString(),
      sql: sqlOf(state.storage),
      services: {
        ...servicesFor(configOf(env), operatorOf(env), state.id.toString()),
        directory: directoryOf(env),
      },
      setAlarm: (dueAtMs) => this.setAlarm(dueAtMs),
    })
    // An old account may sleep through the upgrade and a later change of defaults, and must not wake with the new ones.
    if (this.#account.lacksOwnDefaults) {
      const { ACCOUNTS } = env as { ACCOUNTS: DurableObjectNamespace<AccountObject> }
      void state.blockConcurrencyWhile(async () => {
        this.#account.keepDefaults(await ACCOUNTS.getByName(DEFAULTS_AT_UPGRADE).firstDefaultsSeen())
      })
    }
  }

  firstDefaultsSeen(): Config['policyDefaults'] {
    return this.#account.keepDefaults(configOf(this.env).policyDefaults)
  }

  /** Asked only of the objects that `src/operator/client.ts` names, which are no user's. */
  askOperatorStore(method: OperatorMethod, input: never): unknown {
    this.#operatorStore ??= new OperatorStore(sqlOf(this.ctx.storage))
    return this.#operatorStore[method](input)
  }

  run<Name extends OperationName>(
    name: Name,
    call: AccountCall,
    input: OperationInput<Name>,
  ): Promise<Answer<OperationReply<Name>>> {
    return this.#account.run(name, call, input)
  }

  /** Relays a call to the model from wherever this object runs. Only the Worker can reach it: see `modelFetch`. */
  override async fetch(request: Request): Promise<Response> {
    const { model } = configOf(this.env)
    const isForModel = model && request.url.startsWith(`${model.baseUrl ?? ANTHROPIC_URL}/`)
    return isForModel ? fetch(request) : new Response(null, { status: 404 })
  }

  override alarm(info?: AlarmInvocationInfo): Promise<void> {
    return this.#account.alarm(info)
  }

  /** Not awaited: no reply leaves the object until its writes, this one among them, are stored. */
  protected setAlarm(dueAtMs: number | null): void {
    void (dueAtMs === null ? this.ctx.storage.deleteAlarm() : this.ctx.storage.setAlarm(dueAtMs))
  }
}

function sqlOf(storage: DurableObjectStorage): Sql {
  return {
    exec: (query, ...bindings) => storage.sql.exec(query, ...bindings).toArray() as never[],
    script: (statements) => void storage.sql.exec(statements),
    transaction: (work) => storage.transactionSync(work),
    sizeBytes: () => storage.sql.databaseSize,
  }
}
