import type { AccountReader } from '../../agent/world.ts'
import type { AccountClient } from '../account-client.ts'

/** The agent's read-only view of the account. The agent never gets the `AccountClient`, which could write. */
export function readerOf(account: AccountClient, conversation?: string): AccountReader {
  return {
    payeesNear: (name) => account.run('findPayees', name),
    payees: () => account.run('listPayees', undefined),
    balances: (network) => account.run('getBalances', { query: { network } }),
    limits: () => account.run('getLimits', undefined),
    recentIntents: () => account.run('listRecentIntents', undefined),
    history: async () => (conversation ? account.run('listExchanges', conversation) : []),
  }
}
