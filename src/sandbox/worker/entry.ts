// The real Worker with a clock that can be moved. workerd runs it and all its objects in one isolate,
// so they share this module's state.
import { env } from 'cloudflare:workers'
import worker, { AccountObject as RealAccountObject } from '../../worker.ts'
import type { Command } from './binding.ts'
import { clock, realNow, SANDBOX } from './clock.ts'
import { forgetPrices } from './feed.ts'

/** An alarm may schedule another that is due at once, so several may run, up to this many. */
const MAX_ALARMS_PER_ADVANCE = 16
const ACCOUNTS_AT_ONCE = 16

const { ACCOUNTS } = env as { ACCOUNTS: DurableObjectNamespace }

/**
 * The accounts that may have an alarm set. It maps each object's id to the name that it was opened under, where that is
 * known.
 */
const alarmed = new Map<string, string | undefined>(SANDBOX.objectIds.map((id) => [id, undefined]))

export class AccountObject extends RealAccountObject {
  #lastAlarm: Promise<unknown> = Promise.resolve()

  protected override setAlarm(dueAtMs: number | null): void {
    alarmed.set(this.ctx.id.toString(), this.ctx.id.name)
    super.setAlarm(dueAtMs === null ? null : Math.max(dueAtMs - clock.offsetMs, 1))
  }

  /** Runs alarms one at a time, as in production, whether the runtime or `catchUp` calls this. */
  override alarm(info?: AlarmInvocationInfo): Promise<void> {
    const alarm = this.#lastAlarm.then(() => super.alarm(info))
    this.#lastAlarm = alarm.catch(() => {})
    return alarm
  }

  /** Brings the alarm forward by as much as the clock jumped, and runs it if that makes it due. */
  async catchUp(jumpMs: number): Promise<void> {
    await this.#lastAlarm
    const alarmAtMs = await this.ctx.storage.getAlarm()
    if (alarmAtMs === null) alarmed.delete(this.ctx.id.toString())
    else await this.ctx.storage.setAlarm(Math.max(alarmAtMs - jumpMs, 1))
    let isDue = alarmAtMs !== null && alarmAtMs - jumpMs <= realNow()
    for (let runs = 0; isDue && runs < MAX_ALARMS_PER_ADVANCE; runs++) {
      // The platform clears an alarm that rings.
      await this.ctx.storage.deleteAlarm()
      await this.alarm()
      isDue = ((await this.ctx.storage.getAlarm()) ?? Infinity) <= realNow()
    }
    await this.#lastAlarm
  }
}

async function advance(byMs: number): Promise<void> {
  clock.offsetMs += byMs
  const waiting = [...alarmed].values()
  async function work(): Promise<void> {
    for (const [id, name] of waiting) {
      const account = ACCOUNTS.get(name ? ACCOUNTS.idFromName(name) : ACCOUNTS.idFromString(id))
      await (account as unknown as AccountObject).catchUp(byMs)
    }
  }
  await Promise.all(Array.from({ length: ACCOUNTS_AT_ONCE }, work))
}

export default {
  async fetch(...call: Parameters<typeof worker.fetch>): Promise<Response> {
    const [request] = call
    if (!request.url.endsWith(SANDBOX.commandPath)) return worker.fetch(...call)
    const command = await request.json<Command>()
    if (command.type === 'advance') await advance(command.byMs)
    else forgetPrices()
    return new Response(null, { status: 204 })
  },
}
