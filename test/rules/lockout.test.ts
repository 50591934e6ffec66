import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../intents/time.ts'
import { afterWrongCode, NO_LOCKOUT } from '../../policies/lockout.ts'
import { RUNS } from './inputs.ts'

const YEAR_MS = 365 * DAY_MS
/** Five a day, and the 40 that come before the lock has grown to a day. At 3 in a million each, that is 0.56%. */
const MOST_GUESSES_A_YEAR = 5 * 365 + 40

/** A guesser who waits out each lock, and then the next of these pauses, over and over. */
function guessesInAYear(pausesMs: readonly number[]) {
  let [lockout, nowMs, guesses] = [NO_LOCKOUT, 0, 0]
  while (nowMs < YEAR_MS && guesses <= MOST_GUESSES_A_YEAR) {
    lockout = afterWrongCode(lockout, nowMs)
    nowMs = Math.max(nowMs, lockout.lockedUntilMs) + (pausesMs[guesses++ % pausesMs.length] ?? 0)
  }
  return guesses
}

test('no pattern of pauses gets more than five guesses a day over a year', () => {
  const pause = fc.oneof(
    { weight: 8, arbitrary: fc.constant(0) },
    { weight: 1, arbitrary: fc.constantFrom(DAY_MS - 1, DAY_MS, 2 * DAY_MS, 7 * DAY_MS) },
    { weight: 1, arbitrary: fc.nat(2 * DAY_MS) },
  )
  return fc.assert(
    fc.property(fc.array(pause, { minLength: 1, maxLength: 60, size: 'max' }), (pausesMs) => {
      expect(guessesInAYear(pausesMs)).toBeLessThanOrEqual(MOST_GUESSES_A_YEAR)
    }),
    { ...RUNS, examples: [[[0]], [[0, 0, 0, DAY_MS]], [[0, 0, 0, 0, DAY_MS]]] },
  )
})

test('every fifth wrong code locks for twice as long, up to a day', () => {
  let lockout = NO_LOCKOUT
  const locksMs = Array.from({ length: 45 }, () => {
    const nowMs = lockout.lockedUntilMs
    lockout = afterWrongCode(lockout, nowMs)
    return lockout.lockedUntilMs - nowMs
  })
  const expectedMs = [15 * MINUTE_MS, 30 * MINUTE_MS, ...[1, 2, 4, 8, 16, 24, 24].map((hours) => hours * HOUR_MS)]
  expect(locksMs).toEqual(expectedMs.flatMap((lockMs) => [0, 0, 0, 0, lockMs]))
})

test('someone who mistypes a few times a week is never locked out', () => {
  let lockout = NO_LOCKOUT
  for (let nowMs = 0; nowMs < YEAR_MS; nowMs += 2 * DAY_MS)
    lockout = afterWrongCode(afterWrongCode(lockout, nowMs), nowMs)
  expect(lockout.lockedUntilMs).toBe(0)
})
