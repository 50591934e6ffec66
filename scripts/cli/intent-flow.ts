import { OPEN_STATUSES } from '../../intents/lifecycle.ts'
import type { FlowOptions, Intent, Review, Status } from '../../src/client/index.ts'
import { withCode } from './codes.ts'
import { kindOf } from './explain.ts'
import { EXIT_CODES } from './failure.ts'
import type { Session } from './session.ts'
import { field, paint, plain, progress } from './terminal.ts'

const WAITING_WORDS: Partial<Record<Status, string>> = {
  approved: 'Approved. Waiting for its turn…',
  awaiting_signature: 'Checking and signing…',
  submitted: 'Waiting for the chain…',
}

export const WITH_PROGRESS: FlowOptions = {
  onUpdate({ id, status }) {
    if (WAITING_WORDS[status]) progress(`${id}: ${WAITING_WORDS[status]}`)
  },
}

/** What a person must see before giving a code, in this machine's own words. */
export function showTerms({ summary, recipient, intent }: Review): void {
  const lines = [
    paint('bold', summary, process.stderr),
    ...(recipient ? [plain(`  To ${recipient.address}`)] : []),
    ...intent.warnings.map(({ detail }) => paint('yellow', `  Warning: ${detail}`, process.stderr)),
  ]
  process.stderr.write(`${lines.join('\n')}\n`)
}

/** Takes an intent as far as this seat can: through the code if there is someone to ask, and on to the chain. */
export async function finishIntent(session: Session, intent: Intent): Promise<Intent> {
  const { proviso } = session
  if (intent.next === 'none') return intent
  const review = await proviso.review(intent)
  if (intent.next !== 'approve') return proviso.complete(review, WITH_PROGRESS)
  showTerms(review)
  const finished = await withCode(session, (code) => proviso.complete(review, { ...WITH_PROGRESS, code }))
  // Without a code it is still noted, so that `intents resume` signs it once the owner has approved.
  return finished ?? proviso.complete(review)
}

export function describeIntent({ id, status, next, summary, refusal, outcome, warnings }: Intent): string[] {
  return [
    `${paint(status === 'confirmed' ? 'green' : 'yellow', status)} ${plain(summary)}`,
    field('Intent', id),
    ...warnings.map(({ detail }) => field('Warning', detail)),
    ...(refusal ? [field('Refusal', `${refusal.detail} (${refusal.code})`)] : []),
    ...(outcome?.failure ? [field('Cause', outcome.failure.detail)] : []),
    ...(outcome ? [field('Hash', outcome.hash), field('Explorer', outcome.explorerUrl)] : []),
    ...(next === 'approve' ? [field('Next', `The owner runs: proviso approve ${id}`)] : []),
    ...(status === 'abandoned' ? [field('Next', `It could still land. To void it: proviso intents cancel ${id}`)] : []),
  ]
}

/** Only `confirmed` is success. */
export function exitCodeOf({ status, refusal }: Intent): number {
  if (status === 'confirmed') return 0
  if (status === 'refused' && refusal) return EXIT_CODES[kindOf(refusal.code)]
  return OPEN_STATUSES.includes(status) ? EXIT_CODES.waiting : EXIT_CODES.failed
}

export function exitWithFirstFault(exitCodes: readonly number[]): void {
  process.exitCode = exitCodes.find((code) => code !== 0) ?? 0
}
