import type { Chain } from '../../../chains/chain.ts'
import type { Lane, LaneEntry, Observation, TrackedTransaction } from '../../../chains/transaction.ts'
import { isOver, isPending } from '../../../chains/transaction.ts'
import type { Terms } from '../../../intents/terms.ts'
import { MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import { asHost, type Context, isNetworkOn } from '../common/context.ts'
import { mayHaveLanded } from '../lifecycle/attempts.ts'
import { entriesOf, LaneView, liveInLane } from '../lifecycle/lane.ts'
import { withNextPoll } from '../lifecycle/poll-schedule.ts'
import { isInFlight, isVoidable, laneIdOf, type ReleasedIntent, withRelease } from '../store/intent-record.ts'
import { attribute } from './attribution.ts'
import { conclude } from './conclude.ts'
import { freeQueued } from './queue.ts'

type Wallet = Pick<Terms, 'network' | 'from'>

const MIN_RESEND_PAUSE_MS = 2 * SECOND_MS

/** Sends a wallet's signed transactions that are due to be sent, and records any receipt that comes back. */
export async function broadcastLane(context: Context, wallet: Wallet): Promise<void> {
  const chain = await context.chain(wallet.network)
  const { sentAtMs } = context.activity
  const pauseMs = Math.max(MIN_RESEND_PAUSE_MS, 4 * chain.timing.pollMs)
  const outgoing = liveInLane(context, laneIdOf(wallet))
    .flatMap((intent) => sendable(context, intent))
    .filter(({ submission }) => submission && context.now() - (sentAtMs.get(submission) ?? -Infinity) >= pauseMs)
  if (outgoing.length === 0) return

  const submissions = outgoing.map(({ submission }) => submission as object)
  for (const submission of submissions) sentAtMs.set(submission, context.now())
  const results = await chain.broadcast(wallet.from, outgoing, new LaneView(context, laneIdOf(wallet)).entries())
  for (const [index, submission] of submissions.entries()) if (!results[index]?.accepted) sentAtMs.delete(submission)
  record(
    context,
    chain,
    wallet,
    outgoing,
    results.map(({ observation }) => observation),
  )
}

/** Sends what is due, then polls for the named intents and for whatever else the wallet is waiting on. */
export async function pollLane(context: Context, wallet: Wallet, intentIds: readonly string[]): Promise<void> {
  if (!isNetworkOn(context, wallet.network)) return
  const chain = await context.chain(wallet.network)
  await broadcastLane(context, wallet)

  const lane = liveInLane(context, laneIdOf(wallet))
    .flatMap(entriesOf)
    .filter(({ observation }) => !isOver(observation) || observation?.state === 'untraceable')
  const wanted = lane.filter(
    ({ intentId, intentStatus }) => intentStatus === 'submitted' || intentIds.includes(intentId),
  )
  const watched = withRivals(wanted, lane)
  if (watched.length === 0) return
  context.activity.polledAtMs.set(laneIdOf(wallet), context.now())
  record(context, chain, wallet, watched, await chain.observe(wallet.from, watched))
}

/**
 * Adds whatever shares a nonce or coin with a wanted transaction. An intent is always looked for whole, because any
 * news of it puts off its next poll, and the rest of it would otherwise never be asked about.
 */
function withRivals(wanted: Lane, lane: Lane): Lane {
  const contested = new Set(wanted.flatMap(({ exclusionKey }) => exclusionKey ?? []))
  const isRival = ({ exclusionKey }: LaneEntry): boolean => exclusionKey !== null && contested.has(exclusionKey)
  const owners = new Set([...wanted, ...lane.filter(isRival)].map(({ intentId }) => intentId))
  const watched = lane.filter(({ intentId }) => owners.has(intentId))
  return watched.length === wanted.length ? watched : withRivals(watched, lane)
}

/** Says which released intent waits for which in a lane, after anything in it has changed. */
export function updateBlockers(context: Context, chain: Chain, wallet: Wallet): void {
  const { intents } = context.store
  const released = liveInLane(context, laneIdOf(wallet))
  const lane = released.flatMap(entriesOf)
  for (const intent of released.filter(
    (each) => each.status === 'submitted' || each.status === 'abandoned' || isVoidable(each),
  )) {
    // Of an abandoned intent, only a signed void is trying to land.
    const blockers = lane
      .filter((entry) => entry.intentId === intent.id && isPending(entry))
      .filter((entry) => intent.status === 'submitted' || (entry.purpose === 'void' && entry.submission))
      .map((entry) => chain.blockerOf(entry, lane))
    const blockedBy = blockers.find((id) => id !== null && id !== intent.id) ?? null
    if (blockedBy !== intent.blockedBy) intents.save({ ...intent, blockedBy })
  }
}

/** Voids always go out; a payment only while the account is not frozen and the intent not stopped. */
function sendable({ store }: Context, intent: ReleasedIntent): LaneEntry[] {
  const mayPay = !store.profile.get().isFrozen && !intent.release.isStopped
  const signed = entriesOf(intent).filter(
    (entry) => entry.submission && isPending(entry) && (mayPay || entry.purpose === 'void'),
  )
  return signed.filter(
    (entry) =>
      entry.exclusionKey === null ||
      entry === signed.findLast(({ exclusionKey }) => exclusionKey === entry.exclusionKey),
  )
}

function record(
  context: Context,
  chain: Chain,
  wallet: Wallet,
  asked: Lane,
  answers: readonly (Observation | null)[],
): void {
  if (answers.every((observation) => observation === null)) return
  context.commit(() => {
    const intents = liveInLane(context, laneIdOf(wallet))
    const lane = intents.flatMap(entriesOf)
    const observations = attribute(lane, stillCurrent(lane, asked, answers), (hash) =>
      context.store.intents.ownerOfLanding(hash),
    )

    const hasLaneMoved = lane.some(
      (entry, index) => isPending(entry) && (observations[index]?.state ?? 'pending') !== 'pending',
    )

    // `observations` is in the lane's order: by intent, its transactions and then its voids.
    const updated = (transaction: TrackedTransaction): TrackedTransaction => {
      const observation = observations.shift() ?? null
      return isSameObservation(observation, transaction.observation) ? transaction : { ...transaction, observation }
    }
    const changed = intents.flatMap((intent) => {
      const { release } = intent
      const [transactions, voids] = [release.transactions.map(updated), release.voids.map(updated)]
      const before = [...release.transactions, ...release.voids]
      const isSame = [...transactions, ...voids].every((transaction, index) => transaction === before[index])
      return isSame ? [] : [withRelease(intent, { transactions, voids })]
    })
    // Landings go first, so that an attempt which lost to another of the same payment finds that out.
    changed.sort((a, b) => Number(mayHaveLanded(b)) - Number(mayHaveLanded(a)))
    for (const intent of changed) conclude(asHost(context), intent)

    if (hasLaneMoved) hastenQueued(context, wallet)
    const leftCount =
      intents.filter(isInFlight).length - liveInLane(context, laneIdOf(wallet)).filter(isInFlight).length
    if (leftCount > 0) freeQueued(context, laneIdOf(wallet), leftCount)
    updateBlockers(context, chain, wallet)
  })
}

/** What was signed and stuck in line may go now, so a long back-off starts again. */
function hastenQueued(context: Context, wallet: Wallet): void {
  const nowMs = context.now()
  for (const intent of liveInLane(context, laneIdOf(wallet))) {
    if ((intent.release.pollAtMs ?? nowMs) <= nowMs + MINUTE_MS || sendable(context, intent).length === 0) continue
    context.store.intents.save(withNextPoll(withRelease(intent, { activeAtMs: nowMs }), nowMs))
  }
}

/** An answer counts only if nothing newer has been learned of that transaction while it was on its way. */
function stillCurrent(lane: Lane, asked: Lane, answers: readonly (Observation | null)[]): Map<LaneEntry, Observation> {
  const byIntent = Map.groupBy(lane, ({ intentId }) => intentId)
  const current = new Map<LaneEntry, Observation>()
  for (const [index, was] of asked.entries()) {
    const observation = answers[index]
    const entry = byIntent.get(was.intentId)?.find(({ unsigned }) => unsigned === was.unsigned)
    if (!entry || !observation) continue
    const isNews = isPending(entry) && observation.state !== 'pending'
    if (isNews || isSameObservation(entry.observation, was.observation)) current.set(entry, observation)
  }
  return current
}

function isSameObservation(a: Observation | null, b: Observation | null): boolean {
  if (a === null || b === null) return a === b
  return Object.keys({ ...a, ...b }).every((field) => a[field as keyof Observation] === b[field as keyof Observation])
}
