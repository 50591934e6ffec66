import { isPending, isUnderpriced } from '../transaction.ts'
import type { EvmEntry, EvmLane } from './chain-data.ts'

/** The lowest nonce that is not used up, by a node's count or by anything seen before, in case that node lags. */
export function nextNonce(count: number, lane: EvmLane): number {
  const used = lane.filter((entry) => !isPending(entry))
  return Math.max(count, ...used.map(({ chainData }) => chainData.nonce + 1))
}

/**
 * The next nonce, worked out from the lane alone. A nonce with no transaction in the lane is skipped: the wallet may
 * have used it outside Proviso, and no poll would ever say so. `counted` are the entries whose count is believed.
 */
export function lastKnownNextNonce(lane: EvmLane, counted: EvmLane = lane): number {
  const first = nextNonce(Math.max(0, ...counted.map(({ chainData }) => chainData.countAtRelease)), lane)
  const waiting = lane.map(({ chainData }) => chainData.nonce).filter((nonce) => nonce >= first)
  return waiting.length > 0 ? Math.min(...waiting) : first
}

/**
 * Whether a transaction keeps its nonce from others. An abandoned intent's does not, nor an unsigned or underpriced
 * void.
 */
export function holdsNonce(entry: EvmEntry): boolean {
  const { purpose, submission, intentStatus } = entry
  return purpose === 'void'
    ? submission !== null && !isUnderpriced(entry)
    : intentStatus === 'awaiting_signature' || intentStatus === 'submitted'
}

export function entriesAt(nonce: number, lane: EvmLane): EvmEntry[] {
  return lane.filter(({ chainData }) => chainData.nonce === nonce)
}

/** The lowest nonces that nothing holds, one for each transaction of a release. */
export function assignNonces(count: number, lane: EvmLane, length: number): number[] {
  const first = nextNonce(count, lane)
  const holders = lane.filter((entry) => holdsNonce(entry) && entry.chainData.nonce >= first)
  const held = new Set(holders.map(({ chainData }) => chainData.nonce))
  const nonces: number[] = []
  for (let nonce = first; ; nonce++) {
    if (held.has(nonce)) continue
    nonces.push(nonce)
    if (nonces.length < length) continue
    if (length === 1 || !interleavesWithSwap(nonces, holders)) return nonces
    nonces.shift()
  }
}

/** Two swaps whose transactions interleave would overwrite and use up each other's allowance. */
function interleavesWithSwap(nonces: readonly number[], holders: EvmLane): boolean {
  const swapSteps = holders.filter(({ purpose }) => purpose === 'allowance' || purpose === 'swap')
  return [...Map.groupBy(swapSteps, ({ intentId }) => intentId).values()].some((steps) => {
    const theirs = steps.map(({ chainData }) => chainData.nonce)
    return Math.min(...theirs) < Math.max(...nonces) && Math.min(...nonces) < Math.max(...theirs)
  })
}

/**
 * The intent's nonces that nothing else has taken, and the idle gaps below them. Another's signed void ends this intent
 * too, but only once the gaps below it are filled, so those count as well.
 */
export function noncesToVoid(intentId: string, count: number, lane: EvmLane): { own: number[]; gaps: number[] } {
  const first = nextNonce(count, lane)
  const holders = lane.filter((entry) => entry.intentId !== intentId && holdsNonce(entry))
  const held = new Set(holders.map(({ chainData }) => chainData.nonce))
  const voided = new Set(holders.flatMap(({ purpose, chainData }) => (purpose === 'void' ? chainData.nonce : [])))
  const unused = lane
    .filter((entry) => entry.intentId === intentId && entry.purpose !== 'void' && entry.chainData.nonce >= first)
    .map(({ chainData }) => chainData.nonce)
  const own = unused.filter((nonce) => !held.has(nonce))
  const highest = Math.max(-1, ...own, ...unused.filter((nonce) => voided.has(nonce)))
  const gaps = range(first, highest).filter((nonce) => !held.has(nonce) && !own.includes(nonce))
  return { own, gaps }
}

/** For each entry that waits: the owner of the lowest gap below it or, with no gap, of the lowest nonce that has yet to land. */
export function blockersIn(lane: EvmLane): Map<EvmEntry, string> {
  // A reorg can lower the wallet's count, and one that was read before it would hide the gap.
  const latestAtMs = Math.max(...lane.map(({ releasedAtMs }) => releasedAtMs))
  const latest = lane.filter(({ releasedAtMs }) => releasedAtMs === latestAtMs)
  const first = lastKnownNextNonce(lane, latest)
  const owners = [...Map.groupBy(lane, ({ chainData }) => chainData.nonce)]
    .filter(([nonce]) => nonce >= first)
    .sort(([a], [b]) => a - b)
    .flatMap(([, rivals]) => rivals.findLast(isOnItsWay) ?? rivals.findLast(holdsNonce) ?? rivals.slice(-1))
  const gaps = owners.filter((owner) => !isOnItsWay(owner))
  const blockers = new Map<EvmEntry, string>()
  for (const entry of lane) {
    const blocker = [gaps, owners]
      .map((candidates) => candidates.find(({ intentId }) => intentId !== entry.intentId))
      .find((lowest) => lowest && lowest.chainData.nonce < entry.chainData.nonce)
    if (blocker) blockers.set(entry, blocker.intentId)
  }
  return blockers
}

function isOnItsWay(entry: EvmEntry): boolean {
  return entry.submission !== null && holdsNonce(entry)
}

function range(first: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - first) }, (_, offset) => first + offset)
}
