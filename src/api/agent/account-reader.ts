import type { AccountReader, ActivityFilter } from '../../agent/world.ts'
import type { ActivityItem } from '../../protocol/activity.ts'
import { MAX_PAGE_SIZE } from '../../protocol/common.ts'
import type { AccountClient } from '../account-client.ts'

const RECENT_INTENTS = 50
const MAX_ACTIVITY_PAGES = 10

/** The agent's read-only view of the account. The agent never gets the `AccountClient`, which could write. */
export function readerOf(account: AccountClient, conversation?: string): AccountReader {
  return {
    payeesNear: (name) => account.run('findPayees', name),
    payees: () => account.run('listPayees', undefined),
    balances: (network) => account.run('getBalances', { query: { network } }),
    limits: () => account.run('getLimits', undefined),
    spendable: (networks) => account.run('listSpendable', networks),
    prices: () => account.run('getPrices', undefined),
    profile: () => account.run('getAccount', undefined),
    quote: (request) => account.run('quoteRequest', request),
    intents: async ({ open }) =>
      (await account.run('listIntents', { query: { open, limit: open ? MAX_PAGE_SIZE : RECENT_INTENTS } })).items,
    refusals: () => account.run('getRefusals', undefined),
    activity: (filter) => readActivity(account, filter),
    history: async () => (conversation ? account.run('listExchanges', conversation) : []),
  }
}

async function readActivity(account: AccountClient, filter: ActivityFilter): ReturnType<AccountReader['activity']> {
  const items: ActivityItem[] = []
  let cursor: string | undefined
  // A key that is limited to some contacts is shown only its own payments, which are not the account's totals.
  let hasGaps = await account.run('isLimitedToContacts', undefined)
  for (let pageCount = 0; pageCount < MAX_ACTIVITY_PAGES; pageCount++) {
    const page = await account.run('listActivity', { query: { ...filter, cursor, limit: MAX_PAGE_SIZE } })
    items.push(...page.items)
    hasGaps ||= page.gaps.length > 0
    if (page.next === null) return { items, isComplete: !hasGaps }
    cursor = page.next
  }
  return { items, isComplete: false }
}
