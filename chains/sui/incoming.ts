import type { SuiNetwork } from '../../intents/network.ts'
import { type BalanceChanges, type Blank, type IncomingQuery, type IncomingReading, sortChanges } from '../incoming.ts'
import { coinTypeOf } from './coin-types.ts'
import type { SuiNode } from './node.ts'
import { type Execution, required } from './replies.ts'

/** Checkpoints come about four times a second. Taking them to be quicker makes a first reading start early enough. */
const SHORTEST_CHECKPOINT_MS = 150
const TRANSACTIONS_PER_READING = 200
const MAX_PAGES = 20

export interface SuiCursor {
  /** Every checkpoint up to this one has been read. */
  readonly height: number
  readonly timeMs: number
}

export async function readIncoming(
  node: SuiNode,
  network: SuiNetwork,
  { owner, cursor, sinceMs, ownAfter }: IncomingQuery<SuiCursor>,
): Promise<IncomingReading<SuiCursor>> {
  const status = await node.status()
  const checkpointsSince = Math.ceil(Math.max(0, status.timeMs - sinceMs) / SHORTEST_CHECKPOINT_MS)
  const start = cursor ?? { height: Math.max(0, status.height - checkpointsSince - 1), timeMs: sinceMs }
  const afterHeight = Math.max(start.height, status.lowestHeight - 1)
  const own = ownAfter(afterHeight)
  const goal = Math.min(status.height, own.upToHeight)

  // A page may end inside a checkpoint, and says up to which one it is complete.
  const executions: Execution[] = []
  let upToHeight = afterHeight
  let after: Uint8Array | undefined
  for (let pages = 0; pages < MAX_PAGES && upToHeight < goal; pages++) {
    const page = await node.affecting(owner, afterHeight + 1, goal, after)
    executions.push(...page.executions)
    upToHeight = Math.max(upToHeight, page.coveredHeight ?? 0)
    after = page.next
    if (!after || (executions.length >= TRANSACTIONS_PER_READING && upToHeight > afterHeight)) break
  }

  const ownHashes = new Set(own.landings.map(({ hash }) => hash))
  const covered = executions
    .map((execution) => changesIn(network, execution))
    .filter(({ height }) => height <= upToHeight)
  const { transfers, blanks } = sortChanges(
    owner,
    covered.filter(({ hash }) => !ownHashes.has(hash ?? '')),
  )
  const timeAt = (height: number): number =>
    Math.max(start.timeMs, status.timeMs - (status.height - height) * SHORTEST_CHECKPOINT_MS)
  const pruned: Blank[] =
    afterHeight > start.height ? [{ reason: 'no_history', sinceMs: start.timeMs, untilMs: timeAt(afterHeight) }] : []
  // The index trails the ledger by a moment, which is not worth reporting.
  const stoppedAtMs = after || goal < status.height ? (covered.at(-1)?.atMs ?? start.timeMs) : null
  return {
    transfers,
    afterHeight,
    upToHeight,
    finalHeight: upToHeight,
    blanks: [...pruned, ...blanks],
    stoppedAtMs,
    cursor: { height: upToHeight, timeMs: stoppedAtMs ?? status.timeMs },
  }
}

function changesIn(network: SuiNetwork, { digest, checkpoint, balanceChanges }: Execution): BalanceChanges {
  const { height, timeMs } = required(checkpoint ?? undefined)
  const changes = balanceChanges.flatMap(({ owner, coinType, amount }) => {
    const symbol = network.assets.find((asset) => coinTypeOf(asset) === coinType)?.symbol
    return symbol ? { owner, symbol, amount } : []
  })
  return { hash: digest, height, atMs: timeMs, changes }
}
