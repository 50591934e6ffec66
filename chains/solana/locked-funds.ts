import { sum } from '../../intents/amount.ts'
import type { LockedFunds } from '../../intents/locked-funds.ts'
import type { Asset } from '../../intents/network.ts'
import type { Funds } from '../chain.ts'
import { RpcError } from '../nodes/json-rpc.ts'
import { readTokenAccount } from './accounts.ts'
import { mintOf, tokenAccountOf } from './addresses.ts'
import type { SolanaChainData } from './chain-data.ts'
import { keptOpen } from './fees.ts'
import type { SolanaRpc } from './rpc.ts'

type LockedBySymbol = NonNullable<Funds['locked']>

/** Finds all of the owner's accounts for these tokens. A token is left out if the node does not serve that search. */
export async function readLocked(rpc: SolanaRpc, owner: string, assets: readonly Asset[]): Promise<LockedBySymbol> {
  const reads = keptOpen(assets).map(async (token) => {
    try {
      return [[token.symbol, lockedIn(await rpc.tokenAccounts(owner, mintOf(token)), tokenAccountOf(owner, token))]]
    } catch (error) {
      if (error instanceof RpcError) return []
      throw error
    }
  })
  return Object.fromEntries((await Promise.all(reads)).flat())
}

export function withLocked(funds: Funds<SolanaChainData>, locked: LockedBySymbol): Funds<SolanaChainData> {
  return { ...funds, locked: { ...funds.locked, ...locked } }
}

/** Looks for the rest of the wallet's tokens only when a payment falls short, so that others take no longer. */
export async function withLockedIfShort(
  rpc: SolanaRpc,
  funds: Funds<SolanaChainData>,
  owner: string,
  asset: Asset,
  amount: bigint,
): Promise<Funds<SolanaChainData>> {
  const isShort = (funds.balances[asset.symbol] ?? 0n) < amount
  return isShort ? withLocked(funds, await readLocked(rpc, owner, [asset])) : funds
}

function lockedIn(accounts: Awaited<ReturnType<SolanaRpc['tokenAccounts']>>, associated: string): LockedFunds[] {
  const held = [...accounts].flatMap(([address, account]) => {
    const token = readTokenAccount(account)
    return token ? { ...token, isAuxiliary: address !== associated } : []
  })
  const total = (tokens: typeof held): bigint => sum(tokens.map(({ amount }) => amount))
  const locked: LockedFunds[] = [
    { reason: 'frozen', amount: total(held.filter(({ isFrozen }) => isFrozen)) },
    {
      reason: 'auxiliary_account',
      amount: total(held.filter(({ isFrozen, isAuxiliary }) => isAuxiliary && !isFrozen)),
    },
  ]
  return locked.filter(({ amount }) => amount > 0n)
}
