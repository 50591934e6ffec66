import type { PriceFeed } from '../../../chains/prices/price-feed.ts'
import type { Lane, LaneEntry } from '../../../chains/transaction.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import type { Prices } from '../../../intents/usd.ts'
import type { LogFields } from '../../log.ts'
import type { Cautions } from '../store/intent-record.ts'
import type { Wallets } from '../store/profile.ts'
import type { Unseen } from '../store/watches.ts'

/** A request that has taken longer may be hanging, so no poll is left out on its account. */
const PROMPT_ANSWER_MS = SECOND_MS

/** What an account has under way. It is only in memory: a restart loses nothing but a little time. */
export class UnderWay {
  /** By lane: the poll that callers who are waiting share. */
  readonly polls = new Map<string, Promise<void>>()
  /** Intents that callers have asked after since the last poll, and since they last changed. */
  readonly wanted = new Set<string>()
  /** By lane. */
  readonly polledAtMs = new Map<string, number>()
  /** By submission: when a node was last given it. */
  readonly sentAtMs = new WeakMap<object, number>()
  /** The intents whose payment the sponsor has been handed, and has yet to answer for. */
  readonly withSponsor = new Set<string>()
  /** By lane: the queued intent whose caller was last told to go ahead, and until when the others wait for it. */
  readonly turns = new Map<string, { readonly intentId: string; readonly endsAtMs: number }>()
  /** By network and contact's address: the recipient check that a burst of proposals shares. */
  readonly recipientChecks = new Map<string, Promise<Cautions>>()
  /** By caller: when its quota of rows for runs will be whole again. */
  readonly runRowsFullAtMs = new Map<string, number>()
  /** The queues of webhooks that are being sent, by whether they are urgent. */
  readonly sendingWebhooks = new Set<boolean>()
  /** Until when a report to the attention list is under way, or waits after a failure. */
  attentionRetryAtMs = 0
  /** What to log once the transaction under way is stored. */
  readonly pendingLogLines: LogFields[] = []
  /** By lane: the latest scan for incoming transfers. */
  readonly scans = new Map<string, { readonly hasBegun: boolean; readonly done: Promise<Unseen | null> }>()
  /** The wallets that the directory was last brought into step with. */
  listedWallets: Wallets | undefined
  /** By submission: since when a node is being sent it, or asked about it. */
  readonly #awaitingAnswerSinceMs = new WeakMap<object, number>()
  readonly #priceReads = new Map<string, Promise<Prices>>()
  /** Waiting callers, by the id of what they wait for. */
  readonly #waiters = new Map<string, Set<() => void>>()
  /** How many waits each caller has open. */
  readonly #waiterCounts = new Map<string, number>()

  isAwaitingAnswer({ submission }: LaneEntry, nowMs: number): boolean {
    const sinceMs = submission && this.#awaitingAnswerSinceMs.get(submission)
    return nowMs - (sinceMs ?? -Infinity) < PROMPT_ANSWER_MS
  }

  /** Marks these transactions until a request that concerns them has been answered. */
  awaitAnswer<Answer>(entries: Lane, nowMs: number, request: Promise<Answer>): Promise<Answer> {
    const submissions = entries.flatMap(({ submission }) => submission ?? [])
    for (const submission of submissions) this.#awaitingAnswerSinceMs.set(submission, nowMs)
    return request.finally(() => {
      for (const submission of submissions) this.#awaitingAnswerSinceMs.delete(submission)
    })
  }

  waiterCount(caller: string): number {
    return this.#waiterCounts.get(caller) ?? 0
  }

  isAwaited(subject: string): boolean {
    return this.#waiters.has(subject)
  }

  /** A burst of proposals on a cold cache shares one read. Only within one object can a promise be shared. */
  readPrices(feed: PriceFeed, priceIds: readonly string[]): Promise<Prices> {
    const key = priceIds.join()
    const read = this.#priceReads.get(key) ?? feed.read(priceIds).finally(() => this.#priceReads.delete(key))
    this.#priceReads.set(key, read)
    return read
  }

  /** Resolves when `subject` is next woken, or after the time given. */
  nextWake(caller: string, subject: string, timeoutMs: number): Promise<void> {
    const waiters = this.#waiters.get(subject) ?? new Set()
    this.#waiters.set(subject, waiters)
    this.#waiterCounts.set(caller, this.waiterCount(caller) + 1)
    return new Promise((resolve) => {
      const waiter = (): void => {
        clearTimeout(timer)
        waiters.delete(waiter)
        if (waiters.size === 0) this.#waiters.delete(subject)
        this.#waiterCounts.set(caller, this.waiterCount(caller) - 1)
        resolve()
      }
      const timer = setTimeout(waiter, timeoutMs)
      waiters.add(waiter)
    })
  }

  wake(subject: string): void {
    this.wanted.delete(subject)
    for (const waiter of this.#waiters.get(subject) ?? []) waiter()
  }
}
