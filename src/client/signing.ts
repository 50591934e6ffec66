import { assertMatchesTerms, type Codec, mismatch } from '../../chains/codec.ts'
import { parseDecimal } from '../../intents/amount.ts'
import { type Catalogue, requireNetwork } from '../../intents/catalogue/index.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import type { Network } from '../../intents/network.ts'
import { describeAmount, spentAsset } from '../../intents/summary.ts'
import type { Terms } from '../../intents/terms.ts'
import { MINUTE_MS, SECOND_MS } from '../../intents/time.ts'
import { DEVICE_ERRORS } from '../../words/en/device-errors.ts'
import { SUMMARIES } from '../../words/en/summaries.ts'
import type { Voice } from '../../words/voice.ts'
import type { Intent } from '../protocol/intents.ts'
import { pause, throwIfAborted, untilAborted } from './abort.ts'
import type { Api } from './api.ts'
import { ProvisoError } from './errors.ts'
import { coversFee, type Entry, type Handover, isWanted, type Journal } from './journal.ts'
import type { Pins } from './pins.ts'
import { type Signer, signerFor } from './signer.ts'
import type { Store } from './store.ts'
import type { CallOptions } from './transport.ts'

/** What a client is made of. */
export interface Device {
  readonly api: Api
  readonly catalogue: Catalogue
  readonly voice: Voice
  readonly journal: Journal
  readonly pins: Pins
  readonly signers: readonly Signer[]
  readonly store: Store
  /** In whole coins of the asset that is sent. */
  readonly maxRentRepayment: string
}

/**
 * Longer than an honest host keeps an intent waiting. After that the person has given up on it, and may have paid
 * another way, so a host cannot save an acceptance for later.
 */
const MAX_ACCEPTANCE_AGE_MS = 90 * MINUTE_MS
/** The device's node may reach finality a little after the host's. */
const MAX_VERDICT_POLLS = 30

export function isAcceptedLately({ acceptedAtMs }: Entry): boolean {
  return Date.now() - (acceptedAtMs ?? 0) <= MAX_ACCEPTANCE_AGE_MS
}

/** Throws if the terms were accepted so long ago that they must be shown again. */
export function assertAcceptedLately(entry: Entry): void {
  if (!isAcceptedLately(entry)) throw new ProvisoError('acceptance_expired', DEVICE_ERRORS.acceptedTooLongAgo)
}

/**
 * The only path to a payment's signature, for an intent that is known to be an attempt at the entry's payment. The
 * signature is in the journal before it is returned. Null means that the moment passed while the wallet was signing;
 * that signature never leaves this function.
 */
export async function signPayment(
  device: Device,
  entry: Entry,
  intent: Intent,
  call: CallOptions,
): Promise<string[] | null> {
  const { signal } = call
  const { id } = intent
  if (!isWanted(entry) || !coversFee(entry, intent.terms)) return null
  assertAcceptedLately(entry)
  const terms = { ...entry.terms, maxFee: intent.terms.maxFee }
  const { network, signer } = walletOf(device, terms)
  const unsigned = unsignedOf(intent)
  assertRentWithinCap(device, terms)
  await device.pins.assertPinned({ id: entry.id, terms })
  assertMatchesTerms(signer.codec, network, terms, unsigned)

  const nonce = signer.codec.readNonce?.(network, unsigned.at(-1) as string)
  const isAuthorization = typeof nonce === 'string'
  // So every device that is shown this intent signs for one and the same payment.
  if (isAuthorization && !intent.replaces && nonce !== `0x${entry.digest}`)
    throw mismatch("its nonce is not this payment's")
  const earlier = entry.handover
  if (earlier && !excludes(signer.codec, network, earlier, unsigned))
    await assertDead(signer, network, earlier, id, signal)
  const { signed, hashes } = await signAll(signer, network, terms, unsigned, signal)

  let aliveAtSlot: number | null = null
  if (signer.lapses && !(earlier && isSame(earlier.unsigned, unsigned))) {
    // A signature that has not left the device is free to discard, so check that it is still wanted before it leaves.
    const [latest, slot] = await Promise.all([
      device.api.getIntent({ ...call, params: { id } }),
      signer.lapses.seeAlive(network, unsigned[0] as string),
    ])
    const offered = latest.transactions.map((transaction) => transaction.unsigned)
    if (latest.next !== 'sign' || !isSame(offered, unsigned)) return null
    aliveAtSlot = slot
  }

  throwIfAborted(signal)
  const recorded = await device.journal.amend(entry, (latest) => {
    if (!isWanted(latest)) return latest
    const known = latest.handover
    if (known && excludes(signer.codec, network, known, unsigned)) {
      return { ...latest, handover: { ...known, unsigned, hashes: [...new Set([...known.hashes, ...hashes])] } }
    }
    // Another client on this store may have handed something over in the meantime.
    if (known && !isSame(known.hashes, earlier?.hashes ?? [])) throw alreadySigned(id, known)
    return { ...latest, handover: { unsigned, hashes, aliveAtSlot, ...(isAuthorization && { isAuthorization }) } }
  })
  return isWanted(recorded) ? signed : null
}

/** The host sets the figure and names who gets it, and the device can check neither. */
export function assertRentWithinCap({ catalogue, voice, maxRentRepayment: cap }: Device, terms: Terms): void {
  const { maxRentRepayment } = movementOf(terms).fee
  if (!maxRentRepayment) return
  const asset = spentAsset(requireNetwork(catalogue, terms.network), terms)
  const capUnits = parseDecimal(cap, asset.decimals, asset.symbol)
  if (maxRentRepayment <= capUnits) return
  const figures = { amount: describeAmount(asset, maxRentRepayment, 'up'), limit: describeAmount(asset, capUnits) }
  throw new ProvisoError('fee_too_high', voice.say(SUMMARIES.rentTooHigh, figures), {
    params: { maxRentRepayment: cap },
  })
}

/** Whether at most one of two payments can land: they are the same bytes, or pay with the same nonce. */
function excludes({ readNonce }: Codec, network: Network, earlier: Handover, unsigned: readonly string[]): boolean {
  if (!readNonce) return isSame(earlier.unsigned, unsigned)
  return readNonce(network, earlier.unsigned.at(-1) as string) === readNonce(network, unsigned.at(-1) as string)
}

export function walletOf({ catalogue, signers }: Device, terms: Terms): { network: Network; signer: Signer } {
  const network = requireNetwork(catalogue, terms.network)
  return { network, signer: signerFor(signers, network, terms.from) }
}

export function unsignedOf({ transactions }: Intent): string[] {
  if (transactions.length === 0) throw new ProvisoError('bad_reply', 'The host asked for a signature of nothing.')
  return transactions.map(({ unsigned }) => {
    if (typeof unsigned === 'string') return unsigned
    throw new ProvisoError('frozen', DEVICE_ERRORS.nothingToSign)
  })
}

export async function signAll(
  signer: Signer,
  network: Network,
  terms: Terms,
  unsigned: readonly string[],
  signal: AbortSignal | undefined,
): Promise<{ signed: string[]; hashes: string[] }> {
  const signed: string[] = []
  const hashes: string[] = []
  for (const bytes of unsigned) {
    throwIfAborted(signal)
    const signature = await untilAborted(signer.sign(bytes, network), signal)
    hashes.push(await signer.codec.checkSigned(network, terms.from, bytes, signature))
    signed.push(signature)
  }
  return { signed, hashes }
}

async function assertDead(
  { lapses }: Signer,
  network: Network,
  earlier: Handover,
  id: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { unsigned, hashes, aliveAtSlot } = earlier
  for (let polls = 0; lapses && aliveAtSlot !== null && polls < MAX_VERDICT_POLLS; polls++) {
    const verdict = await lapses.judge(network, unsigned[0] as string, hashes, aliveAtSlot)
    if (verdict === 'dead') return
    if (verdict === 'unproved') break
    await pause(SECOND_MS / 2, signal)
  }
  throw alreadySigned(id, earlier)
}

export function alreadySigned(id: string, { hashes }: Handover): ProvisoError {
  return new ProvisoError('already_signed', DEVICE_ERRORS.alreadySigned, { params: { intent: id, hashes } })
}

function isSame(first: readonly (string | null)[], second: readonly string[]): boolean {
  return first.length === second.length && first.every((item, index) => item === second[index])
}
