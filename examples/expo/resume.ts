import type { Proviso } from 'proviso/client'
import { decide, type Screen, wordFailure, wordStatus } from './pay.ts'

/** At start-up, and when the app is back online. What has a `review` is signed only after another yes. */
export async function resume(proviso: Proviso, screen: Screen): Promise<void> {
  const resumed = await proviso.resume()
  for (const payment of resumed.filter(({ review }) => !review)) {
    if ('error' in payment) screen.say(`An earlier payment: ${wordFailure(payment.error)}`)
    else screen.say(`${(await proviso.review(payment.intent)).summary} ${wordStatus(payment.intent)}`)
  }
  // One at a time, since the person may have paid some of them another way.
  for (const { review } of resumed) if (review) await decide(proviso, screen, [review])
}
