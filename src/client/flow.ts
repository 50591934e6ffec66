import { movementOf } from '../../intents/kinds/index.ts'
import type { ProblemCode } from '../../intents/problem.ts'
import { isPermanent } from '../../intents/problem.ts'
import { SECOND_MS } from '../../intents/time.ts'
import type { Intent } from '../protocol/intents.ts'
import { pause } from './abort.ts'
import { hasCode, ProvisoError } from './errors.ts'
import { canFollowUp, coversFee, type Entry, isWanted } from './journal.ts'
import { assertDigest, assertSamePayment, delayOf, haltOf, hasWarning } from './review.ts'
import { alreadySigned, assertAcceptedLately, type Device, isAcceptedLately, signPayment } from './signing.ts'
import type { CallOptions } from './transport.ts'
import type { Turns } from './turns.ts'
import { signVoids } from './voids.ts'

export interface FlowOptions {
  /** Stops following the intent. It does not cancel it, and `resume` picks it up again. */
  readonly signal?: AbortSignal
  /** Called with the first state, and whenever the intent, its status, next step, blocker or warnings change. */
  readonly onUpdate?: (intent: Intent) => void
  /**
   * Waits for the owner's code to be given elsewhere, instead of returning an intent that needs it. It also waits out
   * the warning `awaits_opening`.
   */
  readonly waitForApproval?: boolean
  /** How long to keep trying through an outage before failing. The default is 30 seconds. */
  readonly patienceMs?: number
  /** For an x402 payment, which is signed only if this is here to take it. `proviso/client/x402` sets it. */
  readonly onSigned?: (signed: readonly string[]) => void
}

/** What only some calls bring to a flow. */
export interface FlowPlan extends FlowOptions {
  /** Approves an intent that needs it. It is called once at most. */
  readonly approve?: (intent: Intent) => Promise<Intent>
  /** Any other attempt that needs approval is handed back. */
  readonly approvesOnlyId?: string
  /** The caller has just asked for this payment, and wants it even if it has expired. */
  readonly mayReviveExpired?: boolean
  /** Other results wait for this one's, so it gives up sooner on what only a person can free. */
  readonly isResuming?: boolean
}

type PatientCall = CallOptions & { readonly patienceMs: number }

const DEFAULT_PATIENCE_MS = 30 * SECOND_MS
const WAIT_SECONDS = 25
/** A payment that waits for another's coins may be far down a queue. This is the longest wait that the host takes. */
const QUEUE_WAIT_SECONDS = 60
/** The least pause between two polls when the first brought no news. */
const MIN_POLL_MS = SECOND_MS
/** Long enough for a resumed payment to void an abandoned one in its way. */
const RESUME_PATIENCE_MS = 3 * SECOND_MS
/** Caps for one call, so that a host cannot keep a wallet signing or a client running in circles. */
const MAX_ROUNDS = { signatures: 6, retries: 3, redirections: 32 }

export function callOptionsOf({ signal, patienceMs = DEFAULT_PATIENCE_MS }: FlowOptions): PatientCall {
  return { signal, patienceMs }
}

export async function readIntent({ api }: Device, id: string, call: CallOptions): Promise<Intent> {
  const intent = await api.getIntent({ ...call, params: { id } })
  assertDigest({ ...intent, id })
  return intent
}

/** Reads the leading attempt at an entry's payment, whose status is the payment's. */
export async function readLeading(device: Device, entry: Entry, call: CallOptions): Promise<Intent> {
  const first = await readIntent(device, entry.id, call)
  const leading = first.continuesAs ? await readIntent(device, first.continuesAs, call) : first
  assertSamePayment(entry, leading)
  await device.journal.link(leading.id, entry)
  return leading
}

export function turnOf({ id, goal }: Pick<Entry, 'id' | 'goal'>): string {
  return `${goal} ${id}`
}

/**
 * Takes one payment forward for one call. What to sign is decided by the journal's entry, never by the host's reply.
 */
export class Flow {
  readonly #device: Device
  readonly #turns: Turns
  readonly #entry: Entry
  readonly #plan: FlowPlan
  readonly #call: PatientCall
  readonly #rounds = { signatures: 0, retries: 0, redirections: 0 }
  #hasApproved = false
  #hasWaited = false
  #heldUpSinceMs: number | null = null

  constructor(device: Device, turns: Turns, entry: Entry, plan: FlowPlan) {
    this.#device = device
    this.#turns = turns
    this.#entry = entry
    this.#plan = plan
    this.#call = callOptionsOf(plan)
  }

  read(id: string): Promise<Intent> {
    return readIntent(this.#device, id, this.#call)
  }

  /** Stops the payment on the host, and keeps asking for its voids while no node can build them. */
  async cancel(id: string): Promise<Intent> {
    const giveUpAtMs = Date.now() + this.#call.patienceMs
    for (;;) {
      const intent = await this.#device.api.cancelIntent({ ...this.#call, params: { id } }).catch((error: unknown) => {
        if (hasCode(error, 'wrong_status')) return this.read(id)
        throw error
      })
      if (!hasWarning(intent, 'no_voids_yet') || Date.now() >= giveUpAtMs) return intent
      await pause(MIN_POLL_MS, this.#call.signal)
    }
  }

  /** Follows the intent until it ends, or until the next step is not this device's. */
  async follow(first: Intent): Promise<Intent> {
    let intent = first
    let reported = ''
    let askedAtMs = 0
    for (;;) {
      assertSamePayment(this.#entry, intent)
      await this.#device.journal.link(intent.id, this.#entry)
      if (intent.continuesAs) {
        this.#count('redirections')
        intent = await this.read(intent.continuesAs)
        continue
      }

      const { id, status, next, blockedBy, refusal, warnings } = intent
      const state = [id, status, next, blockedBy, refusal?.code, ...warnings.map(({ code }) => code)].join()
      if (state === reported) await pause(Math.max(0, askedAtMs + MIN_POLL_MS - Date.now()), this.#call.signal)
      else if (!this.#canApprove(intent)) this.#plan.onUpdate?.(intent)
      reported = state
      askedAtMs = Date.now()

      const step = this.#entry.goal === 'pay' ? this.#payStep(intent) : this.#cancelStep(intent)
      const moved = await step.catch((error: unknown) => {
        if (hasCode(error, 'wrong_status')) return this.read(id)
        if (error instanceof ProvisoError && error.intent?.status === 'refused') return error.intent
        throw error
      })
      if (moved === null) return intent
      intent = moved
    }
  }

  /** Null where there is nothing more for this call to do. */
  async #payStep(intent: Intent): Promise<Intent | null> {
    const { api, journal } = this.#device
    const { id, next, status } = intent
    const entry = (await journal.find(this.#entry.id)) ?? this.#entry
    const isAccepted = isWanted(entry) && coversFee(entry, intent.terms)
    // The owner may approve an x402 payment anywhere, but only the call that will hand it to the seller signs it.
    const hasPartInX402 = status !== 'submitted' && (this.#plan.onSigned || this.#canApprove(intent))
    if (movementOf(entry.terms).fee.x402 && !hasPartInX402) return null
    if (isAccepted && this.#shouldRetry(entry, intent)) return this.#retry(entry, intent)
    // A write-off may have a void under way, but that can stall for good, as on a wallet that has been replaced.
    if (next === 'none' || status === 'unresolved' || this.#isHeldUpTooLong(intent)) return null
    // What is signed is followed whatever has been withdrawn since, unless it is stuck and this call cannot free it.
    if (status === 'submitted') return intent.actions.includes('retry') ? null : this.#wait(intent)
    // Voids are for the call that cancelled it, which may be on another device.
    if (!isAccepted || (next === 'sign' && status !== 'awaiting_signature')) return null

    switch (this.#canResend(entry, intent) ? 'sign' : next) {
      case 'approve':
        return this.#approve(intent)
      case 'release':
        assertAcceptedLately(entry)
        await this.#assertCanSignAnother(entry, intent)
        return api.releaseIntent({ ...this.#call, params: { id } })
      case 'sign': {
        this.#count('signatures')
        const signed = await signPayment(this.#device, entry, intent, this.#call)
        if (signed) this.#plan.onSigned?.(signed)
        return signed ? this.#submit(id, signed) : this.read(id)
      }
      case 'wait':
        return this.#wait(intent)
    }
  }

  async #cancelStep(intent: Intent): Promise<Intent | null> {
    if (intent.next === 'none' || hasWarning(intent, 'no_voids_yet')) return null
    if (intent.next === 'sign') {
      this.#count('signatures')
      return this.#submit(intent.id, await signVoids(this.#device, this.#entry, intent, this.#call.signal))
    }
    const outbid = hasWarning(intent, 'underpriced') ? await this.cancel(intent.id) : intent
    return outbid.next === 'wait' && !hasWarning(outbid, 'no_voids_yet') ? this.#wait(outbid) : outbid
  }

  /** A signature that never reached the host is worth sending late while its bytes live, since others may not be signed. */
  #canResend({ handover }: Entry, { status, transactions }: Intent): boolean {
    const isOnOffer = handover !== null && handover.unsigned[0] === transactions[0]?.unsigned
    return status === 'abandoned' && isOnOffer && this.#rounds.signatures === 0
  }

  #shouldRetry({ handover }: Entry, { actions, status }: Intent): boolean {
    if (!actions.includes('retry') || this.#rounds.retries >= MAX_ROUNDS.retries) return false
    if (status !== 'expired') return true
    // Another device may have reported the expiry as the outcome, so only a caller who has just asked can revive it.
    const isFirstStep = !this.#hasWaited && this.#rounds.retries === 0
    return this.#plan.mayReviveExpired === true && isFirstStep && canFollowUp(handover)
  }

  async #retry(entry: Entry, intent: Intent): Promise<Intent> {
    assertAcceptedLately(entry)
    this.#count('retries')
    try {
      return await this.#device.api.retryIntent({ ...this.#call, params: { id: intent.id } })
    } catch (error) {
      if (!(error instanceof ProvisoError) || !isPermanent(error.code)) throw error
      // A refused retry does not end the payment, whose earlier bytes could still land. So it is reported beside the
      // status.
      this.#rounds.retries = MAX_ROUNDS.retries
      return { ...intent, refusal: { code: error.code as ProblemCode, detail: error.message, params: error.params } }
    }
  }

  /** Whether it is time to tell the caller that the payment waits out a stop, or for someone else. */
  #isHeldUpTooLong(intent: Intent): boolean {
    const { isResuming, waitForApproval } = this.#plan
    const isRunRow = 'runRow' in intent.request
    // A stop may last for hours, and the results of a run's other rows wait for this one's too.
    if (haltOf(intent) && (isResuming || isRunRow)) return true
    // The wait for another user to open the recipient's account ends within minutes. An unattended caller has nobody to
    // release the payment afterwards, and a run starts no more rows once one is handed back open.
    const isUnattended = waitForApproval || (isRunRow && !isResuming)
    if (isUnattended && hasWarning(intent, 'awaits_opening')) return false
    this.#heldUpSinceMs = delayOf(intent) ? (this.#heldUpSinceMs ?? Date.now()) : null
    const patienceMs = isResuming ? RESUME_PATIENCE_MS : Math.max(RESUME_PATIENCE_MS, this.#call.patienceMs)
    return this.#heldUpSinceMs !== null && Date.now() - this.#heldUpSinceMs >= patienceMs
  }

  #canApprove({ id, next }: Intent): boolean {
    const { approve, approvesOnlyId = id } = this.#plan
    return next === 'approve' && approve !== undefined && id === approvesOnlyId && !this.#hasApproved
  }

  async #approve(intent: Intent): Promise<Intent | null> {
    const { approve, waitForApproval } = this.#plan
    if (!approve || !this.#canApprove(intent)) return waitForApproval ? this.#wait(intent) : null
    this.#hasApproved = true
    try {
      return await approve(intent)
    } catch (error) {
      // The same code may have approved it already, together with others.
      const latest = hasCode(error, 'invalid_code') ? await this.read(intent.id) : intent
      if (latest.next === 'approve') throw error
      return latest
    }
  }

  /**
   * The host says that what was signed is dead, and would release other bytes. Without proof of its own the device
   * will not sign those, so it ends the payment while that is still free.
   */
  async #assertCanSignAnother({ handover }: Entry, intent: Intent): Promise<void> {
    if (!handover || canFollowUp(handover)) return
    // Read after the journal, or a signature that another client on this store has just given would look dead.
    const latest = await this.read(intent.id)
    if (latest.next !== 'release' || hasWarning(latest, 'earlier_attempt_open')) return
    await this.cancel(intent.id)
    throw alreadySigned(intent.id, handover)
  }

  #submit(id: string, signed: string[]): Promise<Intent> {
    this.#hasWaited = true
    return this.#device.api.submitIntent({
      ...this.#call,
      params: { id },
      // Nothing lands before the seller has been handed it.
      query: { wait: this.#plan.onSigned ? 0 : WAIT_SECONDS },
      body: { signed },
    })
  }

  async #wait(intent: Intent): Promise<Intent> {
    const { id, blockedBy, replaces, status } = intent
    const isQueued = status === 'approved' && blockedBy !== null && !hasWarning(intent, 'behind_stuck_payment')
    // A wait ends early if the blocker needs help, so there is no need to ask about it before the first.
    if (blockedBy && blockedBy !== replaces && this.#hasWaited && !isQueued) await this.#voidIfLeftBehind(blockedBy)
    this.#hasWaited = true
    return this.#device.api.getIntent({
      ...this.#call,
      params: { id },
      query: { wait: isQueued ? QUEUE_WAIT_SECONDS : WAIT_SECONDS },
    })
  }

  async #voidIfLeftBehind(blockerId: string): Promise<void> {
    const { api, journal } = this.#device
    const blocker = await journal.find(blockerId)
    // Its own caller may yet come back for it, as a bot does after a crash. A cancellation cannot wait for that.
    if (this.#entry.goal === 'pay' && blocker && isWanted(blocker) && isAcceptedLately(blocker)) return
    const entryId = blocker?.id ?? blockerId
    const turn = turnOf({ id: entryId, goal: 'cancel' })
    // A wallet that is still signing it here may yet submit it.
    if (this.#turns.isTaken(turnOf({ id: entryId, goal: 'pay' })) || this.#turns.isTaken(turn)) return
    const call = { ...this.#call, params: { id: blockerId } }
    try {
      await this.#turns.take(turn, async () => {
        if (!['abandoned', 'unresolved'].includes((await api.getIntent(call)).status)) return
        const cancelled = await api.cancelIntent(call)
        if (cancelled.next !== 'sign') return
        // The host may call any number of intents blockers, so they all draw on the blocked one's budget.
        const signed = await signVoids(this.#device, this.#entry, cancelled, call.signal)
        await api.submitIntent({ ...call, body: { signed } })
      })
    } catch (error) {
      // It has moved on, or is another caller's to cancel: either way, wait.
      if (!hasCode(error, 'wrong_status', 'forbidden', 'not_found')) throw error
    }
  }

  #count(round: keyof typeof MAX_ROUNDS): void {
    if (++this.#rounds[round] <= MAX_ROUNDS[round]) return
    throw new ProvisoError('bad_reply', `The host is still not done after ${MAX_ROUNDS[round]} ${round}.`)
  }
}
