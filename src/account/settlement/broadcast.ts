import type { Chain } from '../../../chains/chain.ts'
import type { SponsorTrouble } from '../../../chains/sponsor/sponsor.ts'
import { answersFor, isPending, type Lane } from '../../../chains/transaction.ts'
import { movementOf } from '../../../intents/kinds/index.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import type { Context } from '../common/context.ts'
import { meetControls } from '../lifecycle/halts.ts'
import { entriesOf, type LaneOwner, LaneView, liveInLane, sendable } from '../lifecycle/lane.ts'
import { isReleased, laneIdOf, type ReleasedIntent, withRelease } from '../store/intent-record.ts'
import { pricesIfLate } from './late-landings.ts'
import { recordObservations } from './record.ts'

const MIN_RESEND_PAUSE_MS = 2 * SECOND_MS

/**
 * Sends a wallet's signed transactions that are due to be sent, and records any receipt that comes back. A sponsor may
 * take many seconds to answer, so each of its payments is sent apart, and only that of `submittedId` is waited for.
 */
export async function broadcastLane(context: Context, wallet: LaneOwner, submittedId?: string): Promise<void> {
  const chain = await context.chain(wallet.network)
  await meetControls(context)
  const { sentAtMs, withSponsor } = context.underWay
  const pauseMs = Math.max(MIN_RESEND_PAUSE_MS, 4 * chain.timing.pollMs)
  const dueOf = (intent: ReleasedIntent): Lane =>
    sendable(context, intent).filter(
      ({ submission }) => submission && context.now() - (sentAtMs.get(submission) ?? -Infinity) >= pauseMs,
    )
  // Most of a busy lane has landed, and only awaits finality.
  const intents = liveInLane(context, laneIdOf(wallet)).filter((intent) => entriesOf(intent).some(isPending))
  const selfPaid = intents.filter((intent) => !isSponsored(intent)).flatMap(dueOf)
  const awaited = [context.underWay.awaitAnswer(selfPaid, context.now(), send(context, chain, wallet, selfPaid))]

  for (const intent of intents.filter(isSponsored)) {
    const { id } = intent
    const due = dueOf(intent)
    // A facilitator that is asked again before it has answered would spend gas twice.
    if (due.length === 0 || withSponsor.has(id)) continue
    withSponsor.add(id)
    const sending = send(context, chain, wallet, due).finally(() => withSponsor.delete(id))
    if (id === submittedId) awaited.push(sending)
    else sending.catch((error: unknown) => context.report(error, { intent: id }))
  }
  await Promise.all(awaited)
}

function isSponsored({ terms }: ReleasedIntent): boolean {
  return movementOf(terms).fee.payer === 'sponsor'
}

async function send(context: Context, chain: Chain, wallet: LaneOwner, outgoing: Lane): Promise<void> {
  if (outgoing.length === 0) return
  const { sentAtMs } = context.underWay
  for (const { submission } of outgoing) sentAtMs.set(submission as object, context.now())
  const lane = new LaneView(context, laneIdOf(wallet)).entries()
  const results = await chain.broadcast(wallet.from, outgoing, lane, context.sponsor(chain.network))
  for (const entry of outgoing) {
    // A node is tried again at the next poll, but a sponsor in trouble is given the usual pause.
    const { accepted, sponsorTrouble } = results.get(entry) ?? {}
    if (!accepted && !sponsorTrouble) sentAtMs.delete(entry.submission as object)
  }
  const receipts = answersFor(outgoing, (entry) => results.get(entry)?.observation)
  recordObservations(context, chain, wallet, receipts, await pricesIfLate(context, receipts))
  for (const [{ intentId }, { sponsorTrouble }] of results) noteSponsorTrouble(context, intentId, sponsorTrouble)
}

function noteSponsorTrouble(context: Context, id: string, sponsorTrouble: SponsorTrouble | undefined): void {
  const intent = context.store.intents.getLive(id)
  if (!intent || !isReleased(intent) || intent.release.sponsorTrouble === sponsorTrouble) return
  context.commit(() => context.store.intents.save(withRelease(intent, { sponsorTrouble })))
}
