import { DAY_MS } from '../../../intents/time.ts'

const MONTHS = 'january february march april may june july august september october november december'.split(' ')
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ')
const DAYS_IN: Readonly<Record<string, number>> = { hour: 1 / 24, day: 1, week: 7, month: 30, year: 365 }
const NAMED = [...MONTHS, ...WEEKDAYS].join('|')

/** Finds a period among a question's words. What it matches is what `spanOf` takes. */
export const PERIOD = new RegExp(
  `\\b(since )?(today|yesterday|(last|past) \\d{1,3} (hour|day|week|month)s?|(this|last|past) (day|week|month|year)|(\\d{1,2} )?(?!may i)(${NAMED})( \\d{1,2}\\b)?)\\b`,
)

export interface Span {
  readonly sinceMs: number
  readonly untilMs?: number
  /** As it reads after a verb: "this week", "in March". */
  readonly name: string
}

/** Days are UTC's, and a week begins on Monday. A named day or month is the latest one that has begun. */
export function spanOf(period: string, nowMs: number): Span {
  if (period.startsWith('since ')) {
    const { sinceMs, name } = spanOf(period.slice('since '.length), nowMs)
    return { sinceMs, name: `since ${name.replace(/^(in|on) /, '')}` }
  }
  const now = new Date(nowMs)
  const [year, month] = [now.getUTCFullYear(), now.getUTCMonth()]
  const todayMs = nowMs - (nowMs % DAY_MS)
  const weekday = (now.getUTCDay() + 6) % 7
  const days = (agoDays: number, length: number, name: string): Span => {
    const sinceMs = todayMs - agoDays * DAY_MS
    return { sinceMs, untilMs: sinceMs + length * DAY_MS, name }
  }
  const months = (first: number, length: number, name: string): Span => {
    return { sinceMs: Date.UTC(year, first), untilMs: Date.UTC(year, first + length), name }
  }

  const back = period.startsWith('last') ? 1 : 0
  const [, count, unit = ''] = /^(?:past|last(?= \d| day)) (?:(\d+) )?(hour|day|week|month|year)/.exec(period) ?? []
  if (unit) return { sinceMs: nowMs - Number(count ?? 1) * (DAYS_IN[unit] ?? 1) * DAY_MS, name: `in the ${period}` }
  if (period.endsWith(' week')) return days(weekday + 7 * back, 7, period)
  if (period.endsWith(' month')) return months(month - back, 1, period)
  if (period.endsWith(' year')) return months(-12 * back, 12, period)

  const titled = period.replace(/[a-z]/, (letter) => letter.toUpperCase())
  if (WEEKDAYS.includes(period)) return days((weekday - WEEKDAYS.indexOf(period) + 7) % 7, 1, `on ${titled}`)
  const named = MONTHS.findIndex((name) => period.includes(name))
  if (named < 0) return days(period === 'yesterday' ? 1 : 0, 1, period)
  const [day] = /\d+/.exec(period) ?? []
  const first = Date.UTC(year, named, Number(day ?? 1)) > nowMs ? named - 12 : named
  if (!day) return months(first, 1, `in ${titled}`)
  return days((todayMs - Date.UTC(year, first, Number(day))) / DAY_MS, 1, `on ${titled}`)
}

export function dayOf(isoTime: string): string {
  return new Date(isoTime).toLocaleDateString('en-GB', { day: 'numeric', month: 'long', timeZone: 'UTC' })
}
