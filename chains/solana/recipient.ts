import { type Address, isOffCurveAddress } from '@solana/kit'
import type { SolanaNetwork } from '../../intents/network.ts'
import { RpcError } from '../nodes/json-rpc.ts'
import { readTokenAccount, whyNotWallet } from './accounts.ts'
import { tokenAccountOf } from './addresses.ts'
import { keptOpen } from './fees.ts'
import { readTransaction } from './message.ts'
import type { Account, LandedTransaction, SolanaRpc } from './rpc.ts'

/** A closed token account's last transaction is the one that closed it, unless it was paid by mistake since. */
const MAX_TRANSACTIONS_READ = 5

const CLOSED =
  'That is a token account that has been closed, not a wallet. Use the address of the wallet that owned it.'
const UNOPENED =
  'That address has no key and holds nothing, like a token account that is closed or not yet opened. Use the address of the wallet that owns it. If it is a new vault, it can be paid once it holds some SOL or a listed token.'

/** Why money sent to this address would be lost, if so. For a new contact, so it may take a few round trips. */
export async function whyNotContact(network: SolanaNetwork, rpc: SolanaRpc, address: string): Promise<string | null> {
  const account = (await rpc.accounts([address])).accounts.get(address)
  const isWalletInUse = account && !isOffCurveAddress(address as Address)
  return whyNotWallet(account) ?? (isWalletInUse ? null : whyNotOwner(network, rpc, address, account))
}

/**
 * The same for a payment, given the account as just read: a contact's address may have turned into something else
 * since it was saved. Only an empty address with no key costs further reads.
 */
export async function whyNotPayee(
  network: SolanaNetwork,
  rpc: SolanaRpc,
  address: string,
  account: Account | null | undefined,
): Promise<string | null> {
  if (account || !isOffCurveAddress(address as Address)) return whyNotWallet(account)
  return whyNotOwner(network, rpc, address, account)
}

/**
 * A program's vault and an associated token account both lie off the curve, and the address alone does not say which it
 * is. Nobody can sign for a token account, so such an address must show that it has been used as an owner.
 */
async function whyNotOwner(
  network: SolanaNetwork,
  rpc: SolanaRpc,
  address: string,
  account: Account | null | undefined,
): Promise<string | null> {
  const [{ accounts }, history] = await Promise.all([
    rpc.accounts(keptOpen(network.assets).map((token) => tokenAccountOf(address, token))),
    readHistory(rpc, address),
  ])
  const roles = history.map((transaction) => roleIn(transaction, address))
  if (roles.includes('token_account')) return CLOSED
  const ownsTokens = [...accounts.values()].some((held) => readTokenAccount(held) !== null)
  const isInUse = account || ownsTokens || roles.includes('held_sol')
  return isInUse || !isOffCurveAddress(address as Address) ? null : UNOPENED
}

/** The latest transactions that name the address, as far as the node has them and can show them. */
async function readHistory(rpc: SolanaRpc, address: string): Promise<LandedTransaction[]> {
  const orNothing = (error: unknown): null => {
    if (error instanceof RpcError) return null
    throw error
  }
  const citations = (await rpc.citing(address, MAX_TRANSACTIONS_READ).catch(orNothing)) ?? []
  const found = await Promise.all(citations.map(({ signature }) => rpc.transaction(signature).catch(orNothing)))
  return found.filter((transaction) => transaction !== null)
}

function roleIn({ transaction, meta }: LandedTransaction, address: string): 'token_account' | 'held_sol' | null {
  const { writable = [], readonly = [] } = meta.loadedAddresses ?? {}
  const index = [...readTransaction(transaction[0]).message.staticAccounts, ...writable, ...readonly].indexOf(address)
  const tokenBalances = [...meta.preTokenBalances, ...meta.postTokenBalances]
  if (tokenBalances.some(({ accountIndex }) => accountIndex === index)) return 'token_account'
  return meta.preBalances[index] || meta.postBalances[index] ? 'held_sol' : null
}
