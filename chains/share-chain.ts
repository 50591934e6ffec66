import type { Chain, SharedChain } from './chain.ts'
import type { NodePool } from './nodes/pool.ts'
import { NodeLine } from './nodes/rpc-batcher.ts'

/** Gives each account the chain on lines of its own. */
export function shareChain<Notes>(
  pool: NodePool<NodeLine>,
  chainOn: (lines: NodePool<NodeLine>) => Chain<Notes>,
): SharedChain<Notes> {
  return { ...chainOn(pool), forAccount: () => chainOn(pool.through(({ node }) => new NodeLine(node))) }
}
