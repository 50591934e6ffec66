import type { Chain, SharedChain } from './chain.ts'
import type { NodePool } from './nodes/pool.ts'
import { RpcBatcher } from './nodes/rpc-batcher.ts'

/** Gives each account the chain on batchers of its own. */
export function shareChain<ChainData>(
  pool: NodePool<RpcBatcher>,
  chainOn: (batchers: NodePool<RpcBatcher>) => Chain<ChainData>,
): SharedChain<ChainData> {
  return { ...chainOn(pool), forAccount: () => chainOn(pool.through(({ node }) => new RpcBatcher(node))) }
}
