import type { Build, Order } from '../chain.ts'
import { asBuilt, isDormant, isPending, latestAttempt } from '../transaction.ts'
import { type Holdings, isUntouched } from './holdings.ts'
import type { SuiEntry, SuiNotes } from './notes.ts'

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
  const { coins, lastEpoch } = earlier.notes
  if (!isPending(earlier) || epoch > lastEpoch || !isUntouched(holdings, earlier))
    return { blockedBy: earlier.intentId }

  const coinIds = new Set(coins.map(({ objectId }) => objectId))
  const taker = lane.find(
    (entry) =>
      !replaces.includes(entry.intentId) &&
      isPending(entry) &&
      !isDormant(entry) &&
      entry.notes.coins.some(({ objectId }) => coinIds.has(objectId)),
  )
  return taker ? { blockedBy: taker.intentId } : { transactions: [asBuilt(earlier)] }
}
