/** Workers keeps six requests open at once, and makes the rest wait. */
export const MAX_OPEN_REQUESTS = 6

interface Waiter<Question, Answer> extends PromiseWithResolvers<Answer> {
  readonly question: Question
}

export interface QueueSettings<Question, Answer> {
  /** Makes one request, and gives an answer for each question. */
  readonly send: (questions: readonly [Question, ...Question[]]) => Promise<readonly Answer[]>
  /** Whether a question can join those that a request already has. Left out where each needs a request of its own. */
  readonly canJoin?: (question: Question, others: readonly Question[]) => boolean
}

/** A question asked while a request is open is probably one of a burst, and waits this long for others to join it. */
const GATHER_MS = 4

/**
 * One account's questions to one node. A burst waits here for a connection, because in the platform's queue its
 * time-outs would run. Duplicates that wait together are sent once. None joins a request that has already been sent, so
 * no answer is older than its question.
 */
export class RequestQueue<Question, Answer> {
  readonly #settings: QueueSettings<Question, Answer>
  /** By key, oldest first. */
  readonly #waiting = new Map<unknown, Waiter<Question, Answer>>()
  #openCount = 0

  constructor(settings: QueueSettings<Question, Answer>) {
    this.#settings = settings
  }

  /** Questions with the same `key` are duplicates. */
  ask(key: unknown, question: Question): Promise<Answer> {
    const waiter = this.#waiting.get(key) ?? { question, ...Promise.withResolvers<Answer>() }
    if (this.#waiting.size === 0) this.#dispatchSoon()
    this.#waiting.set(key, waiter)
    return waiter.promise
  }

  #dispatchSoon(): void {
    if (this.#openCount > 0 && this.#settings.canJoin) setTimeout(() => this.#dispatch(), GATHER_MS)
    else queueMicrotask(() => this.#dispatch())
  }

  #dispatch(): void {
    while (this.#waiting.size > 0 && this.#openCount < MAX_OPEN_REQUESTS) void this.#sendNext()
  }

  /** Sends the oldest question, and those after it that can join it. */
  async #sendNext(): Promise<void> {
    const waiters: Waiter<Question, Answer>[] = []
    const questions: Question[] = []
    for (const [key, waiter] of this.#waiting) {
      if (questions.length > 0 && !this.#settings.canJoin?.(waiter.question, questions)) break
      this.#waiting.delete(key)
      waiters.push(waiter)
      questions.push(waiter.question)
    }
    this.#openCount++
    try {
      const answers = await this.#settings.send(questions as [Question, ...Question[]])
      for (const [index, { resolve }] of waiters.entries()) resolve(answers[index] as Answer)
    } catch (error) {
      // After a time-out the queued ones fail too, or each would wait out its own time-out before it could fail over.
      if ((error as Error).name === 'TimeoutError') {
        waiters.push(...this.#waiting.values())
        this.#waiting.clear()
      }
      for (const { reject } of waiters) reject(error)
    } finally {
      this.#openCount--
      this.#dispatch()
    }
  }
}
