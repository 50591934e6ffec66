import { generateSync } from 'otplib'
import { SECOND_MS } from '../../intents/time.ts'

const TIME_STEP_SECONDS = 30

export function timeStepAt(timeMs: number): number {
  return Math.floor(timeMs / SECOND_MS / TIME_STEP_SECONDS)
}

export function secondsLeftInStep(timeMs: number): number {
  return TIME_STEP_SECONDS - (Math.floor(timeMs / SECOND_MS) % TIME_STEP_SECONDS)
}

/** What an authenticator shows at that time. */
export function codeAt(secret: string, timeMs: number): string {
  return generateSync({ secret, epoch: Math.floor(timeMs / SECOND_MS) })
}
