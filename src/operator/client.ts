import { sha256Hex } from '../../intents/digest.ts'
import { SECOND_MS } from '../../intents/time.ts'
import { logError } from '../log.ts'
import type { AttentionFilter, AttentionList, AttentionReport } from './attention.ts'
import { type Controls, type ControlsEdit, listIsFull, NO_CONTROLS } from './controls.ts'
import { ControlsCache } from './controls-cache.ts'
import type { OperatorMethod, OperatorStore } from './store.ts'

// These objects are in the accounts' own namespace, so a deployment needs no binding for them. Their names and
// numbers say where stored data is, and must not change.
const CONTROLS_ORIGINAL = 'operator controls'
const CONTROLS_COPIES = Array.from({ length: 8 }, (_, index) => `operator controls, copy ${index}`)
const ATTENTION_SHARDS = Array.from({ length: 16 }, (_, index) => `operator attention, shard ${index}`)
const directoryShardOf = (addressDigest: string): string => `wallet directory, shard ${addressDigest.slice(0, 2)}`

const TIMEOUT_MS = 5 * SECOND_MS

interface OperatorStub {
  askOperatorStore(method: OperatorMethod, input: unknown): Promise<unknown>
}

let client: OperatorClient | undefined

/** One for each isolate. */
export function operatorOf(env: object): OperatorClient {
  client ??= new OperatorClient((env as { ACCOUNTS: DurableObjectNamespace }).ACCOUNTS)
  return client
}

/** The way to what is shared by all users. It is spread over many objects, so that none of them is hot. */
export class OperatorClient {
  readonly controls = new ControlsCache({
    // A second try goes to another copy, as a rule.
    read: (version) => this.#readCopy(version).catch(() => this.#readCopy(version)),
    now: () => Date.now(),
    report: logError,
  })
  readonly #objects: DurableObjectNamespace

  constructor(objects: DurableObjectNamespace) {
    this.#objects = objects
  }

  async readControls(): Promise<Controls> {
    return (await this.#ask(CONTROLS_ORIGINAL, 'controlsAfter', 0)) ?? NO_CONTROLS
  }

  /** Returns once every copy has it. After a failure, the same edit can be made again. */
  async editControls(edit: ControlsEdit): Promise<Controls> {
    const controls = await this.#ask(CONTROLS_ORIGINAL, 'editControls', edit)
    if (!controls) throw listIsFull()
    this.controls.adopt(controls)
    await Promise.all(CONTROLS_COPIES.map((copy) => this.#ask(copy, 'saveControls', controls)))
    return controls
  }

  reportAttention(report: AttentionReport): Promise<void> {
    const shard = Number.parseInt(report.accountId.slice(-4), 16) % ATTENTION_SHARDS.length
    return this.#ask(ATTENTION_SHARDS[shard] as string, 'saveReport', report)
  }

  /** Fails if any shard does, since a short list would look like good news. */
  listAttention(filter: AttentionFilter): Promise<AttentionList[]> {
    return Promise.all(ATTENTION_SHARDS.map((shard) => this.#ask(shard, 'listAttention', filter)))
  }

  saveListing(address: string, accountId: string, isListed: boolean): Promise<void> {
    const addressDigest = sha256Hex(address)
    return this.#ask(directoryShardOf(addressDigest), 'saveListing', { addressDigest, accountId, isListed })
  }

  /** The id of the account that has this wallet, if any does. */
  accountListedAt(address: string): Promise<string | undefined> {
    const addressDigest = sha256Hex(address)
    return this.#ask(directoryShardOf(addressDigest), 'accountListedAt', addressDigest)
  }

  #readCopy(version: number): Promise<Controls | null> {
    const copy = CONTROLS_COPIES[Math.floor(Math.random() * CONTROLS_COPIES.length)] as string
    return this.#ask(copy, 'controlsAfter', version)
  }

  async #ask<Method extends OperatorMethod>(
    name: string,
    method: Method,
    input: Parameters<OperatorStore[Method]>[0],
  ): Promise<ReturnType<OperatorStore[Method]>> {
    const stub = this.#objects.getByName(name) as unknown as OperatorStub
    const timeout = Promise.withResolvers<never>()
    const timer = setTimeout(() => timeout.reject(new Error(`The object "${name}" did not answer.`)), TIMEOUT_MS)
    try {
      const answer = await Promise.race([stub.askOperatorStore(method, input), timeout.promise])
      return answer as ReturnType<OperatorStore[Method]>
    } finally {
      clearTimeout(timer)
    }
  }
}
