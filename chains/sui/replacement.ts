import type { Build, Order } from '../chain.ts'
import { asBuilt, isDormant, isPending, latestAttempt } from '../transaction.ts'
import type { CoinVersion, SuiChainData, SuiEntry } from './chain-data.ts'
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
): Build<SuiChainData> | null {
  const [earlier] = latestAttempt(replaces, lane)
  if (!earlier) return null
  const { lastEpoch } = earlier.chainData
  if (!isPending(earlier) || epoch > lastEpoch || !isUntouched(holdings, earlier))
    return { blockedBy: earlier.intentId }

  const taker = takerOf(
    earlier,
    lane.filter(({ intentId }) => !replaces.includes(intentId)),
  )
  return taker ? { blockedBy: taker.intentId } : { transactions: [asBuilt(earlier)] }
}

/** Another transaction that is under way with one of this one's coins, which it was given while this one was dormant. */
export function takerOf({ chainData }: SuiEntry, others: readonly SuiEntry[]): SuiEntry | undefined {
  const isTaken = (coin: CoinVersion): boolean =>
    chainData.coins.some(({ objectId, version }) => objectId === coin.objectId && version === coin.version)
  return others.find(
    (other) =>
      other.chainData.digest !== chainData.digest &&
      isPending(other) &&
      !isDormant(other) &&
      other.chainData.coins.some(isTaken),
  )
}
