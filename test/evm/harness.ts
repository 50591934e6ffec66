import { type Hex, parseTransaction, type TransactionSerializableEIP1559, toHex } from 'viem'
import { generatePrivateKey, type PrivateKeyAccount, privateKeyToAccount } from 'viem/accounts'
import { afterAll, beforeEach } from 'vitest'
import type { Chain, Order, Prepared, SwapGoal } from '../../chains/chain.ts'
import { assertIsVoid, assertMatchesTerms } from '../../chains/codec.ts'
import { createEvmChain } from '../../chains/evm/chain.ts'
import type { EvmChainData, EvmEntry } from '../../chains/evm/chain-data.ts'
import type { BuiltTransaction } from '../../chains/transaction.ts'
import type { NetworkId } from '../../intents/catalogue/index.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { type EvmNetwork, requireAsset } from '../../intents/network.ts'
import type { Terms } from '../../intents/terms.ts'
import { type LocalEvm, startEvm } from '../../src/sandbox/evm/start.ts'
import { broadcastAll, observeAll } from '../support/chain-answers.ts'

export const ETH = 10n ** 18n
export const USD = 10n ** 6n

export type Entry = { -readonly [Key in keyof EvmEntry]: EvmEntry[Key] }

export interface Released {
  id: string
  terms: Terms
  prepared: Prepared<EvmChainData>
  entries: Entry[]
}

export function newAddress(): Hex {
  return privateKeyToAccount(generatePrivateKey()).address
}

export function chainOn(network: EvmNetwork, urls: string[], timeoutMs = 5000): Chain<EvmChainData> {
  const nodes = urls.map((url) => ({ url, timeoutMs, maxBatchCalls: 10 }))
  return createEvmChain({ network, nodes, jupiter: { url: '', apiKey: undefined }, now: Date.now })
}

/** A wallet and its lane, driven as the account drives a chain. */
export class TestWallet {
  readonly account: PrivateKeyAccount = privateKeyToAccount(generatePrivateKey())
  readonly address = this.account.address
  readonly lane: Entry[] = []
  readonly local: LocalEvm
  chain: Chain<EvmChainData>

  constructor(local: LocalEvm, chain = chainOn(local.network, [local.url])) {
    this.local = local
    this.chain = chain
  }

  static async funded(local: LocalEvm, chain?: Chain<EvmChainData>): Promise<TestWallet> {
    const wallet = new TestWallet(local, chain)
    await local.fund(wallet.address, local.network.assets[0].symbol, 10n * ETH)
    await local.fund(wallet.address, 'USDC', 100_000n * USD)
    return wallet
  }

  transfer(symbol: string, amount: bigint, to: string = newAddress()): Order & { kind: 'transfer' } {
    return { ...this.#basics(amount), kind: 'transfer', asset: this.#asset(symbol), to }
  }

  swap(sell: string, buy: string, amount: bigint, goal: SwapGoal = { type: 'sell', slippageBps: 50 }): Order {
    return { ...this.#basics(amount), kind: 'swap', sell: this.#asset(sell), buy: this.#asset(buy), goal }
  }

  prepare(order: Order): Promise<Prepared<EvmChainData>> {
    return this.chain.prepare(order, this.lane)
  }

  async release(order: Order): Promise<Released> {
    const prepared = await this.prepare(order)
    if (prepared.failure) throw new Error(prepared.failure.detail)
    const built = prepared.build(this.lane)
    if (!('transactions' in built)) throw new Error('The lane is stale.')
    const terms = termsOf(this.local, order, prepared)
    const unsigned = built.transactions.map((transaction) => transaction.unsigned)
    assertMatchesTerms(this.chain.codec, this.chain.network, terms, unsigned)
    const id = `in_${this.lane.length}`
    return { id, terms, prepared, entries: this.#track(id, terms, 'awaiting_signature', built.transactions) }
  }

  async cancel({ id, terms, entries }: Released): Promise<Entry[]> {
    for (const entry of entries) entry.intentStatus = 'abandoned'
    const voids = (await this.chain.prepareVoids(id, terms, this.lane))(this.lane)
    for (const { unsigned } of voids) assertIsVoid(this.chain.codec, this.chain.network, terms, unsigned)
    return this.#track(id, terms, 'abandoned', voids)
  }

  sign({ unsigned }: BuiltTransaction, changes: Partial<TransactionSerializableEIP1559> = {}): Promise<Hex> {
    return this.account.signTransaction({
      ...(parseTransaction(unsigned as Hex) as TransactionSerializableEIP1559),
      ...changes,
    })
  }

  /** Hands signed bytes to the host, which has yet to broadcast them. */
  async store(entries: Entry[], changes?: Partial<TransactionSerializableEIP1559>): Promise<void> {
    for (const entry of entries) {
      const signed = await this.sign(entry, changes)
      const hash = await this.chain.codec.checkSigned(this.chain.network, this.address, entry.unsigned, signed)
      entry.submission = { signed, hash }
      if (entry.purpose !== 'void') entry.intentStatus = 'submitted'
    }
  }

  async broadcast(entries: Entry[]) {
    const results = await broadcastAll(this.chain, this.address, entries, this.lane)
    for (const [index, entry] of entries.entries()) entry.observation = results[index]?.observation ?? entry.observation
    return results
  }

  async submit(entries: Entry[], changes?: Partial<TransactionSerializableEIP1559>) {
    await this.store(entries, changes)
    return this.broadcast(entries)
  }

  /** Sends straight to the node, behind the host's back. */
  async sendItself(entry: Entry, changes?: Partial<TransactionSerializableEIP1559>): Promise<Hex> {
    const signed = await this.sign(entry, changes)
    const receipt = await this.local.anvil.node.call<{ transactionHash: Hex }>('eth_sendRawTransactionSync', signed)
    return receipt.transactionHash
  }

  async observe(entries: Entry[]) {
    const observations = await observeAll(this.chain, this.address, entries)
    for (const [index, entry] of entries.entries()) entry.observation = observations[index] ?? entry.observation
    return observations
  }

  /** Mines what is waiting, makes it final, and looks. */
  async settle(entries: Entry[]) {
    await mine(this.local, 3)
    return this.observe(entries)
  }

  /** Takes an order all the way, and gives the observation of its paying transaction. */
  async run(order: Order) {
    const released = await this.release(order)
    await this.submit(released.entries)
    const observations = await this.settle(released.entries)
    const fee = observations.reduce(
      (total, observation) => total + (observation?.state === 'landed' ? observation.fee : 0n),
      0n,
    )
    return { ...released, observation: observations.at(-1), fee }
  }

  #basics(amount: bigint) {
    return { from: this.address, amount, feeComesOutOfAmount: false, maxFee: null }
  }

  #asset(symbol: string) {
    return requireAsset(this.chain.network, symbol)
  }

  #track(
    intentId: string,
    terms: Terms,
    intentStatus: Entry['intentStatus'],
    built: readonly BuiltTransaction<EvmChainData>[],
  ): Entry[] {
    const { leaves } = movementOf(terms)
    const tracking = { intentId, intentStatus, leaves, releasedAtMs: Date.now(), submission: null, observation: null }
    const entries = built.map((transaction) => ({ ...transaction, ...tracking }))
    this.lane.push(...entries)
    return entries
  }
}

export async function mine(local: LocalEvm, blocks: number): Promise<void> {
  await local.anvil.node.call('anvil_mine', toHex(blocks), '0x0')
}

function termsOf(local: LocalEvm, order: Order, { amount, maxFee, swap }: Prepared<EvmChainData>): Terms {
  const common = { network: local.networkId, from: order.from, amount: String(amount), maxFee: String(maxFee) }
  return order.kind === 'transfer'
    ? {
        ...common,
        kind: 'transfer',
        asset: order.asset.symbol,
        to: { contact: 'ct_1', version: 1, name: 'Alice', address: order.to },
      }
    : {
        ...common,
        kind: 'swap',
        sell: order.sell.symbol,
        buy: order.buy.symbol,
        minReceived: String(swap?.minReceived),
      }
}

export async function headOf(local: LocalEvm): Promise<number> {
  return Number(await local.anvil.node.call('eth_blockNumber'))
}

/** A node for one test file. It makes no block but for a transaction, so each test decides what is final. */
export async function useEvm(networkId?: NetworkId): Promise<LocalEvm> {
  const local = await startEvm(networkId)
  afterAll(() => local.stop())
  beforeEach(() => local.setMining('unfinalized'))
  return local
}
