import { generatePrivateKey } from 'viem/accounts'
import type { Family } from '../../intents/network.ts'
import type { SandboxWallet } from '../sandbox/control-schemas.ts'
import type { BotCredentials } from './credentials.ts'
import { signersOf } from './signers.ts'

export type WalletAddresses = Partial<Record<Family, string>>

/** Any 32 random bytes are also an Ed25519 seed. */
export function newWalletKeys(): BotCredentials {
  return {
    PROVISO_EVM_KEY: generatePrivateKey(),
    PROVISO_SOLANA_KEY: generatePrivateKey(),
    PROVISO_SUI_KEY: generatePrivateKey(),
  }
}

export function walletKeysOf({ evm, solana, sui }: Readonly<Partial<Record<Family, SandboxWallet>>>): BotCredentials {
  return { PROVISO_EVM_KEY: evm?.privateKey, PROVISO_SOLANA_KEY: solana?.privateKey, PROVISO_SUI_KEY: sui?.privateKey }
}

export async function addressesOf(keys: BotCredentials): Promise<WalletAddresses> {
  return Object.fromEntries((await signersOf(keys)).map(({ family, address }) => [family, address]))
}
