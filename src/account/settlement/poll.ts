import type { Lane, LaneEntry } from '../../../chains/transaction.ts'
import { isTerminal } from '../../../chains/transaction.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import { type Context, isNetworkOn } from '../common/context.ts'
import type { LaneOwner } from '../lifecycle/lane.ts'
import { entriesOf, liveInLane } from '../lifecycle/lane.ts'
import { laneIdOf } from '../store/intent-record.ts'
import { broadcastLane } from './broadcast.ts'
import { watchForUnpause } from './hasten.ts'
import { pricesIfLate } from './late-landings.ts'
import { recordObservations } from './record.ts'

/** A payment that takes longer may be waiting for an earlier one that a reorg has taken back, so those are polled too. */
const HELD_UP_MS = 15 * SECOND_MS

/**
 * Sends what is due, then polls for the named intents and for whatever else the wallet is waiting on. If no node
 * answers, `report` is told why. A caller that waits gives none, since it polls several times a second.
 */
export async function pollLane(
  context: Context,
  wallet: LaneOwner,
  intentIds: readonly string[],
  report?: Context['report'],
): Promise<void> {
  if (!isNetworkOn(context, wallet.network)) return
  try {
    await sendAndObserve(context, wallet, intentIds, report)
  } finally {
    // Last, since any news from the chain books the next poll anew.
    watchForUnpause(context, wallet)
  }
}

async function sendAndObserve(
  context: Context,
  wallet: LaneOwner,
  intentIds: readonly string[],
  report?: Context['report'],
): Promise<void> {
  const { underWay } = context
  const chain = await context.chain(wallet.network)
  await broadcastLane(context, wallet)

  const intents = liveInLane(context, laneIdOf(wallet))
  const lane = intents
    .flatMap(entriesOf)
    .filter(({ observation }) => !isTerminal(observation) || observation?.state === 'untraceable')
  const isHeldUp = intents.some(
    ({ status, statusAtMs }) => status === 'submitted' && context.now() - statusAtMs > HELD_UP_MS,
  )
  // A payment that is still being sent, or that another poll is asking after, would only lengthen a burst's queue.
  const wanted = lane.filter((entry) =>
    entry.intentStatus === 'submitted'
      ? isHeldUp || !underWay.isAwaitingAnswer(entry, context.now())
      : intentIds.includes(entry.intentId) || (isHeldUp && entry.observation?.state === 'landed'),
  )
  const watched = withRivals(wanted, lane)
  if (watched.length === 0) return
  underWay.polledAtMs.set(laneIdOf(wallet), context.now())
  const answers = await underWay.awaitAnswer(watched, context.now(), chain.observe(wallet.from, watched, report))
  recordObservations(context, chain, wallet, answers, await pricesIfLate(context, answers))
}

/**
 * Adds whatever shares a nonce or coin with a wanted transaction. All of an intent's transactions are polled together,
 * because news of any one puts off its next poll, and the others would otherwise never be asked about.
 */
function withRivals(wanted: Lane, lane: Lane): Lane {
  const contested = new Set(wanted.flatMap(({ exclusionKey }) => exclusionKey ?? []))
  const isRival = ({ exclusionKey }: LaneEntry): boolean => exclusionKey !== null && contested.has(exclusionKey)
  const owners = new Set([...wanted, ...lane.filter(isRival)].map(({ intentId }) => intentId))
  const watched = lane.filter(({ intentId }) => owners.has(intentId))
  return watched.length === wanted.length ? watched : withRivals(watched, lane)
}
