import type { FailureReason } from '../intents/failure.ts'
import type { Status } from '../intents/lifecycle.ts'
import type { Movement } from '../intents/movement.ts'
import type { BaseUnits } from '../intents/units.ts'

/** An EIP-1559 transaction in the shape that Privy's providers take. Quantities are `0x` strings. */
interface EvmTransactionFields {
  readonly from: string
  readonly to: string
  readonly data: string
  readonly value: string
  readonly nonce: string
  readonly gasLimit: string
  readonly maxFeePerGas: string
  readonly maxPriorityFeePerGas: string
  readonly chainId: number
  readonly type: 2
}

/** A transaction as a chain builds it. `ChainData` is whatever that family needs to follow it; JSON and bigints only. */
export interface BuiltTransaction<ChainData = unknown> {
  /** In a release, the last transaction is the one that pays. */
  readonly purpose: 'allowance' | 'transfer' | 'swap' | 'void'
  readonly unsigned: string
  readonly request?: EvmTransactionFields
  /** Of a wallet's transactions with the same key (an EVM nonce, a Sui coin version), at most one can land. */
  readonly exclusionKey: string | null
  /** The most that it can cost, rent included, in base units of the native coin. */
  readonly maxFee: BaseUnits
  /** What it also sends a sponsor if it succeeds, in the asset that it pays, for opening the recipient's account. */
  readonly rentRepayment?: BaseUnits
  readonly chainData: ChainData
}

export interface Landing {
  readonly state: 'landed'
  readonly height: number
  /** Null where the chain has no reorgs. */
  readonly blockHash: string | null
  /** Required once `final`. */
  readonly blockTimeMs: number | null
  readonly final: boolean
  readonly hash: string
  /** Where in the receipt, for a payment that can share its transaction with others. */
  readonly logIndex?: number
  readonly succeeded: boolean
  /** Why it did not succeed, once that has been read. */
  readonly failureReason?: FailureReason
  /** What it really cost, rent included, and never below zero. */
  readonly fee: BaseUnits
  /** Sui only: by how much the storage rebate exceeded the fee, if it did. */
  readonly refund?: BaseUnits
  /** What a successful swap took, where a venue can leave part of the amount unsold. */
  readonly sold?: BaseUnits
  /** What a successful swap returned; null otherwise. */
  readonly received: BaseUnits | null
}

/** Not in the chain as of `height`, and could still land. After a landing, this is proof of a reorg. */
export interface Pending {
  readonly state: 'pending'
  readonly height: number
  /** It is signed, and bids less than the network now asks. */
  readonly isUnderpriced?: true
  /** A final block is past this swap's deadline. If it lands it reverts, so it can cost only its fee. */
  readonly isPastDeadline?: true
  /** Its validity has run out by the clock. It is dead only once a final block says so. */
  readonly hasLapsed?: true
  /** It is overdue, and waits for this lower nonce to be used, which is written as an exclusion key. */
  readonly awaitedKey?: string
}

/** What the chain has proved about a transaction. Heights are block numbers, slots or checkpoints. */
export type Observation =
  | Pending
  | Landing
  /** Something else has its nonce, but that is not final yet. With `isUpperBound`, it took it at or below `height`. */
  | { readonly state: 'displaced'; readonly height: number; readonly isUpperBound?: true }
  /** Final chain state shows that it did not land and never can. */
  | { readonly state: 'dead'; readonly height: number }
  /** It can no longer land, but no node has the history to say whether it did. */
  | { readonly state: 'untraceable'; readonly height: number }

export interface Submission {
  readonly signed: string
  readonly hash: string
}

/** A released transaction and all that is known of it. */
export interface TrackedTransaction<ChainData = unknown> extends BuiltTransaction<ChainData> {
  readonly submission: Submission | null
  /** Signatures that `submission` replaced, newest first. A node may reject the newest and still take one of these. */
  readonly earlierSubmissions?: readonly Submission[]
  /** Null until the first observation. */
  readonly observation: Observation | null
}

/** A tracked transaction with the intent that owns it. */
export interface LaneEntry<ChainData = unknown> extends TrackedTransaction<ChainData> {
  readonly intentId: string
  readonly intentStatus: Status
  readonly releasedAtMs: number
  /** What its intent sends or sells. */
  readonly leaves: Movement['leaves']
  /** Its intent was cancelled, so the host takes no signature for it. */
  readonly isStopped?: boolean
}

/**
 * One wallet's transactions on one network, oldest release first: every one that is not settled, voids included, and
 * the latest settled ones, which guard against a node that lags behind them.
 */
export type Lane<ChainData = unknown> = readonly LaneEntry<ChainData>[]

/**
 * Where a transaction stands.
 *
 * | State | Meaning | Can change |
 * |---|---|---|
 * | `pending` | Nothing is known to stand in the way of its landing | yes |
 * | `displaced` | Another transaction has its nonce or coin, in a block that is not final | by a reorg |
 * | `landed` | It is in a block that is not final | by a reorg |
 * | `untraceable` | It cannot land any more, and no node can say whether it did | if a node with more history turns up |
 * | `finalized`, `dead` | It is in a final block, or provably never will be | no |
 */
export type TransactionState = Observation['state'] | 'finalized'

export function stateOf(observation: Observation | null): TransactionState {
  if (observation === null) return 'pending'
  return observation.state === 'landed' && observation.final ? 'finalized' : observation.state
}

/** Whether the transaction can no longer be included in, or dropped from, a block. */
export function isTerminal(observation: Observation | null): boolean {
  return ['finalized', 'dead', 'untraceable'].includes(stateOf(observation))
}

/** Whether nothing more can ever be learned of the transaction. */
export function isProved(observation: Observation | null): boolean {
  return ['finalized', 'dead'].includes(stateOf(observation))
}

/** Whether it is the transaction that moves what its intent pays. */
export function isPayment({ purpose }: Pick<BuiltTransaction, 'purpose'>): boolean {
  return purpose !== 'allowance' && purpose !== 'void'
}

export function isPending({ observation }: TrackedTransaction): boolean {
  return stateOf(observation) === 'pending'
}

export function isUnderpriced({ observation }: TrackedTransaction): boolean {
  return observation?.state === 'pending' && observation.isUnderpriced === true
}

export function hasLapsed({ observation }: TrackedTransaction): boolean {
  return observation?.state === 'pending' && observation.hasLapsed === true
}

/** Names one landing. A relayer can put several payments into one transaction. */
export function landingIdOf({ hash, logIndex }: Landing): string {
  return logIndex === undefined ? hash : `${hash}/${logIndex}`
}

export function isPastDeadline({ observation }: TrackedTransaction): boolean {
  return observation?.state === 'pending' && observation.isPastDeadline === true
}

/**
 * True if the transaction could land but nobody is known to be sending it: it was abandoned unsigned, or written off.
 * Later payments may use its balance and its coins, since every rule runs again on a late signature.
 */
export function isDormant(entry: LaneEntry): boolean {
  const { intentStatus, submission } = entry
  return isPending(entry) && (intentStatus === 'unresolved' || (intentStatus === 'abandoned' && submission === null))
}

/**
 * Whether a payment that conflicts with this transaction may go ahead. A dormant one loses its nonce or coin to it. One
 * that has neither would land beside it, so it gives way only once the host would refuse its signature.
 */
export function givesWay(entry: LaneEntry): boolean {
  const { exclusionKey, isStopped, intentStatus } = entry
  return isDormant(entry) && (exclusionKey !== null || isStopped === true || intentStatus === 'unresolved')
}

/** Newest first. */
export function submissionsOf({ submission, earlierSubmissions = [] }: TrackedTransaction): Submission[] {
  return submission ? [submission, ...earlierSubmissions] : []
}

/** The payment's own transactions, without voids, of the last of these intents that is in the lane. */
export function latestAttempt<ChainData>(intentIds: readonly string[], lane: Lane<ChainData>): Lane<ChainData> {
  const entries = lane.filter(({ intentId, purpose }) => intentIds.includes(intentId) && purpose !== 'void')
  return entries.filter(({ intentId }) => intentId === entries.at(-1)?.intentId)
}

/** A transaction as it was built, to be released a second time. */
export function asBuilt<ChainData>(transaction: BuiltTransaction<ChainData>): BuiltTransaction<ChainData> {
  const { purpose, unsigned, request, exclusionKey, maxFee, rentRepayment, chainData } = transaction
  return {
    purpose,
    unsigned,
    ...(request && { request }),
    exclusionKey,
    maxFee,
    ...(rentRepayment ? { rentRepayment } : {}),
    chainData,
  }
}

/** Maps each entry to its answer, and leaves out those that have none. */
export function answersFor<Entry, Answer>(
  entries: readonly Entry[],
  answerOf: (entry: Entry) => Answer | null | undefined,
): Map<Entry, Answer> {
  const answers = new Map<Entry, Answer>()
  for (const entry of entries) {
    const answer = answerOf(entry)
    if (answer) answers.set(entry, answer)
  }
  return answers
}
