import { useCallback, useEffect, useState } from 'preact/hooks'
import type { Account, Balances, Change, Contact, Intent, Limits, Proviso, Review, RouteReply } from 'proviso/client'
import { messageOf } from './task.ts'

export interface Snapshot {
  readonly account: Account
  readonly balances: Balances
  readonly limits: Limits['testnet']
  readonly policy: RouteReply<'getPolicy'>['testnet']
  readonly contacts: readonly Contact[]
  readonly changes: readonly Change[]
}

/** What the approval sheet is asking about. */
export type Question = { readonly review: Review } | { readonly change: Change }

export interface Wallet {
  readonly proviso: Proviso
  readonly snapshot: Snapshot | null
  /** Newest first, and one for each payment however often it was retried. */
  readonly reviews: readonly Review[]
  readonly question: Question | null
  readonly notice: string | null
  refresh(): Promise<void>
  track(intent: Intent): Promise<Review>
  /** The attempt that now stands for this intent's payment. */
  leading(id: string): Review | undefined
  ask(question: Question | null): void
  /** Opens the sheet if the change needs a code. */
  settle(change: Change): Promise<void>
  /** Shows a failure that no form is left to show; null clears it. */
  report(error: unknown): void
}

const REFRESH_MS = 10_000

export function useWallet(proviso: Proviso): Wallet {
  const [snapshot, setSnapshot] = useState<Snapshot | null>(null)
  const [reviews, setReviews] = useState<Readonly<Record<string, Review>>>({})
  const [question, ask] = useState<Question | null>(null)
  const [notice, setNotice] = useState<string | null>(null)
  const report = useCallback((error: unknown) => setNotice(error === null ? null : messageOf(error)), [])

  const track = useCallback(
    async (intent: Intent) => {
      const review = await proviso.review(intent)
      setReviews((known) => ({ ...known, [review.id]: review }))
      return review
    },
    [proviso],
  )

  const refresh = useCallback(async () => {
    const { api } = proviso
    const [account, balances, limits, policy, contacts, changes] = await Promise.all([
      api.getAccount(),
      api.getBalances(),
      api.getLimits(),
      api.getPolicy(),
      api.listContacts({ query: { limit: 200 } }),
      api.listChanges(),
      api.listIntents().then(({ items }) => Promise.all(items.map(track))),
    ])
    setSnapshot({
      account,
      balances,
      limits: limits.testnet,
      policy: policy.testnet,
      contacts: contacts.items,
      changes: changes.items,
    })
  }, [proviso, track])

  useEffect(() => {
    refresh().catch(report)
    proviso.resume({ onUpdate: track }).then((resumed) => {
      for (const result of resumed) if ('error' in result && !result.review) report(result.error)
      const review = resumed.find((result) => result.review)?.review
      if (review) ask({ review })
    }, report)
    const timer = setInterval(() => refresh().catch(report), REFRESH_MS)
    return () => clearInterval(timer)
  }, [proviso, refresh, report, track])

  async function settle(change: Change): Promise<void> {
    if (change.status === 'awaiting_approval') ask({ change })
    await refresh()
  }

  function leading(id: string): Review | undefined {
    return reviews[reviews[id]?.intent.continuesAs ?? id] ?? reviews[id]
  }

  const newestFirst = Object.values(reviews)
    .filter((review) => leading(review.id) === review)
    .sort((a, b) => b.intent.createdAt.localeCompare(a.intent.createdAt))
  return { proviso, snapshot, reviews: newestFirst, question, notice, refresh, track, leading, ask, settle, report }
}
