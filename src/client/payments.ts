import { movementOf } from '../../intents/kinds/index.ts'
import { isAccountHalt } from '../../intents/problem.ts'
import { SECOND_MS } from '../../intents/time.ts'
import type { Intent } from '../protocol/intents.ts'
import { withDeadline } from './abort.ts'
import { hasCode, onDevice, ProvisoError, withOutlook } from './errors.ts'
import { callOptionsOf, Flow, type FlowOptions, type FlowPlan, readLeading, turnOf } from './flow.ts'
import { coversFee, type Entry, isWanted } from './journal.ts'
import { assertDigest, hasWarning, type Review, reviewWithPin } from './review.ts'
import { assertRentWithinCap, type Device, walletOf } from './signing.ts'
import { Turns } from './turns.ts'

/** With a `review`, nothing was signed: show it, then `complete` or `cancel` it. */
export type Resumed = { readonly id: string; readonly review?: Review } & (
  | { readonly intent: Intent }
  | { readonly error: unknown }
)

/** Errors that another `resume` would only meet again. */
const HOPELESS_CODES = ['not_found', 'digest_mismatch', 'transaction_mismatch', 'already_signed'] as const
/**
 * Short, since the person is waiting to hear of the failure, and the host finds out anyway when the signing window
 * ends.
 */
const DECLINE_TIMEOUT_MS = 2 * SECOND_MS

/** Keeps what the journal will sign in step with what the person was last told. */
export class Payments {
  readonly #device: Device
  readonly #turns = new Turns()

  constructor(device: Device) {
    this.#device = device
  }

  /** Records the acceptance of the terms that were shown, up to a fee of `maxFee`, and follows the payment. */
  async pay(shown: Review, plan: FlowPlan, maxFee?: string): Promise<Intent> {
    const entry = await this.#guarded(shown, async () => {
      if (shown.pin) await this.#device.pins.acceptAs(shown.terms, shown.pin.name)
      await this.assertPayable(shown)
      return this.#device.journal.accept(shown, maxFee)
    })
    // What was shown has probably moved on, unless it is this call's turn and nothing has been done about it yet.
    const { next, status } = shown.intent
    const isUntouched = !this.#turns.isTaken(turnOf(entry)) && entry.handover === null
    // One that is queued goes straight to its wait, which ends at once if it has moved on.
    const isQueued = next === 'wait' && status === 'approved'
    const isCurrent =
      isUntouched && (isQueued || next === 'sign' || next === 'release' || (next === 'approve' && plan.approve))
    const start = (flow: Flow): Intent | Promise<Intent> =>
      isCurrent ? { ...shown.intent, terms: shown.terms } : flow.read(shown.id)
    return this.#run(entry, plan, start, shown.intent)
  }

  async cancel(shown: Review, options: FlowOptions): Promise<Intent> {
    const entry = await this.#guarded(shown, () => {
      assertDigest(shown)
      return this.#device.journal.turnDown(shown)
    })
    return this.#run(entry, options)
  }

  async resume(options: FlowOptions): Promise<Resumed[]> {
    const { journal } = this.#device
    const ids = await journal.openIds()
    const readAcceptances = () =>
      Promise.all(ids.map(async (id) => (await journal.find(id).catch(() => null))?.acceptedAtMs))
    const before = await readAcceptances()
    const results = await Promise.all(ids.map((id) => this.#resumeOne(id, options)))
    const after = await readAcceptances()
    // Each result has waited for the slowest. If its payment was accepted again meanwhile, "it was not paid" may no
    // longer be true, and the call that accepted it tells how it ends.
    const isPaid = (result: Resumed): boolean => 'intent' in result && result.intent.status === 'confirmed'
    return results.filter((result, index) => isPaid(result) || after[index] === before[index])
  }

  /** Refuses before a code is used up or a hold is taken. */
  async assertPayable(shown: Review): Promise<void> {
    const { journal, pins } = this.#device
    assertDigest(shown)
    walletOf(this.#device, shown.terms)
    assertRentWithinCap(this.#device, shown.terms)
    // Asking again for a payment that is signed or turned down must tell how it ends, though its pin has changed since
    // or its typed address is forgotten. Signing checks again.
    const entry = await journal.find(shown.id)
    const isPastSigning = entry && (entry.handover || entry.goal === 'cancel' || mayBeSigned(shown.intent))
    if (!isPastSigning) await pins.assertPinned(shown)
  }

  async #resumeOne(id: string, options: FlowOptions): Promise<Resumed> {
    const { journal } = this.#device
    let latest: Intent | undefined
    const onUpdate = (intent: Intent): void => {
      latest = intent
      options.onUpdate?.(intent)
    }
    try {
      const entry = await journal.find(id)
      if (!entry) throw new ProvisoError('not_found', 'The store has lost that intent.')
      const intent = await this.#run(entry, { ...options, onUpdate, isResuming: true }, async () => {
        const leading = await readLeading(this.#device, entry, callOptionsOf(options))
        // The person may have been told on another device that it did not go through.
        if (hasWarning(leading, 'declined')) await journal.withdraw(entry)
        // Or they may have paid another way while this device was off.
        if (hasWarning(leading, 'asked_again') && !entry.handover) await journal.withdraw(entry)
        return leading
      })
      return needsReview((await journal.find(id)) ?? entry, intent)
        ? { id, intent, review: await reviewWithPin(this.#device, intent) }
        : { id, intent }
    } catch (error) {
      if (error instanceof ProvisoError) error.message = this.#device.voice.translate(error.message)
      if (hasCode(error, ...HOPELESS_CODES)) await journal.close(id)
      return latest && hasCode(error, 'acceptance_expired')
        ? { id, error, review: await reviewWithPin(this.#device, latest) }
        : { id, error }
    }
  }

  /** A second call for the same payment, as after a double tap, waits for the first and starts from where that ended. */
  #run(
    entry: Entry,
    plan: FlowPlan,
    start?: (flow: Flow) => Intent | Promise<Intent>,
    shown?: Intent,
  ): Promise<Intent> {
    const { journal, pins } = this.#device
    return this.#turns.take(turnOf(entry), async () => {
      let latest = shown
      const onUpdate = (intent: Intent): void => {
        latest = intent
        plan.onUpdate?.(intent)
      }
      const flow = new Flow(this.#device, this.#turns, entry, { ...plan, onUpdate })
      try {
        const intent = await onDevice(async () =>
          flow.follow(await (entry.goal === 'pay' && start ? start(flow) : flow.cancel(entry.id))),
        )
        // Whoever is told that it was abandoned may pay another way, so from here on it must be accepted again.
        if (intent.status === 'abandoned') await journal.withdraw(entry)
        const isWithSeller = movementOf(entry.terms).fee.x402 && intent.status === 'submitted'
        if (hasEnded(intent) || isWithSeller) {
          await journal.close(entry.id)
          // A reorg can undo an end that is not final, and the payment may then need signing again.
          if (intent.final && !intent.actions.includes('retry')) await pins.destinations.forget(entry)
        }
        return intent
      } catch (error) {
        throw withOutlook(error, await this.#afterFailure(entry, latest, error))
      }
    })
  }

  /** Runs the checks before a flow. If they fail, any earlier acceptance of the same payment is withdrawn too. */
  async #guarded<Result>(shown: Review, task: () => Promise<Result>): Promise<Result> {
    try {
      return await onDevice(task)
    } catch (error) {
      const entry = await this.#device.journal.findFor(shown).catch(() => undefined)
      throw withOutlook(error, entry ? await this.#afterFailure(entry, shown.intent, error) : mayBeSigned(shown.intent))
    }
  }

  /**
   * After a failed call, withdraws the acceptance where that can stop the payment. Returns whether it may still be
   * paid.
   */
  async #afterFailure(entry: Entry, lastSeen: Intent | undefined, error: unknown): Promise<boolean> {
    const { api, journal } = this.#device
    // An aborted call has not failed, and a cancellation that has is not sure to have stopped anything.
    if (hasCode(error, 'aborted') || entry.goal === 'cancel') return true
    try {
      // A signature that is out may land anyway, so only the person's own refusal, or their long silence, ends the
      // acceptance.
      const isPersonsNo = !(error instanceof ProvisoError) || error.code === 'acceptance_expired'
      const { handover } = await journal.amend(entry, (latest) =>
        latest.handover && !isPersonsNo ? latest : { ...latest, isStillAccepted: false },
      )
      if (handover) return true
      const declined = await withDeadline(DECLINE_TIMEOUT_MS, undefined, (signal) =>
        api.declineIntent({ params: { id: lastSeen?.id ?? entry.id }, signal }).catch(() => null),
      )
      // It was never approved, so it is only a proposal still, with nothing to resume.
      if (declined?.next === 'approve' && !declined.replaces) await journal.close(entry.id)
      // Another device may have signed it, or the person may have accepted it again already.
      const latest = (await journal.find(entry.id)) ?? entry
      const known = declined ?? lastSeen
      return (known !== undefined && mayBeSigned(known)) || isWanted(latest) || latest.handover !== null
    } catch {
      // The store has failed, so the acceptance may still be in it.
      return true
    }
  }
}

export function hasEnded({ next, status }: Intent): boolean {
  return next === 'none' && status !== 'abandoned'
}

/** Whether any device has signed this attempt, or another attempt at the same payment may be signed. */
export function mayBeSigned(intent: Intent): boolean {
  return intent.hasSignature || intent.continuesAs !== null || hasWarning(intent, 'earlier_attempt_open')
}

/** Whether it could still be paid, but only after an acceptance or a code that this device does not have. */
function needsReview(entry: Entry, intent: Intent): boolean {
  const canGoOn =
    intent.status === 'abandoned'
      ? intent.actions.includes('retry') || hasWarning(intent, 'declined')
      : intent.next !== 'none'
  const lacksYes = !isWanted(entry) || !coversFee(entry, intent.terms) || intent.next === 'approve'
  return entry.goal === 'pay' && canGoOn && lacksYes
}

/** It timed out and the rules refuse its retry, or it was stopped. */
export function isStranded({ status, next, actions, refusal }: Intent): boolean {
  return status === 'abandoned' && next !== 'wait' && actions.includes('cancel') && !isAccountHalt(refusal?.code)
}
