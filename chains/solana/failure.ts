import { SYSTEM_PROGRAM_ADDRESS } from '@solana-program/system'
import type { FailureReason } from '../../intents/failure.ts'
import { TOKEN_PROGRAMS } from './addresses.ts'
import type { VisibleInstruction } from './message.ts'
import { jupiterReader } from './venues/jupiter-instruction.ts'
import { meteoraReader } from './venues/meteora-instruction.ts'

type ErrorCodes = Readonly<Record<number, FailureReason>>

const TOKEN_ERRORS: ErrorCodes = { 1: 'insufficient_funds', 17: 'token_blocked', 36: 'needs_memo' }
/** Each program numbers its own errors, so a code means nothing without the program that raised it. */
const PROGRAM_ERRORS: Readonly<Record<string, ErrorCodes>> = {
  [SYSTEM_PROGRAM_ADDRESS]: { 1: 'insufficient_funds' },
  ...Object.fromEntries(TOKEN_PROGRAMS.map((program) => [program, TOKEN_ERRORS])),
  [jupiterReader.program]: { 6001: 'price_moved' },
  [meteoraReader.program]: { 6002: 'price_moved' },
}
const VENUE_PROGRAMS: readonly string[] = [jupiterReader.program, meteoraReader.program]
/** The runtime writes this line. What a program logs has another prefix, so none can forge it. */
const PROGRAM_FAILED = /^Program (\w+) failed: /

/** The instruction that failed, with the program's own error code if it gave one. */
export function instructionErrorOf(err: unknown): { index: number; code: number | null; cause: unknown } | null {
  const [index, cause] = (err as { InstructionError?: [number, { Custom?: unknown }] } | null)?.InstructionError ?? []
  if (index === undefined) return null
  return { index, code: typeof cause?.Custom === 'number' ? cause.Custom : null, cause }
}

export function failureReasonOf(
  err: unknown,
  logs: readonly string[] | null | undefined,
  instructions: readonly VisibleInstruction[],
): FailureReason {
  if (err === 'AccountNotFound' || err === 'InsufficientFundsForFee') return 'insufficient_funds'
  const error = instructionErrorOf(err)
  if (!error) return 'unknown'
  if (error.cause === 'ComputationalBudgetExceeded') return 'out_of_gas'
  const called = instructions[error.index]?.program ?? ''
  // An error passes up unchanged through nested calls, and the innermost program is the first to log its failure.
  const innermost = logs?.map((line) => PROGRAM_FAILED.exec(line)?.[1]).find(Boolean) ?? called
  const code = error.code ?? -1
  const known = PROGRAM_ERRORS[innermost]?.[code] ?? PROGRAM_ERRORS[called]?.[code]
  return known ?? (VENUE_PROGRAMS.includes(called) ? 'pool_rejected' : 'unknown')
}
