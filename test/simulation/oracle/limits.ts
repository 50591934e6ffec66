import { DAY_MS } from '../../../intents/time.ts'

export const LIMIT_FIELDS = [
  'perTransactionUsd',
  'perDayUsd',
  'perMonthUsd',
  'noCodePerDayUsd',
  'newAddressPerDayUsd',
] as const
export type LimitField = (typeof LIMIT_FIELDS)[number]

/** What nobody can void any more is written off by itself after this long. */
export const STRANDED_GRACE_MS = 7 * DAY_MS

export interface Budget {
  readonly name: string
  readonly windowMs: number
  readonly dollars: number
}

export interface KeyLimits {
  readonly perDayUsd: number
  /** In place of the account's, where there is one. */
  readonly noCodePerDayUsd: number | null
}

export interface Circumstances {
  readonly keyId: string | null
  readonly isCodeApproved: boolean
  readonly contactId: string | null
  readonly isOneTime: boolean
}

/** What the person has asked for, kept apart from the account and worked out without the product's rules. */
export class Limits {
  readonly coolingOffMs: number
  isFrozen = false
  readonly keys = new Map<string, KeyLimits>()
  readonly revokedKeyIds = new Set<string>()
  readonly contactsAddedAtMs = new Map<string, number>()
  /** By intent: when the write-off that the person asked for has cooled off. */
  readonly writeOffsDueAtMs = new Map<string, number>()
  /** By network: when its wallet was replaced, or it was turned off. */
  readonly strandedAtMs = new Map<string, number>()
  readonly #dollars: Record<LimitField, number>
  readonly #loosenings = new Map<LimitField, { dollars: number; atMs: number }>()

  constructor(dollars: Record<LimitField, number>, coolingOffMs: number) {
    this.#dollars = { ...dollars }
    this.coolingOffMs = coolingOffMs
  }

  dollars(field: LimitField, nowMs: number): number {
    const loosening = this.#loosenings.get(field)
    return loosening && loosening.atMs <= nowMs ? loosening.dollars : this.#dollars[field]
  }

  /** Any write drops a loosening that waits, and a lower figure applies at once. */
  write(field: LimitField, dollars: number, nowMs: number): void {
    this.#dollars[field] = Math.min(dollars, this.dollars(field, nowMs))
    this.#loosenings.delete(field)
  }

  approveLoosening(field: LimitField, dollars: number, nowMs: number): void {
    this.#loosenings.set(field, { dollars, atMs: nowMs + this.coolingOffMs })
  }

  /** Null if nothing allows a payment with these attempts to be written off yet. */
  causeOfWriteOff(intentIds: readonly string[], networkId: string, nowMs: number): 'asked' | 'stranded' | null {
    if (intentIds.some((id) => nowMs >= (this.writeOffsDueAtMs.get(id) ?? Infinity))) return 'asked'
    return nowMs >= (this.strandedAtMs.get(networkId) ?? Infinity) + STRANDED_GRACE_MS ? 'stranded' : null
  }

  budgetsFor({ keyId, isCodeApproved, contactId, isOneTime }: Circumstances, nowMs: number): Budget[] {
    const daily = (name: string, dollars: number): Budget => ({ name, windowMs: DAY_MS, dollars })
    const key = this.keys.get(keyId ?? '')
    const budgets = [
      daily('day', this.dollars('perDayUsd', nowMs)),
      { name: 'month', windowMs: 30 * DAY_MS, dollars: this.dollars('perMonthUsd', nowMs) },
    ]
    if (key) budgets.push(daily(`day of ${keyId}`, key.perDayUsd))
    if (isOneTime || nowMs < (this.contactsAddedAtMs.get(contactId ?? '') ?? -Infinity) + this.coolingOffMs) {
      budgets.push(daily('new-address', this.dollars('newAddressPerDayUsd', nowMs)))
    }
    if (isCodeApproved) return budgets
    const own = key?.noCodePerDayUsd ?? null
    const allowance = own ?? this.dollars('noCodePerDayUsd', nowMs)
    return [...budgets, daily(own === null ? 'no-code' : `no-code of ${keyId}`, allowance)]
  }
}
