import type { Tags } from '../intents/destination.ts'
import type { LockedFunds } from '../intents/locked-funds.ts'
import type { FeePayer } from '../intents/movement.ts'
import type { Asset, Network } from '../intents/network.ts'
import type { Refusal } from '../intents/problem.ts'
import type { X402 } from '../intents/request.ts'
import type { Terms } from '../intents/terms.ts'
import type { BaseUnits } from '../intents/units.ts'
import type { Prices } from '../intents/usd.ts'
import type { Codec } from './codec.ts'
import type { IncomingQuery, IncomingReading } from './incoming.ts'
import type { NodeEndpoint } from './nodes/pool.ts'
import type { Sponsor, SponsorTrouble } from './sponsor/sponsor.ts'
import type { BuiltTransaction, Lane, LaneEntry, Observation } from './transaction.ts'

interface OrderBasics {
  readonly from: string
  /** Base units to send or sell. For a `buy` goal it is only a first guess. */
  readonly amount: BaseUnits
  /** "Everything" in the native coin: `amount` is the total, and the fee comes out of it. */
  readonly feeComesOutOfAmount: boolean
  /** Set once terms exist: the bytes must cost no more. Null asks the chain for a figure with room for fees to rise. */
  readonly maxFee: BaseUnits | null
  /**
   * Who may pay the fee, the preferred first; by default, the sender alone. Terms allow only one. With `topUp`, the
   * order is sized and simulated as if the wallet had the gas, and the rules find out how much it lacks.
   */
  readonly feePayers?: readonly FeePayer[]
  /** Solana only: the sponsor's address. It pays the fee, or lends the gas for a simulation. */
  readonly feePayerAddress?: string | null
  /** The market's prices, which are read beside the chain. They value rent that is repaid in a token. */
  readonly prices?: Promise<Prices>
  /**
   * The ids of earlier attempts at this payment that could still land. `build` then reuses their bytes if those are
   * still good, or builds bytes that cannot land together with them, or names the intent to wait for.
   */
  readonly replaces?: readonly string[]
  /**
   * Sui only: the payments that wait for the wallet's coins. Set if the order may be released to a caller
   * that can sign a deposit for them.
   */
  readonly queue?: readonly QueuedPayment[]
}

export interface TransferOrder extends OrderBasics, Tags {
  readonly kind: 'transfer'
  readonly asset: Asset
  readonly to: string
  /** `amount` is all that the wallet has, so any rent repayment comes out of it. */
  readonly isEverything?: boolean
  /** Set if the seller's facilitator stands in the sponsor's place. */
  readonly x402?: X402
  /** Set once terms exist that allow one. */
  readonly maxRentRepayment?: BaseUnits
}

export interface QueuedPayment {
  readonly asset: Asset
  readonly amount: BaseUnits
}

interface Tolerance {
  readonly slippageBps: number
  /** The caller's own least return. Slippage is not allowed to go below it, as long as the quote reaches it. */
  readonly floor?: BaseUnits
}

export type SwapGoal =
  | ({ readonly type: 'sell' } & Tolerance)
  | ({ readonly type: 'buy'; readonly minReceived: BaseUnits } & Tolerance)
  /** Terms exist: neither the amount nor the minimum may change. */
  | { readonly type: 'terms'; readonly minReceived: BaseUnits }

export interface SwapOrder extends OrderBasics {
  readonly kind: 'swap'
  readonly sell: Asset
  readonly buy: Asset
  readonly goal: SwapGoal
}

export type Order = TransferOrder | SwapOrder

/** A wallet's balances, as one read saw them. */
export interface Funds<ChainData = unknown> {
  /** What can be spent, in base units by symbol. */
  readonly balances: Readonly<Record<string, BaseUnits>>
  /** What the wallet owns beyond that, by symbol. */
  readonly locked?: Readonly<Record<string, readonly LockedFunds[]>>
  /** The native balance must end at zero or at least this (Solana's rent minimum; 0 elsewhere). */
  readonly nativeFloor: BaseUnits
  /** The part of the native balance that cannot pay this order's fee. */
  readonly unusableForGas?: BaseUnits
  /** True only if the read proves that this transaction can take nothing more from these balances. */
  reflects(entry: LaneEntry<ChainData>): boolean
}

interface SwapFigures {
  readonly minReceived: BaseUnits
  readonly expectedReceived: BaseUnits
  /** What the amount would fetch at the pool's own price, before impact. Needed on testnets only. */
  readonly receivedAtPoolPrice: BaseUnits | null
}

export type Build<ChainData = unknown> =
  | { readonly transactions: readonly BuiltTransaction<ChainData>[] }
  /** The order needs a nonce or coin that the named intent holds. */
  | { readonly blockedBy: string }
  /** The lane has changed since the chain was read, so the order must be prepared again. */
  | { readonly stale: true }

/** An order that has been read, simulated and drafted. */
export interface Prepared<ChainData = unknown> {
  readonly amount: BaseUnits
  /** For all of its transactions, rent included. It exceeds the order's only if nothing cheaper could land. */
  readonly maxFee: BaseUnits
  readonly expectedFee: BaseUnits
  /** Set if the sponsor opens the recipient's account: what it is paid back, in the asset that is sent. */
  readonly maxRentRepayment?: BaseUnits
  /** Absent when the wallet pays, with or without a top-up. */
  readonly feePayer?: 'network' | 'sponsor'
  /**
   * The same order in the family's form that charges the wallet no fee, if the order allows both. The account picks
   * one inside its commit, where it knows how much gas the wallet's other payments have taken.
   */
  readonly withoutGas?: Prepared<ChainData>
  readonly swap: SwapFigures | null
  /** Covers the native coin and the asset that leaves. */
  readonly funds: Funds<ChainData>
  /**
   * Why the transaction would not land, if so. The figures above are still given, so the rules can explain a lack of
   * funds.
   */
  readonly failure: Refusal | null
  readonly warnings: readonly { readonly code: string; readonly detail: string }[]
  /**
   * Synchronous, as it runs inside the release's transaction, on the lane as it is then. May throw a `Problem`.
   * `paymentDigest` is the digest of the payment's first attempt.
   */
  build(lane: Lane<ChainData>, paymentDigest: string): Build<ChainData>
  /**
   * Why the bytes already released for this payment would not land, although new ones could. It is for a family
   * whose bytes name where in the wallet the money comes from.
   */
  failureOfReleased?(lane: Lane<ChainData>): Refusal | null
}

export interface Broadcast {
  /** A node has the transaction ("already known" included). If false, it is sent again later. */
  readonly accepted: boolean
  /** Set if the node returned the receipt with the broadcast. */
  readonly observation: Observation | null
  /** Set if it was the sponsor that did not take it. */
  readonly sponsorTrouble?: SponsorTrouble
}

/** What is newly known of each transaction. One of which nothing was proved is left out. */
export type Observations<ChainData = unknown> = ReadonlyMap<LaneEntry<ChainData>, Observation>

/** What can move an address's money. */
export type Controller = 'key' | 'contract'

export interface ChainTiming {
  /** How long a wallet has to sign. */
  readonly signingWindowMs: number
  /** How often to poll while a caller is waiting. */
  readonly pollMs: number
  /** How long a landing usually takes to become final. */
  readonly finalityMs: number
}

/**
 * The part of a network's code that talks to nodes. Accounts in one isolate share its cached values, but never
 * promises. With no node in reach, `funds`, `checkRecipient` and the `prepare` calls throw `chain_unavailable`.
 */
export interface Chain<ChainData = unknown> {
  readonly network: Network
  readonly codec: Codec
  readonly timing: ChainTiming
  /** Whether a dead release may be built again under the same approval. */
  readonly canReleaseAgain: boolean
  /** Pairs of symbols that can trade, either way round. */
  tradablePairs(): Promise<readonly (readonly [string, string])[]>
  funds(owner: string, assets: readonly Asset[], lane: Lane<ChainData>): Promise<Funds<ChainData>>
  /** Whether the address holds any asset of the catalogue. Only for families in which `funds` takes several requests. */
  holdsAnything?(owner: string): Promise<boolean>
  /**
   * As `funds` of every asset, with a token locked if its issuer has blocked this holder or paused it. Only for families
   * whose `funds` cannot tell.
   */
  balances?(owner: string, lane: Lane<ChainData>): Promise<Funds<ChainData>>
  /** Throws `invalid_address` if the chain shows a token's contract, mint or account, a program or an object there. */
  checkRecipient(address: string): Promise<void>
  /**
   * Whether a key or a contract controls the address; null if the chain shows neither. Only for families in which one
   * address can be a wallet on one network and ownerless on another.
   */
  controllerOf?(address: string): Promise<Controller | null>
  /** Throws a `Problem` only where no terms can be formed, as for `no_pool`. */
  prepare(order: Order, lane: Lane<ChainData>): Promise<Prepared<ChainData>>
  /**
   * Reads what is needed to build voids, and returns a synchronous function that builds an intent's new voids. It
   * builds none if the family has no voids, another live intent has taken the nonce or coin, or the unsigned voids are
   * still good.
   */
  prepareVoids(
    intentId: string,
    terms: Terms,
    lane: Lane<ChainData>,
  ): Promise<(lane: Lane<ChainData>) => BuiltTransaction<ChainData>[]>
  /** Sends what can be sent of these submitted entries, through the sponsor if it pays. Never throws. */
  broadcast(
    from: string,
    outgoing: Lane<ChainData>,
    lane: Lane<ChainData>,
    sponsor: Sponsor | null,
  ): Promise<ReadonlyMap<LaneEntry<ChainData>, Broadcast>>
  /**
   * Polls for each entry, submitted or not, in shared round trips. An error or an empty answer is not proof. Never
   * throws: if no node answers, `report` is told why.
   */
  observe(from: string, watched: Lane<ChainData>, report?: (error: unknown) => void): Promise<Observations<ChainData>>
  /** Takes one bounded step through what the wallet has received. With no node to ask, it throws `chain_unavailable`. */
  readIncoming(query: IncomingQuery): Promise<IncomingReading>
  /** Whether, once it has succeeded, the payments that waited for the wallet's coins can all go at once. Pure. */
  endsQueue?(transaction: BuiltTransaction<ChainData>): boolean
  /** For each entry that waits: the other intent whose transaction must land or be voided before it can land. Pure. */
  blockersIn(lane: Lane<ChainData>): ReadonlyMap<LaneEntry<ChainData>, string>
}

export interface SharedChain<ChainData = unknown> extends Chain<ChainData> {
  /**
   * A copy of this chain with RPC batchers for one account alone. On Workers, one object cannot await another's
   * request.
   */
  forAccount(): Chain<ChainData>
}

export interface ChainSettings<N extends Network = Network> {
  readonly network: N
  readonly nodes: readonly NodeEndpoint[]
  readonly jupiter: { readonly url: string; readonly apiKey: string | undefined }
  readonly now: () => number
}

/** What it takes to reach a network's nodes. */
export type NodeSettings<N extends Network = Network> = Pick<ChainSettings<N>, 'network' | 'nodes' | 'now'>
