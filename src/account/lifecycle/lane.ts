import type { Funds } from '../../../chains/chain.ts'
import { isDormant, isPayment, isPending, type Lane, type LaneEntry } from '../../../chains/transaction.ts'
import { movementOf } from '../../../intents/kinds/index.ts'
import { sendersShare } from '../../../intents/movement.ts'
import { type Asset, type Network, nativeAsset } from '../../../intents/network.ts'
import type { Terms } from '../../../intents/terms.ts'
import type { BaseUnits } from '../../../intents/units.ts'
import type { Reservation } from '../../../policies/reservations.ts'
import type { Context } from '../common/context.ts'
import {
  allTransactions,
  type IntentRecord,
  isReleased,
  isSentBySeller,
  laneIdOf,
  type ReleasedIntent,
  stageOf,
} from '../store/intent-record.ts'
import { haltOn } from './halts.ts'

/** The wallet and the network that a lane belongs to. */
export type LaneOwner = Pick<Terms, 'network' | 'from'>

/** A record never changes, and each step of a burst asks for the entries of every intent in its lane. */
const entriesByRecord = new WeakMap<ReleasedIntent, Lane>()

export function entriesOf(intent: ReleasedIntent): Lane {
  const known = entriesByRecord.get(intent)
  if (known) return known
  const { atMs, isStopped } = intent.release
  const { leaves } = movementOf(intent.terms)
  const owner = { intentId: intent.id, intentStatus: intent.status, releasedAtMs: atMs, leaves, isStopped }
  const entries = allTransactions(intent.release).map((transaction) => ({ ...transaction, ...owner }))
  entriesByRecord.set(intent, entries)
  return entries
}

/** A lane's released intents that are still live, oldest release first. */
export function liveInLane({ store }: Context, laneId: string): ReleasedIntent[] {
  return inReleaseOrder(store.intents.live().filter(({ terms }) => laneIdOf(terms) === laneId))
}

/**
 * A live view of a lane. It is opened before the chain is read, and keeps the intents that settle from then on, since
 * the read may not show their effect.
 */
export class LaneView {
  readonly #context: Context
  readonly #laneId: string
  readonly #settledHeight: number

  constructor(context: Context, laneId: string) {
    this.#context = context
    this.#laneId = laneId
    this.#settledHeight = context.store.intents.settledHeight(laneId)
  }

  intents(): ReleasedIntent[] {
    const settled = this.#context.store.intents.settledSince(this.#laneId, this.#settledHeight)
    return inReleaseOrder([...settled, ...liveInLane(this.#context, this.#laneId)])
  }

  /** The approved intents that have been granted a top-up, and are released once it has landed. */
  toppingUp(): IntentRecord[] {
    const live = this.#context.store.intents.live()
    return live.filter(({ status, topUp, terms }) => topUp && status === 'approved' && laneIdOf(terms) === this.#laneId)
  }

  entries(): Lane {
    return this.intents().flatMap(entriesOf)
  }
}

/** What released intents may still take of one asset, beyond what a read of the balance shows. */
export function reservationsOn(
  intents: readonly ReleasedIntent[],
  funds: Funds,
  network: Network,
  asset: Asset,
): Reservation<BaseUnits>[] {
  return intents.flatMap((intent) =>
    entriesOf(intent)
      .filter(
        (entry) =>
          entry.observation?.state !== 'dead' && entry.observation?.state !== 'untraceable' && !funds.reflects(entry),
      )
      .filter((entry) => !isDormant(entry))
      .map((entry) => reservationOn(network, asset, intent, entry)),
  )
}

/** The most that one of an intent's transactions can take of an asset. */
export function reservationOn(
  network: Network,
  asset: Asset,
  { id, terms }: { readonly id: string; readonly terms: Terms },
  {
    purpose,
    exclusionKey,
    maxFee,
    rentRepayment = 0n,
  }: Pick<LaneEntry, 'purpose' | 'exclusionKey' | 'maxFee' | 'rentRepayment'>,
): Reservation<BaseUnits> {
  const movement = movementOf(terms)
  const paysInAsset = isPayment({ purpose }) && asset.symbol === movement.leaves.symbol
  const fee = asset === nativeAsset(network) ? sendersShare(movement, maxFee) : 0n
  return { intentId: id, exclusionKey, amount: (paysInAsset ? movement.leaves.amount + rentRepayment : 0n) + fee }
}

function inReleaseOrder(intents: readonly IntentRecord[]): ReleasedIntent[] {
  return intents.filter(isReleased).sort((a, b) => a.release.atMs - b.release.atMs)
}

/** An intent's signed transactions that may be broadcast: voids always, a payment only while it is in flight and not halted. */
export function sendable(context: Context, intent: ReleasedIntent): LaneEntry[] {
  const mayPay = stageOf(intent) === 'in_flight' && !haltOn(context, intent.terms) && !isSentBySeller(intent)
  const signed = entriesOf(intent).filter(
    (entry) => entry.submission && isPending(entry) && (mayPay || entry.purpose === 'void'),
  )
  return signed.filter(
    (entry) =>
      entry.exclusionKey === null ||
      entry === signed.findLast(({ exclusionKey }) => exclusionKey === entry.exclusionKey),
  )
}
