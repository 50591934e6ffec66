import type { BaseUnits } from '../intents/units.ts'

/** A catalogue asset that arrived in a transaction which the wallet did not make. */
export interface IncomingTransfer {
  /** Null, like `from`, where only a rise in the balance shows it. */
  readonly hash: string | null
  readonly from: string | null
  readonly symbol: string
  readonly amount: BaseUnits
  readonly height: number
  readonly atMs: number
}

/** A time in which the wallet's balance may have changed by something that cannot be listed. */
export interface Blank {
  /** `sent_elsewhere`: the wallet spent in a transaction that is not among the host's. */
  readonly reason: 'no_history' | 'sent_elsewhere'
  readonly sinceMs: number
  readonly untilMs: number
}

export interface OwnLanding {
  readonly hash: string
  readonly height: number
  /** What it did to the wallet's balances, by symbol, the fee included. */
  readonly changes: Readonly<Record<string, bigint>>
  /** The wallet sent it itself, and not through a sponsor. */
  readonly isSelfPaid: boolean
}

/** What the host knows of the wallet's own transactions. It is complete up to `upToHeight`. */
export interface OwnLandings {
  readonly landings: readonly OwnLanding[]
  readonly upToHeight: number
}

export interface IncomingQuery<Cursor = unknown> {
  readonly owner: string
  /** From the last reading; null the first time. */
  readonly cursor: Cursor | null
  /** Where to start when there is no cursor. A reading may start a little earlier. */
  readonly sinceMs: number
  ownAfter(height: number): OwnLandings
}

/** One bounded step through a wallet's history. */
export interface IncomingReading<Cursor = unknown> {
  /** All that arrived above `afterHeight` and up to `upToHeight`. Anything else recorded there was lost in a reorg. */
  readonly transfers: readonly IncomingTransfer[]
  readonly afterHeight: number
  readonly upToHeight: number
  /** Nothing at or below this can be reverted, or will be read again from the new cursor. */
  readonly finalHeight: number
  /** Set where the cursor trails the chain's finality. What was read up to here cannot be reverted either. */
  readonly irreversibleHeight?: number
  readonly blanks: readonly Blank[]
  /** The time that it got to, if it stopped short of the present. */
  readonly stoppedAtMs: number | null
  /** JSON and bigints only. */
  readonly cursor: Cursor
}

/** A transaction as Solana and Sui describe it: by how it changed each balance of a catalogue asset. */
export interface BalanceChanges extends Pick<IncomingTransfer, 'hash' | 'height' | 'atMs'> {
  readonly changes: readonly { readonly owner: string; readonly symbol: string; readonly amount: bigint }[]
}

/** Sorts transactions that the host did not make. One that took anything from the wallet is no payment to it. */
export function sortChanges(
  wallet: string,
  transactions: readonly BalanceChanges[],
): { transfers: IncomingTransfer[]; blanks: Blank[] } {
  const spends = ({ changes }: BalanceChanges): boolean =>
    changes.some(({ owner, amount }) => owner === wallet && amount < 0n)
  const credits = ({ changes, ...where }: BalanceChanges): IncomingTransfer[] => {
    const debits = changes.filter(({ amount }) => amount < 0n).sort((a, b) => Number(a.amount - b.amount))
    return changes
      .filter(({ owner, amount }) => owner === wallet && amount > 0n)
      .map(({ symbol, amount }) => ({
        ...where,
        symbol,
        amount,
        from: debits.find((debit) => debit.symbol === symbol)?.owner ?? null,
      }))
  }
  return {
    transfers: transactions.filter((transaction) => !spends(transaction)).flatMap(credits),
    blanks: transactions.filter(spends).map(({ atMs }) => ({ reason: 'sent_elsewhere', sinceMs: atMs, untilMs: atMs })),
  }
}

/** The height up to which about `count` of these reach, oldest first. A block is never split between two readings. */
export function heightReachedBy(count: number, heights: readonly number[]): number {
  return heights.length > count ? (heights.toSorted((a, b) => a - b)[count - 1] as number) : Infinity
}
