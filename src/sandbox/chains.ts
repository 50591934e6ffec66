import { BUILT_IN_CATALOGUE, type NetworkId, requireNetwork } from '../../intents/catalogue/index.ts'
import type { Family } from '../../intents/network.ts'
import type { startEvm } from './evm/start.ts'
import type { LocalChain } from './local-chain.ts'
import type { startSolana } from './solana/start.ts'
import type { startSui } from './sui/start.ts'

/** Each network's local node, with its family's test hooks. */
export type LocalChains = {
  [Id in NetworkId]: Awaited<
    ReturnType<
      Id extends `solana${string}` ? typeof startSolana : Id extends `sui${string}` ? typeof startSui : typeof startEvm
    >
  >
}

export function familyOf(networkId: NetworkId): Family {
  return requireNetwork(BUILT_IN_CATALOGUE, networkId).family
}

/** A family's libraries load only if one of its networks runs. */
export async function startChain(networkId: NetworkId): Promise<LocalChain> {
  switch (familyOf(networkId)) {
    case 'evm':
      return (await import('./evm/start.ts')).startEvm(networkId)
    case 'solana':
      return (await import('./solana/start.ts')).startSolana(networkId as 'solana' | 'solana-devnet')
    case 'sui':
      return (await import('./sui/start.ts')).startSui(networkId as 'sui' | 'sui-testnet')
  }
}
