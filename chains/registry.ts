import type { Family } from '../intents/network.ts'
import type { ChainSettings, SharedChain } from './chain.ts'
import type { Codec } from './codec.ts'

/** Loads a family's code on first use, to keep start-up fast. A family is only ever given chain data that it wrote. */
export async function openChain({ network, ...settings }: ChainSettings): Promise<SharedChain> {
  switch (network.family) {
    case 'evm':
      return (await import('./evm/chain.ts')).createEvmChain({ network, ...settings }) as SharedChain
    case 'solana':
      return (await import('./solana/chain.ts')).createSolanaChain({ network, ...settings }) as SharedChain
    case 'sui':
      return (await import('./sui/chain.ts')).createSuiChain({ network, ...settings }) as SharedChain
  }
}

export async function loadCodec(family: Family): Promise<Codec> {
  switch (family) {
    case 'evm':
      return (await import('./evm/codec.ts')).evmCodec
    case 'solana':
      return (await import('./solana/codec.ts')).solanaCodec
    case 'sui':
      return (await import('./sui/codec.ts')).suiCodec
  }
}
