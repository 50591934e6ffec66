export const SECOND_MS = 1000
export const MINUTE_MS = 60 * SECOND_MS
export const HOUR_MS = 60 * MINUTE_MS
export const DAY_MS = 24 * HOUR_MS

export function isoTime(timeMs: number): string {
  return new Date(timeMs).toISOString()
}

/** Like "3 hours", rounded up so that whoever waits that long is not early. */
export function describeWait(waitMs: number): string {
  const [unit, unitMs] =
    waitMs > 2 * DAY_MS ? ['day', DAY_MS] : waitMs > HOUR_MS ? ['hour', HOUR_MS] : ['minute', MINUTE_MS]
  const count = Math.max(1, Math.ceil(waitMs / unitMs))
  return `${count} ${unit}${count === 1 ? '' : 's'}`
}
