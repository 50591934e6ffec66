import { base64 } from '@scure/base'
import { getTransactionDecoder, getTransactionEncoder, type TransactionPartialSigner } from '@solana/kit'
import { solanaCodec } from '../../chains/solana/codec.ts'
import type { Network } from '../../intents/network.ts'
import type { Signer } from './signer.ts'
import { type SolanaNodes, solanaExpiryChecker } from './solana-expiry.ts'

export interface SolanaSignerOptions {
  /**
   * A node for each network, which the host's operator does not control. With one, a transaction that was handed over
   * and lapsed is signed again once that node proves it dead. Without, only one that never left the device is.
   */
  readonly nodeUrls?: SolanaNodes
}

/** Any Solana wallet: `sign` goes from the unsigned wire transaction to the signed one. */
export function solanaSigner(
  address: string,
  sign: (transaction: Uint8Array, network: Network) => Promise<Uint8Array>,
  { nodeUrls = {} }: SolanaSignerOptions = {},
): Signer {
  return {
    family: 'solana',
    codec: solanaCodec,
    address,
    sign: async (unsigned, network) => base64.encode(await sign(base64.decode(unsigned), network)),
    lapses: solanaExpiryChecker(nodeUrls),
  }
}

type KitTransaction = Parameters<TransactionPartialSigner['signTransactions']>[0][number]

/** A Kit signer, such as `await createKeyPairSignerFromPrivateKeyBytes(seed)`. */
export function kitSigner(signer: TransactionPartialSigner, options?: SolanaSignerOptions): Signer {
  const sign = async (bytes: Uint8Array): Promise<Uint8Array> => {
    const transaction = getTransactionDecoder().decode(bytes) as KitTransaction
    const [signatures] = await signer.signTransactions([transaction])
    const signed = { ...transaction, signatures: { ...transaction.signatures, ...signatures } }
    return Uint8Array.from(getTransactionEncoder().encode(signed))
  }
  return solanaSigner(signer.address, sign, options)
}

/**
 * One of `useEmbeddedSolanaWallet().wallets`, from `@privy-io/expo`. Privy takes `@solana/web3.js` 1.x objects there,
 * so pass that package's `VersionedTransaction`, which apps on other wallets need not bundle.
 */
export function privyExpoSolanaSigner<Transaction extends { serialize(): Uint8Array }>(
  wallet: {
    readonly address: string
    getProvider(): Promise<{
      request(call: {
        method: 'signTransaction'
        params: { transaction: NoInfer<Transaction> }
      }): Promise<{ signedTransaction: { serialize(): Uint8Array } }>
    }>
  },
  VersionedTransaction: { deserialize(bytes: Uint8Array): Transaction },
  options?: SolanaSignerOptions,
): Signer {
  const sign = async (bytes: Uint8Array): Promise<Uint8Array> => {
    const provider = await wallet.getProvider()
    const params = { transaction: VersionedTransaction.deserialize(bytes) }
    return (await provider.request({ method: 'signTransaction', params })).signedTransaction.serialize()
  }
  return solanaSigner(wallet.address, sign, options)
}

/** A wallet from `useWallets()`, with `useSignTransaction().signTransaction`, both of `@privy-io/react-auth/solana`. */
export function privyReactSolanaSigner<Wallet extends { readonly address: string }>(
  wallet: Wallet,
  signTransaction: (input: {
    transaction: Uint8Array
    wallet: NoInfer<Wallet>
    chain: 'solana:mainnet' | 'solana:devnet'
    options: { uiOptions: { showWalletUIs: boolean } }
  }) => Promise<{ signedTransaction: Uint8Array }>,
  options?: SolanaSignerOptions,
): Signer {
  const sign = async (transaction: Uint8Array, { realm }: Network): Promise<Uint8Array> => {
    const chain = realm === 'mainnet' ? 'solana:mainnet' : 'solana:devnet'
    // Privy's own screen throws unless the app has given it nodes, and its Retry button replaces the blockhash.
    const uiOptions = { showWalletUIs: false }
    return (await signTransaction({ transaction, wallet, chain, options: { uiOptions } })).signedTransaction
  }
  return solanaSigner(wallet.address, sign, options)
}
