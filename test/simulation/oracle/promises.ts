import type { World } from '../world/world.ts'
import type { Payment } from './payments.ts'

interface Word {
  /** An intent's id, or a bot's idempotency key. */
  readonly subject: string
  readonly kind: 'accepted' | 'denied'
  readonly device: string
  readonly atMs: number
  /** The device could not reach the host to decline. */
  readonly wasCutOff?: boolean
}

/** What passed between the SDK and those who use it: their yeses, and its word that a payment will not be made. */
export class Promises {
  readonly #world: World
  readonly #words: Word[] = []

  constructor(world: World) {
    this.#world = world
  }

  accept(subject: string, device: string): void {
    this.#world.note('accepted', `${device} ${subject}`)
    this.#words.push({ subject, kind: 'accepted', device, atMs: this.#world.nowMs })
  }

  deny(subject: string, device: string, { wasCutOff }: { wasCutOff: boolean }): void {
    this.#words.push({ subject, kind: 'denied', device, atMs: this.#world.nowMs, wasCutOff })
  }

  /** A payment that went through must have been accepted again since each denial. */
  checkPaid({ intentIds, idempotencyKey }: Payment, paidAtMs: number): void {
    const words = this.#words.filter(({ subject }) => subject === idempotencyKey || intentIds.includes(subject))
    const lastYes = words.findLastIndex(({ kind, atMs }) => kind === 'accepted' && atMs <= paidAtMs)
    for (const { kind, subject, device, wasCutOff } of words.slice(lastYes + 1)) {
      if (kind !== 'denied') continue
      const isAcceptedElsewhere = words
        .slice(0, lastYes + 1)
        .some((word) => word.kind === 'accepted' && word.device !== device)
      if (wasCutOff && isAcceptedElsewhere) this.#world.note('declined offline, and paid elsewhere', subject)
      else this.#world.require(false, `broken word: the ${device} said that ${subject} would not be paid, and it was`)
    }
  }
}
