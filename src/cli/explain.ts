import { globSync } from 'node:fs'
import { CommanderError } from 'commander'
import { Problem, type ProblemParams } from '../../intents/problem.ts'
import { type ErrorCode, ProvisoError } from '../client/errors.ts'
import { Failure, type FailureKind } from './failure.ts'
import { PROJECT_PROFILE } from './profile.ts'

export interface Explanation {
  readonly kind: FailureKind
  readonly code: string
  readonly detail: string
  readonly params?: ProblemParams
  /** Only on an error about a payment. */
  readonly mayStillBePaid?: boolean
}

/** The kind of failure for each error code. A code that is not listed counts as a refusal. */
const FAILURE_KINDS: Partial<Record<ErrorCode, FailureKind>> = {
  invalid_request: 'usage',
  invalid_amount: 'usage',
  invalid_address: 'usage',
  unauthenticated: 'usage',
  not_found: 'usage',
  no_signer: 'usage',
  too_large: 'usage',
  misconfigured: 'usage',
  aborted: 'interrupted',
  internal_error: 'failed',
  bad_reply: 'failed',
  unreachable: 'unavailable',
  rate_limited: 'unavailable',
  chain_unavailable: 'unavailable',
  price_unavailable: 'unavailable',
  model_unavailable: 'unavailable',
  paused: 'unavailable',
}

const NEXT_MOVES: Partial<Record<ErrorCode, string>> = {
  unreachable: 'Is it running at PROVISO_URL?',
  address_not_shown: 'Approve it on this machine, or finish it where it was proposed.',
  contact_not_pinned: 'Use `proviso contacts pin`.',
}

const CARRY_ON =
  'Do not pay another way: `proviso intents resume` carries it on, or says how. If that finds nothing, mend the cause and ask again under the same idempotency key.'

/** A changed PROVISO_URL starts an empty store, which shows first as a contact that is not pinned. */
export function withStoreHint(code: string, detail: string): string {
  if (code !== 'contact_not_pinned' || globSync(`${PROJECT_PROFILE}/device-*.sqlite`).length < 2) return detail
  return `${detail} If the same host had another PROVISO_URL, its pins stayed behind: see \`proviso store --help\`.`
}

export function failureKindOf(code: ErrorCode): FailureKind {
  return FAILURE_KINDS[code] ?? 'refused'
}

/** Whether the payment that an error is about may still be made. Null if it is about none. */
export function outlookOf(error: unknown): boolean | null {
  const outlook = error instanceof Object ? Reflect.get(error, 'mayStillBePaid') : null
  return typeof outlook === 'boolean' ? outlook : null
}

export function explain(error: unknown): Explanation {
  const cause = explainCause(error)
  const mayStillBePaid = outlookOf(error)
  if (mayStillBePaid === null) return cause

  // The SDK's own errors already say whether the payment may still be made.
  const outlook = mayStillBePaid ? 'The payment may still be made.' : 'Nothing was paid.'
  const words = [
    cause.detail,
    ...(error instanceof ProvisoError ? [] : [outlook]),
    ...(mayStillBePaid ? [CARRY_ON] : []),
  ]
  // Exit codes 1 to 3 tell a script that the payment is over, so they are not used while it may still be made.
  const keepsKind = !mayStillBePaid || cause.kind === 'unavailable' || cause.kind === 'interrupted'
  return { ...cause, kind: keepsKind ? cause.kind : 'waiting', detail: words.join(' '), mayStillBePaid }
}

export function explainCause(error: unknown): Explanation {
  if (error instanceof Failure) return { kind: error.kind, code: error.kind, detail: error.message }
  if (error instanceof CommanderError) {
    return { kind: 'usage', code: 'usage', detail: error.message.replace(/^error: /, '') }
  }
  if (error instanceof ProvisoError || error instanceof Problem) {
    const { code, message, params } = error
    const detail = withStoreHint(code, [message, NEXT_MOVES[code]].filter(Boolean).join(' '))
    return { kind: failureKindOf(code), code, detail, params }
  }
  const isAboutPath = error instanceof Error && 'syscall' in error && 'path' in error
  const kind = isAboutPath ? 'usage' : 'failed'
  return { kind, code: kind, detail: error instanceof Error ? error.message : String(error) }
}
