import { type EvmNetwork, nativeAsset } from '../../../intents/network.ts'
import { type Blank, heightReachedBy, type IncomingQuery, type IncomingReading } from '../../incoming.ts'
import type { RpcBatcher } from '../../nodes/rpc-batcher.ts'
import { read, together } from '../query.ts'
import { CoinSearch } from './coin.ts'
import { isRealTransfer, readLogs, transfersIn } from './logs.ts'
import { heightBefore, type Mark, readHeader, readMark } from './marks.ts'
import { mismatchesIn } from './own.ts'

const LOGS_PER_READING = 50
const RECENT_MARKS_KEPT = 4

interface Stop extends Mark {
  /** Set where the logs stopped at a block whose state is gone. The coin is searched from here once they catch up. */
  readonly coinFrom?: Mark
}

/** Where earlier readings ended, oldest first. After a reorg, reading starts again at the last one that survived it. */
export type EvmCursor = readonly Stop[]

export async function readIncoming(
  node: RpcBatcher,
  network: EvmNetwork,
  { owner, cursor, sinceMs, ownAfter }: IncomingQuery<EvmCursor>,
): Promise<IncomingReading<EvmCursor>> {
  const earlier = cursor ?? []
  const [head, finalized, headers] = await read(
    node,
    together([
      readHeader('latest'),
      readHeader('finalized'),
      together(earlier.map(({ height }) => readHeader(height))),
    ]),
  )
  const markAt = (height: number): Promise<Mark> => read(node, readMark(network, owner, height))
  const surviving = earlier.filter(({ hash }, index) => hash === headers[index]?.hash)
  if (surviving.length === 0) {
    const height = earlier[0]
      ? Math.min(earlier[0].height, finalized.height)
      : await heightBefore(node, sinceMs, head, network.blockTimeMs)
    surviving.push(await markAt(height))
  }
  const start = surviving.at(-1) as Stop
  const coinFrom = start.coinFrom ?? start
  const own = ownAfter(coinFrom.height)
  const ownHashes = new Set(own.landings.map(({ hash }) => hash))

  // The mark is read before the logs, so that a reorg between the two is noticed next time.
  const goal = await markAt(Math.max(start.height, Math.min(head.height, own.upToHeight)))
  const range = await readLogs({ node, network, owner, own: own.landings, markAt }, start, goal)
  const logs = range.logs.filter((log) => isRealTransfer(log) && !ownHashes.has(log.transactionHash))
  const logsEnd = Math.min(
    range.upToHeight,
    heightReachedBy(
      LOGS_PER_READING,
      logs.map(({ blockNumber }) => Number(blockNumber)),
    ),
  )
  const coin = new CoinSearch(node, markAt, owner, nativeAsset(network).symbol, own.landings)
  const stop = logsEnd < goal.height ? await markAt(logsEnd) : goal
  const end: Stop = goal.wallet && !stop.wallet ? { ...stop, coinFrom } : await coin.search(coinFrom, stop)
  const tokens = await transfersIn(
    node,
    network,
    owner,
    logs.filter(({ blockNumber }) => Number(blockNumber) <= end.height),
  )
  const unlogged: Blank[] =
    range.afterHeight > start.height
      ? [
          {
            reason: 'no_history',
            sinceMs: start.timeMs,
            untilMs: (await read(node, readHeader(range.afterHeight))).timeMs,
          },
        ]
      : mismatchesIn(network, start, end, own.landings, tokens)

  const marks = end.height <= start.height ? surviving : [...surviving, end]
  const base = marks.findLast(({ height }) => height <= finalized.height) ?? (marks[0] as Mark)
  const [oldest, ...recent] = marks.slice(marks.indexOf(base) + 1)
  return {
    transfers: [...coin.transfers, ...tokens],
    afterHeight: start.height,
    // Whatever was recorded beyond a mark that a reorg undid is in doubt until it is read again.
    upToHeight: start === earlier.at(-1) ? end.height : Infinity,
    finalHeight: base.height,
    irreversibleHeight: Math.max(base.height, Math.min(end.height, finalized.height)),
    blanks: [...coin.blanks, ...unlogged],
    stoppedAtMs: end.height < head.height ? end.timeMs : null,
    // The oldest that is not final stays, since it is the next to become the base.
    cursor: oldest ? [base, oldest, ...recent.slice(-RECENT_MARKS_KEPT)] : [base],
  }
}
