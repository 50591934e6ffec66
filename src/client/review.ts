import { type Catalogue, requireNetwork } from '../../intents/catalogue/index.ts'
import { type Destination, type Tags, tagsOf } from '../../intents/destination.ts'
import { digestOf, termsDigest } from '../../intents/digest.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { byRecipient, type FeePayer } from '../../intents/movement.ts'
import { nativeAsset } from '../../intents/network.ts'
import {
  describeAmount,
  describeExchange,
  describeOutcome,
  describeRent,
  describeSpent,
  summarise,
} from '../../intents/summary.ts'
import type { Terms } from '../../intents/terms.ts'
import { visibleAddress } from '../../intents/typed-address.ts'
import { chooseVoice } from '../../words/choose.ts'
import { DEVICE_ERRORS } from '../../words/en/device-errors.ts'
import { SUMMARIES } from '../../words/en/summaries.ts'
import type { Say } from '../../words/sentence.ts'
import type { Speaker, Voice } from '../../words/voice.ts'
import type { Intent, Warning } from '../protocol/intents.ts'
import { ProvisoError } from './errors.ts'
import type { PinCheck, Pins } from './pins.ts'
import { isWellFormed } from './well-formed.ts'

/** An intent's terms in the device's own words, from its own catalogue. Show these, not `summary` or `display`. */
export interface Review {
  readonly id: string
  readonly digest: string
  readonly terms: Terms
  /** Like "Send 25 USDC to Alice on Base. Fee at most 0.00001 ETH." */
  readonly summary: string
  readonly network: string
  /** Like "25 USDC". */
  readonly amount: string
  readonly maxFee: string
  /** With `network` or `sponsor`, the sender pays no fee. */
  readonly feePayer: FeePayer
  /** Like "0.21 USDC": the most that also leaves, to repay a sponsor that opens the recipient's account. */
  readonly maxRentRepayment?: string
  /** Null for a swap. A one-time recipient's `name` is its whole address: never shorten it. */
  readonly recipient: ({ readonly name: string; readonly isOneTime?: true } & Destination) | null
  /** What this device knows of a contact's address. Look at it before asking for approval. */
  readonly pin?: PinCheck
  /** Null for a transfer. */
  readonly minReceived: string | null
  /** Once it has landed: what was really received and paid in fees, on the host's word. */
  readonly outcome: string | null
  /** The host's own view: status, warnings and dollar values. */
  readonly intent: Intent
}

/** `locale` is the device's own unless it is given. English is written with its decimal mark too. */
export function deviceVoice(locale: string | undefined, languages: readonly Speaker[]): Voice {
  // Phones write their locale as "de_DE".
  const tag = locale?.replace(/_/g, '-') ?? new Intl.NumberFormat().resolvedOptions().locale
  return chooseVoice([tag], languages, tag)
}

interface Wording {
  readonly catalogue: Catalogue
  readonly voice: Voice
}

/** A review for a person: it says what the pins know of the recipient, and calls a contact by this device's name for it. */
export async function reviewWithPin(device: Wording & { readonly pins: Pins }, intent: Intent): Promise<Review> {
  const shown = verifiedCopy(intent)
  const isAwaited = intent.next === 'approve' && hasWarning(intent, 'contact_awaits_approval')
  const pin = await device.pins.check(shown, isAwaited)
  return {
    ...shown,
    ...wordTerms(device, pin ? withName(shown.terms, pin.name) : shown.terms, intent),
    ...(pin && { pin }),
  }
}

export function reviewOf(device: Wording, intent: Intent): Review {
  const shown = verifiedCopy(intent)
  return { ...shown, ...wordTerms(device, shown.terms, intent) }
}

/** A copy, so that what is shown stays what is signed whatever becomes of the reply. */
function verifiedCopy({ id, digest, terms }: Intent): Identified {
  const copy = JSON.parse(JSON.stringify({ id, digest, terms }))
  assertDigest(copy)
  return copy
}

function withName(terms: Terms, name: string): Terms {
  return { ...terms, to: { ...movementOf(terms).recipient, name } } as Terms
}

function wordTerms(
  { catalogue, voice: { say } }: Wording,
  terms: Terms,
  intent: Intent,
): Omit<Review, keyof Identified> {
  const network = requireNetwork(catalogue, terms.network)
  const local = (amount: string): string => say(SUMMARIES.amount, { amount })
  const minReceived = describeExchange(network, terms)
  const rent = describeRent(network, terms)
  return {
    summary: [summarise(network, terms, undefined, say), ...describeTags(movementOf(terms).recipient, say)].join(' '),
    network: network.name,
    amount: local(describeSpent(network, terms)),
    maxFee: local(describeAmount(nativeAsset(network), movementOf(terms).fee.max, 'up')),
    feePayer: movementOf(terms).fee.payer,
    ...(rent && { maxRentRepayment: local(rent) }),
    recipient: byRecipient(movementOf(terms).recipient, {
      sender: () => null,
      contact: (to) => ({ name: to.name, address: to.address, ...tagsOf(to) }),
      oneTime: (to) => ({ name: to.address, address: to.address, isOneTime: true as const, ...tagsOf(to) }),
    }),
    minReceived: minReceived && local(minReceived),
    outcome: intent.outcome && describeOutcome(network, terms, intent.outcome, say),
    intent,
  }
}

/** A memo or a reference can choose who is credited, so an app that shows only the summary must show them too. */
function describeTags({ memo, references }: Tags, say: Say): string[] {
  return [
    ...(memo ? [say(SUMMARIES.memo, { memo: JSON.stringify(visibleAddress(memo)) })] : []),
    ...(references?.length ? [say(SUMMARIES.references, { count: references.length })] : []),
  ]
}

type Identified = Pick<Review, 'id' | 'digest' | 'terms'>

/** Throws unless the digest is that of the id and the terms. */
export function assertDigest({ id, digest, terms }: Identified): void {
  assertWellFormed(terms)
  if (termsDigest(id, terms) !== digest) throw termsChanged(id)
}

/** Throws unless `intent` has the terms that were shown, or is a retry of them. */
export function assertSamePayment(shown: Identified, intent: Identified): void {
  assertDigest(intent)
  const isSame = intent.id === shown.id ? intent.digest === shown.digest : isRetryOf(shown.terms, intent.terms)
  if (!isSame) throw termsChanged(shown.id)
}

/** A retry may differ only in its fee. */
export function isRetryOf(earlier: Terms, later: Terms): boolean {
  return digestOf(earlier) === digestOf({ ...later, maxFee: earlier.maxFee })
}

/** The warning that says which stop a payment waits out, if any does. */
export function haltOf({ warnings }: Intent): Warning | undefined {
  return warnings.find(({ code }) => ['frozen', 'suspended', 'paused', 'denied_address'].includes(code))
}

/** The warning that says whom else a payment waits for: its blocker, the sponsor or another user. */
export function delayOf({ warnings }: Intent): Warning | undefined {
  return warnings.find(({ code }) => ['behind_stuck_payment', 'not_relayed', 'awaits_opening'].includes(code))
}

export function hasWarning({ warnings }: Intent, code: string): boolean {
  return warnings.some((warning) => warning.code === code)
}

function termsChanged(id: string): ProvisoError {
  return new ProvisoError('digest_mismatch', DEVICE_ERRORS.termsChanged, {
    params: { intent: id },
  })
}

function assertWellFormed(terms: Terms): void {
  if (!isWellFormed(terms))
    throw new ProvisoError('bad_reply', "This version of the SDK cannot read the intent's terms.")
}
