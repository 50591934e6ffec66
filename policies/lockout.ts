import { DAY_MS, MINUTE_MS } from '../intents/time.ts'

const WRONG_CODES_PER_LOCK = 5
const FIRST_LOCK_MS = 15 * MINUTE_MS

export interface Lockout {
  readonly wrongCodes: number
  /** When the last wrong code came, or the lock that it brought ends. */
  readonly quietFromMs: number
  readonly lockedUntilMs: number
}

export const NO_LOCKOUT: Lockout = { wrongCodes: 0, quietFromMs: 0, lockedUntilMs: 0 }

/**
 * Every fifth wrong code locks for twice as long as the last, up to a day, and each quiet day forgives five. A right
 * code forgives none, or the owner's own approvals would keep giving an attacker more guesses.
 */
export function afterWrongCode(lockout: Lockout, nowMs: number): Lockout {
  const quietDays = Math.floor(Math.max(0, nowMs - lockout.quietFromMs) / DAY_MS)
  const wrongCodes = Math.max(0, lockout.wrongCodes - quietDays * WRONG_CODES_PER_LOCK) + 1
  if (wrongCodes % WRONG_CODES_PER_LOCK !== 0) return { ...lockout, wrongCodes, quietFromMs: nowMs }
  const lockedUntilMs = nowMs + Math.min(DAY_MS, FIRST_LOCK_MS * 2 ** (wrongCodes / WRONG_CODES_PER_LOCK - 1))
  return { wrongCodes, quietFromMs: lockedUntilMs, lockedUntilMs }
}
