import type { Lane } from '../../../chains/transaction.ts'
import { MINUTE_MS } from '../../../intents/time.ts'
import type { Answer } from '../../../src/account/account.ts'
import { type IntentRecord, payingTransaction } from '../../../src/account/intent-record.ts'
import type { OperationInput, OperationName } from '../../../src/account/operations.ts'
import type { Intent } from '../../../src/protocol/intents.ts'
import { AUTOMATIC_KEY_PREFIX } from '../../../src/protocol/routes.ts'
import type { SimulatedChain } from '../chains/chain.ts'
import type { World } from '../world/world.ts'
import type { Limits } from './limits.ts'
import { Promises } from './promises.ts'
import { landingOf, payingOf, type Release } from './releases.ts'

const UNPAID_STATUSES = ['awaiting_approval', 'approved', 'refused', 'cancelled', 'expired']
/** Ten minutes, and up to an hour spent blocked. */
const LONGEST_APPROVAL_MS = 70 * MINUTE_MS

/** Holds each status that the account commits against the chains, at that very moment. */
export class Oracle {
  readonly releases: Release[] = []
  readonly promises: Promises
  /** By intent: the idempotency key that its caller chose for it. */
  readonly idempotencyKeys = new Map<string, string>()
  /** By intent: when the person last gave a code for it. */
  readonly approvedAtMs = new Map<string, number>()
  readonly cancelledIds = new Set<string>()
  readonly #world: World
  readonly #limits: Limits
  readonly #chains: readonly SimulatedChain[]
  readonly #statuses = new Map<string, string>()

  constructor(world: World, limits: Limits, chains: readonly SimulatedChain[]) {
    this.#world = world
    this.promises = new Promises(world)
    this.#limits = limits
    this.#chains = chains
  }

  watch(intent: IntentRecord): void {
    const world = this.#world
    const { id, status, terms } = intent
    const chain = this.#chains.find(({ network }) => network.id === terms.network) as SimulatedChain
    const before = this.#statuses.get(id)
    this.#statuses.set(id, status)
    if (before !== status) world.note(`status ${status}`, `${id} ${terms.network} ${intent.refusal?.code ?? ''}`)
    if (before === 'unresolved' && status !== before) world.note('unresolved, then resolved', id)
    if ((before === 'confirmed' || before === 'failed') && status !== before) world.note('outcome undone', id)

    if (status === 'awaiting_signature' && before !== status) this.#noteRelease(intent, chain)
    if (status === 'confirmed' || status === 'failed') this.#checkOutcome(intent, chain)
    const own = this.releases.filter(({ intentId }) => intentId === id)
    const voids = intent.release?.voids.map(({ unsigned }) => chain.read(unsigned)) ?? []
    const couldLand = [...own.flatMap(({ transactions }) => transactions), ...voids].some((one) => chain.canLand(one))
    if (UNPAID_STATUSES.includes(status) || status === 'unresolved' || intent.isFinal) {
      world.require(!couldLand, `false status: ${id} is ${status} for good, but can still land`)
    }
    if (UNPAID_STATUSES.includes(status)) for (const release of own) this.#checkUnpaid(release, status)
    if (status === 'unresolved') {
      if (before === 'confirmed' || before === 'failed') world.note('landing pruned before it was final', id)
      const allPrune = chain.nodes.every(({ traits }) => Number.isFinite(traits.keepsMs))
      world.require(allPrune, `false status: ${id} is unresolved, though a node has all history`)
    }
  }

  /** Notes what a call asks of the account, whether or not its caller lives to hear the answer. */
  watchCall(name: OperationName, input: unknown, key = AUTOMATIC_KEY_PREFIX): (answer: Answer<unknown>) => void {
    if (name === 'approve') {
      for (const { id } of (input as OperationInput<'approve'>).body.items) this.approvedAtMs.set(id, this.#world.nowMs)
    }
    return (answer) => {
      if (!('reply' in answer)) return
      const { id } = answer.reply as Intent
      if (name === 'cancelIntent') this.cancelledIds.add(id)
      if (name === 'proposeIntent' && !key.startsWith(AUTOMATIC_KEY_PREFIX)) this.idempotencyKeys.set(id, key)
    }
  }

  watchBroadcast(outgoing: Lane): void {
    for (const { intentId, purpose } of outgoing) {
      const mayGo = purpose === 'void' || !(this.#limits.isFrozen || this.cancelledIds.has(intentId))
      this.#world.require(mayGo, `standing: ${intentId} was broadcast while frozen or cancelled`)
    }
  }

  /** The releases that hold the very same transaction. */
  holdersOf(chain: SimulatedChain, identity: string): Release[] {
    return this.releases.filter(
      (release) => release.chain === chain && release.transactions.some((one) => one.identity === identity),
    )
  }

  #noteRelease({ id, keyId, terms, release }: IntentRecord, chain: SimulatedChain): void {
    const world = this.#world
    const { nowMs } = world
    const limits = this.#limits
    const transactions = release?.transactions.map(({ unsigned }) => chain.read(unsigned)) ?? []
    const contactId = terms.kind === 'transfer' ? terms.to.contact : null
    const released = {
      order: this.releases.length,
      intentId: id,
      chain,
      atMs: nowMs,
      transactions,
      budgets: limits.budgetsFor({ keyId, contactId, hasCode: this.approvedAtMs.has(id) }, nowMs),
      perTransactionDollars: limits.dollars('perTransactionUsd', nowMs),
    }
    const approvalAgeMs = nowMs - (this.approvedAtMs.get(id) ?? nowMs)
    world.require(approvalAgeMs <= LONGEST_APPROVAL_MS, `standing: ${id} was released under a lapsed approval`)
    world.require(!this.cancelledIds.has(id), `standing: ${id} was released after it was cancelled`)
    world.require(!limits.isFrozen, `standing: ${id} was released while frozen`)
    world.require(!limits.revokedKeyIds.has(keyId ?? ''), `standing: ${id} was released for a revoked key`)

    const { family } = chain.network
    world.note(`${family} release`, `${id} ${release?.transactions.map(({ exclusionKey }) => exclusionKey?.slice(-8))}`)
    if (transactions.length > 1) world.note(`swap of ${transactions.length} transactions`, id)
    if (this.releases.some(({ intentId }) => intentId === id)) world.note(`${family} released again`, id)
    if (this.holdersOf(chain, payingOf(released).identity).length > 0) world.note('identical transactions', id)
    const nonces = ({ transactions }: Release): unknown[] => transactions.map((one) => Reflect.get(one, 'nonce'))
    const earlierNonces = this.releases.filter((earlier) => earlier.chain === chain).flatMap(nonces)
    if (family === 'evm' && nonces(released).some((nonce) => earlierNonces.includes(nonce))) world.note('nonce reused')
    this.releases.push(released)
  }

  /** Until it is final, an outcome may rest on a block that a reorg has just undone. */
  #checkOutcome({ id, status, isFinal, release }: IntentRecord, chain: SimulatedChain): void {
    const paying = release && payingTransaction(release)
    const fate = paying?.fate?.state === 'landed' ? paying.fate : null
    const isTrue = (isFinal ? chain.landings : chain.everLanded).some(
      (landed) =>
        landed.transaction.hash === fate?.hash &&
        landed.transaction.identity === chain.read(paying?.unsigned ?? '').identity &&
        landed.succeeded === (status === 'confirmed') &&
        (!isFinal || (chain.isFinal(landed) && landed.fee === fate.fee)),
    )
    this.#world.require(isTrue, `false status: ${id} is ${isFinal ? 'finally ' : ''}${status}, which no block shows`)
  }

  /** Its payment may be on the chain only if another intent holds the same one. */
  #checkUnpaid(release: Release, status: string): void {
    const { chain, intentId } = release
    const paying = payingOf(release)
    const isShared = this.holdersOf(chain, paying.identity).length > 1
    this.#world.require(isShared || !landingOf(chain, paying), `false status: ${intentId} is ${status}, but it landed`)
  }
}
