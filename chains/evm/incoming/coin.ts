import { getAddress, type Hex, toHex } from 'viem'
import { sum } from '../../../intents/amount.ts'
import type { Blank, IncomingTransfer, OwnLanding } from '../../incoming.ts'
import type { RpcBatcher } from '../../nodes/rpc-batcher.ts'
import { ask, read, together } from '../query.ts'
import { readReceipt } from '../receipt.ts'
import { isSameAddress } from '../tokens.ts'
import type { Mark, MarkReader } from './marks.ts'
import { hasNeverHeld, unexplainedBetween } from './own.ts'

/** Enough to find two transfers in a year of blocks. The next reading goes on from where this one stops. */
const MAX_BLOCKS_PROBED = 60

interface FullBlock {
  readonly transactions: readonly { hash: Hex; from: string; to?: string | null; value?: Hex }[]
}

/**
 * The native coin leaves no log. So this compares the balance at two blocks with what the wallet's own transactions
 * explain, and halves the range until it has the block of each difference.
 */
export class CoinSearch {
  readonly transfers: IncomingTransfer[] = []
  readonly blanks: Blank[] = []
  readonly #node: RpcBatcher
  readonly #markAt: MarkReader
  readonly #owner: string
  readonly #symbol: string
  readonly #own: readonly OwnLanding[]
  #probesLeft = MAX_BLOCKS_PROBED

  constructor(node: RpcBatcher, markAt: MarkReader, owner: string, symbol: string, own: readonly OwnLanding[]) {
    this.#node = node
    this.#markAt = markAt
    this.#owner = owner
    this.#symbol = symbol
    this.#own = own
  }

  /** Searches after `from` and up to `to`, and gives the mark that it got to. */
  async search(from: Mark, to: Mark): Promise<Mark> {
    if (from.height === to.height) return from
    if (hasNeverHeld(to, [this.#symbol])) return to
    const span = { sinceMs: from.timeMs, untilMs: to.timeMs }
    const difference = unexplainedBetween(from, to, this.#own)
    if (!difference) {
      this.blanks.push({ reason: 'no_history', ...span })
      return to
    }
    const { hasSends } = difference
    let unexplained = difference.changeIn(this.#symbol)
    if (unexplained === 0n && !hasSends) return to

    if (to.height - from.height === 1) {
      const direct = await this.#directTransfersIn(to)
      this.transfers.push(...direct)
      unexplained -= sum(direct.map(({ amount }) => amount))
    } else {
      if (this.#probesLeft-- <= 0) return from
      const middle = await this.#markAt(Math.floor((from.height + to.height) / 2))
      if (middle.wallet) {
        const reached = await this.search(from, middle)
        return reached === middle ? this.search(middle, to) : reached
      }
    }
    // What is left came from inside a contract's call, or in blocks whose state the node has discarded.
    if (hasSends || unexplained < 0n) this.blanks.push({ reason: 'sent_elsewhere', ...span })
    else if (unexplained > 0n) this.transfers.push(this.#transfer(to, unexplained, null, null))
    return to
  }

  async #directTransfersIn(block: Mark): Promise<IncomingTransfer[]> {
    const { transactions } = await read(this.#node, ask<FullBlock>('eth_getBlockByNumber', toHex(block.height), true))
    const paying = transactions.filter(
      ({ from, to, value }) =>
        isSameAddress(to ?? null, this.#owner) && !isSameAddress(from, this.#owner) && BigInt(value ?? 0) > 0n,
    )
    const receipts = await read(this.#node, together(paying.map(({ hash }) => readReceipt(hash))))
    return paying
      .filter((_, index) => Number(receipts[index]?.status) === 1)
      .map(({ hash, from, value }) => this.#transfer(block, BigInt(value ?? 0), hash, getAddress(from)))
  }

  #transfer({ height, timeMs }: Mark, amount: bigint, hash: string | null, from: string | null): IncomingTransfer {
    return { hash, from, symbol: this.#symbol, amount, height, atMs: timeMs }
  }
}
