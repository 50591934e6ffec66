import type { Refusal } from '../../intents/problem.ts'
import { refuse } from '../../policies/rule.ts'
import type { Context } from './context.ts'
import { type IntentRecord, isInFlight, isOpen, payingTransaction, type ReleasedIntent } from './intent-record.ts'

// Terms never change, so a retry that needs a higher fee or a new approval is a new intent. The intents that are linked
// in that way are the attempts at one payment, and at most one of them may land.

/** Oldest first, with `intent` itself among them. */
export function attemptsOf<Known extends Pick<IntentRecord, 'replaces' | 'replacedBy'>>(
  { store: { intents } }: Context,
  intent: Known,
): (Known | IntentRecord)[] {
  const follow = (link: 'replaces' | 'replacedBy', id: string | undefined): IntentRecord[] => {
    const linked = id === undefined ? undefined : intents.get(id)
    return linked ? [linked, ...follow(link, linked[link])] : []
  }
  return [...follow('replaces', intent.replaces).reverse(), intent, ...follow('replacedBy', intent.replacedBy)]
}

export function otherAttempts(context: Context, intent: Pick<IntentRecord, 'replaces' | 'replacedBy'>): IntentRecord[] {
  return attemptsOf(context, intent).filter((attempt): attempt is IntentRecord => attempt !== intent)
}

/** Its payment is in a block, or no node can say that it is not. */
export function mayHaveLanded({ release }: IntentRecord): boolean {
  const state = release && payingTransaction(release).fate?.state
  return state === 'landed' || state === 'untraceable'
}

export function couldStillLand(intent: IntentRecord): intent is ReleasedIntent {
  return isInFlight(intent) && payingTransaction(intent.release).fate?.state !== 'dead'
}

/** The attempt whose status is the payment's. */
export function leadingAttempt(attempts: readonly IntentRecord[]): IntentRecord {
  const open = attempts.filter(isOpen)
  return (
    attempts.find(({ status }) => status === 'confirmed' || status === 'failed') ??
    open.findLast(({ release }) => release?.voids.length) ??
    open.findLast(({ release }) => !release?.isStopped) ??
    open.at(-1) ??
    attempts.findLast(({ status }) => status === 'unresolved') ??
    (attempts.at(-1) as IntentRecord)
  )
}

export function replacedByLanding({ id }: IntentRecord): Refusal {
  return refuse('replaced', 'Another attempt at this payment has landed. Do not pay it again.', { intent: id })
}
