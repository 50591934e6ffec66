import { existsSync } from 'node:fs'
import { looksLikeAddress } from '../../../intents/contact-name.ts'
import { parsePaymentLink, whyNotLookedUp } from '../../../intents/payment-link.ts'
import { readAll } from '../../client/app.ts'
import { boundRequest } from '../../client/bounds.ts'
import { hasCode, withOutlook } from '../../client/errors.ts'
import { CODES_SILENT_ON_KEY } from '../../client/execute.ts'
import type { Bounds, IntentRequest, NetworkId } from '../../client/index.ts'
import { isSameName } from '../../client/pins.ts'
import { HOST_FIGURES, parseAmountArgument } from '../amounts.ts'
import { usageFailure } from '../failure.ts'
import { carryOn, withDefaultOutlook } from '../intent-flow.ts'
import { exitCodeOf, intentReport } from '../intent-report.ts'
import type { GlobalOptions } from '../options.ts'
import { type CliSession, openSession } from '../session.ts'
import { field, plain, report } from '../terminal.ts'
import { watch } from '../watch.ts'
import { readOwnCatalogue } from '../worker-config.ts'
import type { FileOptions } from './pay-file.ts'

interface PaymentOptions extends GlobalOptions, Bounds {
  readonly network?: NetworkId
  readonly dryRun?: boolean
  readonly note?: string
  readonly idempotencyKey?: string
}

interface SwapOptions extends PaymentOptions {
  readonly of?: 'sell' | 'buy'
  readonly slippageBps?: number
}

export function send(typedAmount: string, asset: string, words: string[], options: PaymentOptions): Promise<void> {
  const to = withoutLeading('to', words).join(' ')
  if (looksLikeAddress(to) && !to.startsWith('ct_')) return payLink(to, typedAmount, asset, options)
  return asPayment(options, async () => {
    const amount = parseAmountArgument(typedAmount)
    const session = await openSession(options, { willSign: !options.dryRun, network: options.network })
    const network = options.network ?? (await onlyNetwork(session, [asset], to))
    await pay(session, { kind: 'transfer', network, asset, to, amount }, options)
  })
}

/** `proviso pay` takes a link or a file. */
export async function payLinkOrFile(
  target: string,
  typedAmount: string | undefined,
  typedAsset: string | undefined,
  options: PaymentOptions & FileOptions,
): Promise<void> {
  const isFile =
    options.run !== undefined || /^[^?]*\.(csv|tsv|txt|xlsx?|ods|numbers)$/i.test(target) || existsSync(target)
  const given = isFile
    ? { 'An amount': typedAmount, '--idempotency-key': options.idempotencyKey, '--max-amount': options.maxAmount }
    : { '--asset': options.asset, '--decimal-mark': options.decimalMark }
  const [stray] = Object.entries(given).find(([, value]) => value !== undefined) ?? []
  if (stray)
    throw usageFailure(isFile ? `${stray} is not for a file, which takes --run NAME.` : `${stray} is for a file.`)
  return isFile
    ? (await import('./pay-file.ts')).payFile(target, options)
    : payLink(target, typedAmount, typedAsset, options)
}

function payLink(
  address: string,
  typedAmount: string | undefined,
  typedAsset: string | undefined,
  options: PaymentOptions,
): Promise<void> {
  return asPayment(options, async () => {
    const session = await openSession(options, { willSign: !options.dryRun, network: options.network })
    const link = parsePaymentLink(address, await readOwnCatalogue(session.profile))
    const [value, asset] = [typedAmount ?? link.amount, typedAsset ?? link.asset]
    if (!value || !asset) throw usageFailure('That does not say how much of what. Add it, like: 25 USDC')
    const [linked, ...others] = link.networks
    const network =
      options.network ?? (linked && others.length === 0 ? linked : await onlyNetwork(session, [asset], link.networks))
    await pay(
      session,
      { kind: 'transfer', network, asset, to: { address }, amount: parseAmountArgument(value) },
      options,
    )
  })
}

export function swap(typedAmount: string, sell: string, words: string[], options: SwapOptions): Promise<void> {
  return asPayment(options, async () => {
    const amount = { ...parseAmountArgument(typedAmount), of: options.of }
    const [buy, ...surplus] = withoutLeading('for|to|into', words)
    if (!buy || surplus.length > 0) throw usageFailure('Expected one asset to buy. Name a network with --network.')
    const session = await openSession(options, { willSign: !options.dryRun, network: options.network })
    const network = options.network ?? (await onlyNetwork(session, [sell, buy]))
    await pay(session, { kind: 'swap', network, sell, buy, amount, slippageBps: options.slippageBps }, options)
  })
}

/**
 * Runs a payment command, and marks whether a failure may still be paid. One from before the SDK is called has paid
 * nothing, unless an earlier run used the same idempotency key.
 */
function asPayment({ dryRun, idempotencyKey }: PaymentOptions, command: () => Promise<void>): Promise<void> {
  if (dryRun) return command()
  if (idempotencyKey === undefined) return withDefaultOutlook(false, command)
  return command().catch((error: unknown) => {
    // Its exit code would otherwise say that the payment ended unpaid, which only the host can know.
    throw hasCode(error, ...CODES_SILENT_ON_KEY) && error.mayStillBePaid === null ? withOutlook(error, true) : error
  })
}

async function pay(session: CliSession, typed: IntentRequest, options: PaymentOptions): Promise<void> {
  const { proviso, profile } = session
  const { idempotencyKey, maxFee, maxAmount = HOST_FIGURES.maxAmount, minReceived = HOST_FIGURES.minReceived } = options
  const bounded = boundRequest(
    await readOwnCatalogue(profile),
    { ...typed, note: options.note },
    { maxAmount, minReceived, maxFee },
  )
  if (options.dryRun) {
    const quote = await proviso.api.proposeIntent({ body: bounded.request, query: { dryRun: true } })
    const code = quote.status === 'awaiting_approval' ? 'It would need a code.' : 'It would need no code.'
    const warnings = quote.warnings.map(({ detail }) => field('Warning', detail))
    return report(options, quote, [plain(quote.summary), ...warnings, field('Dry run', code)])
  }
  const proposed = await watch((flow) => proviso.execute(bounded.request, { ...flow, idempotencyKey }))
  const intent = await carryOn(session, proposed, maxFee === undefined ? undefined : BigInt(bounded.maxFee))
  process.exitCode = exitCodeOf(intent)
  report(options, intent, intentReport(intent))
}

function withoutLeading(pattern: string, words: readonly string[]): readonly string[] {
  return words.length > 1 && new RegExp(`^(${pattern})$`, 'i').test(words[0] ?? '') ? words.slice(1) : words
}

/**
 * The one network that has these assets and suits the contact or the link. If several do, the command stops and does
 * not guess.
 */
async function onlyNetwork(
  { proviso }: CliSession,
  typedSymbols: string[],
  payee?: string | readonly NetworkId[],
): Promise<NetworkId> {
  const [recipient, linked] = typeof payee === 'string' ? [payee] : [undefined, payee]
  const symbols = typedSymbols.map((symbol) => symbol.trim().toUpperCase())
  const [networks, contacts] = await Promise.all([
    proviso.api.getNetworks(),
    recipient ? readAll(proviso.api.listContacts) : [],
  ])
  const contact = contacts.find(({ id, name }) => id === recipient || isSameName(name, recipient ?? ''))
  const listing = networks.items.filter(
    ({ id, assets }) =>
      (linked?.includes(id) ?? true) &&
      symbols.every((wanted) => assets.some(({ symbol }) => symbol.toUpperCase() === wanted)),
  )
  const reachable = listing.filter(({ id }) => contact?.addresses[id])
  const [network, ...others] = (reachable.length > 0 ? reachable : listing).map(({ id }) => id)
  if (!network) throw usageFailure(`No network here has ${symbols.join(' and ')}.`)
  if (others.length > 0) {
    // A name like vitalik.eth is refused on every network, so say that instead of asking for one.
    const refusal = recipient && !contact && whyNotLookedUp(recipient)
    throw usageFailure(refusal || `Which network? Add --network with one of: ${[network, ...others].join(', ')}.`)
  }
  return network
}
