import { BUILT_IN_CATALOGUE, requireNetwork } from '../../../intents/catalogue/index.ts'
import { DAY_MS } from '../../../intents/time.ts'
import { attemptsOf } from '../attempts.ts'
import { type Context, isNetworkOn } from '../context.ts'
import { heldCents, type IntentRecord, isOpen, isReleased, type ReleasedIntent, withRelease } from '../intent-record.ts'
import { moveTo, stop } from '../transitions.ts'
import { charge } from './conclude.ts'

const STRANDED_WRITE_OFF_MS = 7 * DAY_MS

/**
 * Charges a payment's hold as if it had been spent now, so that it ages out of the budgets. The host never again takes
 * or sends its bytes, and keeps watching them.
 */
export function writeOff(context: Context, intent: IntentRecord): void {
  let isCharged = false
  for (const attempt of attemptsOf(context, intent).reverse()) {
    if (!isReleased(attempt)) {
      if (isOpen(attempt)) stop(context, attempt, null)
    } else if (attempt.release.spending === null) {
      // Only one attempt can land, so the latest, which costs the most, is charged for all.
      const cents = isCharged ? 0n : heldCents(attempt)
      isCharged = true
      const stopped = withRelease(attempt, { isStopped: true, isWrittenOff: true })
      const charged = charge(context, stopped, { cents, atMs: context.now() })
      if (isOpen(charged)) moveTo(context, charged, 'unresolved')
      else context.store.intents.save(charged)
    }
  }
}

/**
 * Notes whether anybody could still void an intent, and writes it off after seven days in which nobody could.
 * `sinceMs` is the earliest time at which this could have been noticed.
 */
export function writeOffIfStranded(context: Context, intent: ReleasedIntent, sinceMs: number): void {
  const { terms, release } = intent
  if (release.spending !== null) return
  const { family } = requireNetwork(BUILT_IN_CATALOGUE, terms.network)
  const isStranded = !isNetworkOn(context, terms.network) || context.store.profile.get().wallets[family] !== terms.from
  const strandedSinceMs = isStranded ? (release.strandedSinceMs ?? sinceMs) : undefined
  if (strandedSinceMs !== undefined && context.now() >= strandedSinceMs + STRANDED_WRITE_OFF_MS) {
    writeOff(context, intent)
  } else if (strandedSinceMs !== release.strandedSinceMs) {
    context.store.intents.save(withRelease(intent, { strandedSinceMs }))
  }
}
