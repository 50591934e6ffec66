import type { EvmNetwork } from '../../intents/network.ts'
import type { NodePool } from '../nodes/pool.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import { answersFor, type Lane, type LaneEntry, type Observation } from '../transaction.ts'
import { authorizationObservation, traceAuthorization } from './authorization/trace.ts'
import {
  type AuthorizationEntry,
  authorizationsIn,
  type EvmLaneData,
  type EvmObservations,
  isTransactionEntry,
  transactionsIn,
} from './chain-data.ts'
import { NonceTrace, readChainTip } from './nonce-trace.ts'
import { type NonceUse, observationOf, weigh } from './observation.ts'
import { SharedReads } from './shared-reads.ts'

interface NodePoll {
  readonly node: RpcBatcher
  readonly head: number
  readonly count: number
  /** By exclusion key, which is a transaction's or an authorization's nonce. */
  readonly uses: ReadonlyMap<string | null, NonceUse | null>
}

/** Nodes a few blocks apart are normal. */
const LAG_BLOCKS = 10
/** A transaction unseen for this many blocks may only be missing from a node that lags. */
const OVERDUE_BLOCKS = 5

/**
 * Polls the preferred node. Every node is asked if that one proves nothing, has pruned the history, or still shows
 * nothing of a transaction that is overdue.
 */
export async function observe(
  network: EvmNetwork,
  pool: NodePool<RpcBatcher>,
  from: string,
  watched: Lane<EvmLaneData>,
  nowMs: number,
  report?: (error: unknown) => void,
): Promise<EvmObservations> {
  const first = await pool
    .read((node) => pollNode(network, node, from, watched))
    .catch((error: unknown) => report?.(error))
  if (!first) return new Map()

  const concluded = (entry: LaneEntry<EvmLaneData>, use: NonceUse | null): Observation | null =>
    isTransactionEntry(entry)
      ? observationOf(network, entry, use)
      : use && authorizationObservation(entry as AuthorizationEntry, use, nowMs)
  const isOverdue = ({ releasedAtMs }: LaneEntry): boolean =>
    releasedAtMs < nowMs - OVERDUE_BLOCKS * network.blockTimeMs
  const isInDoubt = (entry: LaneEntry<EvmLaneData>): boolean => {
    const use = first.uses.get(entry.exclusionKey) ?? null
    if (concluded(entry, use) === null || use?.state === 'forgotten') return true
    return use?.state === 'unused' && isOverdue(entry)
  }
  const polls = watched.some(isInDoubt)
    ? await pool.readEach(async (node) => (node === first.node ? first : pollNode(network, node, from, watched)))
    : [first]
  if (polls.some((poll) => poll && poll.head > first.head + LAG_BLOCKS)) pool.demote(first.node)

  const count = Math.max(...polls.map((poll) => poll?.count ?? 0))
  return answersFor(watched, (entry) => {
    const answers = polls.map((poll) => ({ head: poll?.head ?? 0, use: poll?.uses.get(entry.exclusionKey) ?? null }))
    const observation = concluded(entry, weigh(answers))
    const isWaiting = isTransactionEntry(entry) && entry.chainData.nonce > count && isOverdue(entry)
    return isWaiting && observation?.state === 'pending' ? { ...observation, awaitedKey: String(count) } : observation
  })
}

async function pollNode(
  network: EvmNetwork,
  node: RpcBatcher,
  from: string,
  watched: Lane<EvmLaneData>,
): Promise<NodePoll> {
  const reads = new SharedReads(node)
  const trace = (entries: Lane<EvmLaneData>): Promise<NonceUse | null> => {
    const transactions = transactionsIn(entries)
    return transactions[0]
      ? new NonceTrace(network, reads, from, transactions[0].chainData.nonce, transactions).follow()
      : traceAuthorization(reads, from, authorizationsIn(entries))
  }
  // Trouble with one nonce must not hide the others.
  const traces = [...Map.groupBy(watched, ({ exclusionKey }) => exclusionKey)].map(
    async ([nonce, entries]) => [nonce, await trace(entries).catch(() => null)] as const,
  )
  const { head, count } = await reads.read(readChainTip(from))
  return { node, head, count, uses: new Map(await Promise.all(traces)) }
}
