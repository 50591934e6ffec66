// The sandbox's Worker, with a meter on all that Cloudflare bills.
import { env } from 'cloudflare:workers'
import worker, { AccountObject as SandboxAccountObject } from '../../../src/sandbox/worker/entry.ts'
import { copyHistory } from './copy-history.ts'
import type { MeterCommand, Usage } from './meter.ts'

const { ACCOUNTS } = env as { ACCOUNTS: DurableObjectNamespace }
const noUsage = (): Usage => ({
  workerRequests: 0,
  objectRequests: 0,
  alarms: 0,
  rowsRead: 0,
  rowsWritten: 0,
  activeMs: 0,
})
let usage = noUsage()
/** A cursor knows its rows only once it has been read. */
const cursors: { readonly rowsRead: number; readonly rowsWritten: number }[] = []

export class AccountObject extends SandboxAccountObject {
  #jobCount = 0
  #activeSinceMs = 0

  constructor(state: DurableObjectState, bindings: object) {
    // Each isolate reads the operator's controls now and then, however many payments it serves.
    const isShared = state.id.name?.startsWith('operator controls')
    const { sql } = state.storage
    const exec = sql.exec.bind(sql)
    sql.exec = (query, ...values) => {
      const cursor = exec<never>(query, ...values)
      if (!isShared) cursors.push(cursor)
      return cursor
    }
    super(state, bindings)
  }

  override run(...call: Parameters<SandboxAccountObject['run']>): Promise<never> {
    usage.objectRequests++
    return this.#whileActive(() => super.run(...call)) as Promise<never>
  }

  override alarm(info?: AlarmInvocationInfo): Promise<void> {
    usage.alarms++
    return this.#whileActive(() => super.alarm(info))
  }

  protected override setAlarm(dueAtMs: number | null): void {
    usage.rowsWritten++
    super.setAlarm(dueAtMs)
  }

  /** Gives the size of the database. */
  obey(command: MeterCommand): number {
    if (command.type === 'age') copyHistory(this.ctx.storage.sql, command.intents)
    return this.ctx.storage.sql.databaseSize
  }

  async #whileActive<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#jobCount++ === 0) this.#activeSinceMs = performance.now()
    try {
      return await work()
    } finally {
      if (--this.#jobCount === 0) usage.activeMs += performance.now() - this.#activeSinceMs
    }
  }
}

function takeUsage(): Usage {
  const taken = usage
  usage = noUsage()
  for (const { rowsRead, rowsWritten } of cursors.splice(0)) {
    taken.rowsRead += rowsRead
    taken.rowsWritten += rowsWritten
  }
  return taken
}

export default {
  async fetch(...call: Parameters<typeof worker.fetch>): Promise<Response> {
    const [request] = call
    const { pathname } = new URL(request.url)
    if (pathname.startsWith('/v1/')) usage.workerRequests++
    if (pathname !== '/bench') return worker.fetch(...call)
    const command = await request.json<MeterCommand>()
    if (command.type === 'usage') return Response.json(takeUsage())
    return Response.json(await (ACCOUNTS.getByName(command.userId) as unknown as AccountObject).obey(command))
  },
}
