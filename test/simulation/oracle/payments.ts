import { MINUTE_MS } from '../../../intents/time.ts'
import type { Answer } from '../../../src/account/account.ts'
import type { OperationName } from '../../../src/account/operations.ts'
import type { IntentRecord } from '../../../src/account/store/intent-record.ts'
import type { Intent } from '../../../src/protocol/intents.ts'
import { AUTOMATIC_KEY_PREFIX } from '../../../src/protocol/routes.ts'
import type { World } from '../world/world.ts'

/** Ten minutes, and up to an hour spent blocked. */
export const LONGEST_APPROVAL_MS = 70 * MINUTE_MS

/** One thing that somebody asked to be paid, however many intents have attempted it. */
export interface Payment {
  /** Of its attempts, oldest first. */
  readonly intentIds: string[]
  /** The one that its caller chose, if any. */
  idempotencyKey: string | null
  isCancelled: boolean
  /** When the person last approved it, by the greatest fee that they were shown. */
  readonly approvedAtMs: Map<string, number>
}

/** Groups intents into payments, and records what was asked of each, whether or not the caller lived to hear back. */
export class Payments {
  readonly #world: World
  readonly #attempts = new Map<string, { readonly payment: Payment; readonly maxFee: string }>()

  constructor(world: World) {
    this.#world = world
  }

  of(intentId: string): Payment {
    const attempt = this.#attempts.get(intentId)
    if (!attempt) throw new Error(`${intentId} was never stored.`)
    return attempt.payment
  }

  watch({ id, replaces, terms: { maxFee } }: IntentRecord): void {
    if (this.#attempts.has(id)) return
    const payment = replaces
      ? this.of(replaces)
      : { intentIds: [], idempotencyKey: null, isCancelled: false, approvedAtMs: new Map() }
    if (replaces) {
      const isDearer = !payment.intentIds.some((earlier) => this.#attempts.get(earlier)?.maxFee === maxFee)
      this.#world.note(isDearer ? 'retry: higher fee' : 'retry: same terms', `${id} replaces ${replaces}`)
      this.#world.require(payment.intentIds.at(-1) === replaces, `paid twice: ${replaces} has two successors`)
      this.#world.require(!payment.isCancelled, `standing: ${replaces} was retried after it was cancelled`)
    }
    payment.intentIds.push(id)
    this.#attempts.set(id, { payment, maxFee })
  }

  watchApproval(items: readonly { readonly id: string }[]): void {
    for (const { id } of items) {
      const attempt = this.#attempts.get(id)
      attempt?.payment.approvedAtMs.set(attempt.maxFee, this.#world.nowMs)
    }
  }

  watchCall(name: OperationName, key = AUTOMATIC_KEY_PREFIX): (answer: Answer<unknown>) => void {
    return (answer) => {
      if (!('reply' in answer)) return
      const { id } = answer.reply as Intent
      if (name === 'cancelIntent') this.of(id).isCancelled = true
      if (name === 'declineIntent') this.#world.note('declined', id)
      if (name === 'proposeIntent' && !key.startsWith(AUTOMATIC_KEY_PREFIX)) this.of(id).idempotencyKey = key
    }
  }
}
