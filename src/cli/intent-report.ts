import { BUILT_IN_CATALOGUE, requireNetwork } from '../../intents/catalogue/index.ts'
import { OPEN_STATUSES } from '../../intents/lifecycle.ts'
import { explorerLink } from '../../intents/network.ts'
import { describeOutcome } from '../../intents/summary.ts'
import type { Action, Intent, Review } from '../client/index.ts'
import { hasWarning } from '../client/review.ts'
import { type Explanation, explain, failureKindOf } from './explain.ts'
import { EXIT_CODES } from './failure.ts'
import { field, paint, plain } from './terminal.ts'

/** What went wrong with one of a command's several payments. The others are reported beside it. */
export type PaymentError = Explanation & { readonly id: string }

const PURPOSES: Record<Action, string> = {
  retry: 'carries it on',
  cancel: 'stops it',
  'write-off': 'counts it as spent, if it cannot be cancelled',
}

/** Prints what a person must see before approving, as worded by this machine and not by the host. */
export function showTerms({ summary, recipient, intent }: Review): void {
  const lines = [
    paint('bold', summary, process.stderr),
    ...(recipient ? [plain(`  To ${recipient.address}${recipient.isOneTime ? ', which is not a contact' : ''}`)] : []),
    ...(intent.replaces ? [plain(`  A retry of ${intent.replaces}`)] : []),
    ...intent.warnings.map(({ detail }) => paint('yellow', `  Warning: ${detail}`, process.stderr)),
  ]
  process.stderr.write(`${lines.join('\n')}\n`)
}

export function intentReport(intent: Intent): string[] {
  const { id, status, summary, replaces, refusal, outcome, warnings, actions } = intent
  const network = requireNetwork(BUILT_IN_CATALOGUE, intent.terms.network)
  const next = nextMove(intent)
  return [
    `${paint(status === 'confirmed' ? 'green' : 'yellow', status)} ${plain(summary)}`,
    field('Intent', id),
    ...(replaces ? [field('Replaces', replaces)] : []),
    ...warnings.map(({ detail }) => field('Warning', detail)),
    ...(refusal ? [field('Refusal', `${refusal.detail} (${refusal.code})`)] : []),
    ...(outcome?.failure ? [field('Cause', outcome.failure.detail)] : []),
    ...(outcome ? [field('Result', describeOutcome(network, intent.terms, outcome))] : []),
    ...hashesOf(intent).flatMap((hash) => [field('Hash', hash), field('Explorer', explorerLink(network, hash))]),
    ...(next ? [field('Next', next)] : []),
    ...actions.map((action, index) =>
      field(index === 0 ? 'Actions' : '', `proviso intents ${action} ${id}  # ${PURPOSES[action]}`),
    ),
  ]
}

/** What to look up on an explorer: what landed, or else whatever has been signed. */
function hashesOf({ outcome, transactions }: Intent): string[] {
  return outcome ? [outcome.hash] : transactions.flatMap(({ hash }) => hash ?? [])
}

function nextMove(intent: Intent): string | null {
  const { id, status, next, continuesAs, actions, blockedBy } = intent
  if (continuesAs) return `Another attempt has taken over: proviso intents show ${continuesAs}`
  if (next === 'approve') return `The owner runs: proviso approve ${id}`
  if (status === 'unresolved') return 'It may have been paid, or may still be. Do not pay it another way.'
  const isHeldUp = status === 'submitted' || (status === 'approved' && hasWarning(intent, 'behind_stuck_payment'))
  if (isHeldUp && blockedBy) return `It waits behind another: proviso intents show ${blockedBy}`
  // Only the caller that proposed an intent is offered actions on it, and only that caller can sign it.
  if (actions.length === 0 || status === 'submitted' || !OPEN_STATUSES.includes(status)) return null
  if (status !== 'abandoned') return `To accept these terms and go on: proviso intents retry ${id}`
  if (next === 'sign') return `It could still land until its voids are signed: proviso intents cancel ${id}`
  const isReleasedAgainSoon = next === 'wait' && !actions.includes('retry')
  return isReleasedAgainSoon
    ? `It could still land. To see it to its end: proviso intents retry ${id}`
    : 'It could still land, and holds its budget until it does or is cancelled.'
}

export function paymentError(id: string, error: unknown): PaymentError {
  return { id, ...explain(error) }
}

export function describeError({ id, detail }: PaymentError): string {
  return `${paint('red', 'error')} ${plain(`${id}: ${detail}`)}`
}

/** Whether the payment's end is still unknown, so that paying another way could pay twice. */
export function isUndecided({ status, continuesAs }: Intent): boolean {
  return OPEN_STATUSES.includes(status) || status === 'unresolved' || continuesAs !== null
}

/** A payment's exit code. Only `confirmed` is success, and it has failed only once it can no longer land. */
export function exitCodeOf(ended: Intent | PaymentError): number {
  if (!('terms' in ended)) return EXIT_CODES[ended.kind]
  if (ended.status === 'confirmed') return 0
  if (isUndecided(ended)) return EXIT_CODES.waiting
  return ended.refusal ? EXIT_CODES[failureKindOf(ended.refusal.code)] : EXIT_CODES.failed
}

/**
 * Sets the exit code for several payments. An undecided one takes priority, so that a script does not treat the command
 * as finished.
 */
export function exitWithFirstFault(exitCodes: readonly number[]): void {
  const isUnfinished = (code: number): boolean => code === EXIT_CODES.waiting || code === EXIT_CODES.unavailable
  const interruption = exitCodes.find((code) => code === EXIT_CODES.interrupted)
  process.exitCode = interruption ?? exitCodes.find(isUnfinished) ?? exitCodes.find((code) => code !== 0) ?? 0
}
