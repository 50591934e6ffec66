import type { Chain, SharedChain } from './chain.ts'
import type { NodePool } from './nodes/pool.ts'
import { RpcBatcher } from './nodes/rpc-batcher.ts'

/** Shares one chain between accounts, giving each its own RPC batchers. */
export function shareChain<ChainData>(
  pool: NodePool<RpcBatcher>,
  chainOn: (batchers: NodePool<RpcBatcher>) => Chain<ChainData>,
): SharedChain<ChainData> {
  return { ...chainOn(pool), forAccount: () => chainOn(pool.through(({ node }) => new RpcBatcher(node))) }
}
