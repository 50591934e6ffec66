import type { EvmNetwork } from '../../intents/network.ts'
import type { NodePool } from '../nodes/pool.ts'
import type { NodeLine } from '../nodes/rpc-batcher.ts'
import type { Fate } from '../transaction.ts'
import type { EvmEntry, EvmLane } from './chain-data.ts'
import { NonceTrace, readTip } from './nonce-trace.ts'
import { fateOf, type NonceUse, weigh } from './observation.ts'
import { SharedReads } from './shared-reads.ts'

interface Look {
  readonly node: NodeLine
  readonly head: number
  readonly uses: ReadonlyMap<number, NonceUse | null>
}

/** Nodes a few blocks apart are normal. */
const LAG_BLOCKS = 10

/**
 * Asks the preferred node. Where that proves nothing, has forgotten, or still shows nothing of a transaction that was
 * released before `overdueBeforeMs`, every node is asked.
 */
export async function observe(
  network: EvmNetwork,
  pool: NodePool<NodeLine>,
  from: string,
  watched: EvmLane,
  overdueBeforeMs: number,
): Promise<(Fate | null)[]> {
  if (watched.length === 0) return []
  const first = await pool.read((node) => lookOn(network, node, from, watched)).catch(() => null)
  if (!first) return watched.map(() => null)

  const isInDoubt = (entry: EvmEntry): boolean => {
    const use = first.uses.get(entry.notes.nonce) ?? null
    if (fateOf(network, entry, use) === null || use?.state === 'forgotten') return true
    return use?.state === 'unused' && entry.releasedAtMs < overdueBeforeMs
  }
  const looks = watched.some(isInDoubt)
    ? await pool.readEach(async (node) => (node === first.node ? first : lookOn(network, node, from, watched)))
    : [first]
  if (looks.some((look) => look && look.head > first.head + LAG_BLOCKS)) pool.demote(first.node)

  return watched.map((entry) => {
    const testimonies = looks.map((look) => ({ head: look?.head ?? 0, use: look?.uses.get(entry.notes.nonce) ?? null }))
    return fateOf(network, entry, weigh(testimonies))
  })
}

async function lookOn(network: EvmNetwork, node: NodeLine, from: string, watched: EvmLane): Promise<Look> {
  const reads = new SharedReads(node)
  // Trouble with one nonce must not hide the others.
  const traces = [...Map.groupBy(watched, ({ notes }) => notes.nonce)].map(
    async ([nonce, entries]) =>
      [nonce, await new NonceTrace(network, reads, from, nonce, entries).follow().catch(() => null)] as const,
  )
  const { head } = await reads.read(readTip(from))
  return { node, head, uses: new Map(await Promise.all(traces)) }
}
