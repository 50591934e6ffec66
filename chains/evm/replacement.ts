import { Problem } from '../../intents/problem.ts'
import { MINUTE_MS } from '../../intents/time.ts'
import { CHAINS } from '../../words/en/chains.ts'
import type { Build, Order } from '../chain.ts'
import { asBuilt, latestAttempt } from '../transaction.ts'
import type { EvmChainData, EvmEntry, EvmLane } from './chain-data.ts'
import { deadlineMsOf } from './deadline.ts'
import { readUnsigned } from './envelope.ts'
import { type FeeBudget, meetsMarket } from './fees.ts'
import { entriesAt, holdsNonce, nextNonce } from './nonces.ts'
import { buildRelease, type PlannedCall, type Setting } from './release.ts'

/** Time enough to sign a swap and have it land. */
const MIN_TIME_TO_DEADLINE_MS = 5 * MINUTE_MS

export interface Steps {
  /** Every step that the payment could need, the paying one last. */
  readonly all: readonly PlannedCall[]
  /** The steps that it needs, given what else could land before it. */
  neededOn(lane: EvmLane): readonly PlannedCall[]
}

/** Builds an order that replaces an earlier attempt, on that attempt's nonces. Null if it replaces none. */
export function buildReplacement(
  setting: Setting,
  { replaces = [] }: Order,
  budget: FeeBudget,
  steps: Steps,
  lane: EvmLane,
): Build<EvmChainData> | null {
  const earlier = latestAttempt(replaces, lane)
  const paying = earlier.at(-1)
  if (!paying) return null
  const firstUnused = nextNonce(setting.wallet.count, lane)
  // Something has used its nonce, and only a final block can say what.
  if (paying.chainData.nonce < firstUnused) return { blockedBy: paying.intentId }

  const others = lane.filter(({ intentId }) => !replaces.includes(intentId))
  const takerOf = ({ chainData }: EvmEntry): EvmEntry | undefined => entriesAt(chainData.nonce, others).find(holdsNonce)
  const taker = takerOf(paying)
  if (taker) return { blockedBy: taker.intentId }

  const unused = earlier.filter(({ chainData }) => chainData.nonce >= firstUnused)
  const free = unused.filter((entry) => !takerOf(entry))
  const freeNonces = free.map(({ chainData }) => chainData.nonce)
  const before = others.filter(
    ({ chainData }) => chainData.nonce < paying.chainData.nonce && !freeNonces.includes(chainData.nonce),
  )
  if (steps.neededOn(before).length > free.length) {
    throw new Problem('would_fail', CHAINS.allowanceDisplaced)
  }
  if (free.length === unused.length && free.every((entry) => canStillLand(setting, entry))) {
    const countAtRelease = setting.wallet.count
    return {
      transactions: free.map((entry) => ({ ...asBuilt(entry), chainData: { ...entry.chainData, countAtRelease } })),
    }
  }
  // Every free nonce is filled, or the paying transaction would wait behind a gap.
  const filling = steps.all.slice(-free.length)
  return buildRelease(setting, budget, filling, lane, freeNonces.slice(-filling.length))
}

function canStillLand({ network, market }: Setting, entry: EvmEntry): boolean {
  const hasTime = deadlineMsOf(network, entry) - market.readAtMs >= MIN_TIME_TO_DEADLINE_MS
  return hasTime && meetsMarket(readUnsigned(entry.unsigned), market)
}
