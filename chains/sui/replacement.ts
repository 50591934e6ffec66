import type { Build, Order } from '../chain.ts'
import { asBuilt, isDormant, isPending, latestAttempt } from '../transaction.ts'
import type { CoinVersion, SuiEntry, SuiNotes } from './chain-data.ts'
import { type Holdings, isUntouched } from './holdings.ts'

/**
 * Builds an order that replaces an earlier attempt. Null if it replaces none. A Sui transaction is never underpriced
 * within its epochs, so the replacement is the same bytes, which can land only once.
 */
export function buildReplacement(
  { replaces = [] }: Order,
  holdings: Holdings,
  epoch: number,
  lane: readonly SuiEntry[],
): Build<SuiNotes> | null {
  const [earlier] = latestAttempt(replaces, lane)
  if (!earlier) return null
  const { lastEpoch } = earlier.notes
  if (!isPending(earlier) || epoch > lastEpoch || !isUntouched(holdings, earlier))
    return { blockedBy: earlier.intentId }

  const taker = takerOf(
    earlier,
    lane.filter(({ intentId }) => !replaces.includes(intentId)),
  )
  return taker ? { blockedBy: taker.intentId } : { transactions: [asBuilt(earlier)] }
}

/** Another transaction that is under way with one of this one's coins, which it was given while this one was dormant. */
export function takerOf({ notes }: SuiEntry, others: readonly SuiEntry[]): SuiEntry | undefined {
  const isTaken = (coin: CoinVersion): boolean =>
    notes.coins.some(({ objectId, version }) => objectId === coin.objectId && version === coin.version)
  return others.find(
    (other) =>
      other.notes.digest !== notes.digest && isPending(other) && !isDormant(other) && other.notes.coins.some(isTaken),
  )
}
