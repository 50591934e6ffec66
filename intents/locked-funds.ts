import type { Asset } from './network.ts'
import { describeAmount } from './summary.ts'

export const LOCK_REASONS = ['frozen', 'auxiliary_account'] as const

/** Tokens that a wallet owns, but that no payment can spend. */
export interface LockedFunds {
  readonly reason: (typeof LOCK_REASONS)[number]
  readonly amount: bigint
}

/** Sentences to follow a refusal for lack of money, each after a space. Empty if nothing is locked. */
export function explainLocked(asset: Asset, locked: readonly LockedFunds[] = []): string {
  const sentences = locked.map(({ reason, amount }) =>
    reason === 'frozen'
      ? ` ${describeAmount(asset, amount)} is frozen by the token's issuer, and only the issuer can thaw it.`
      : ` ${describeAmount(asset, amount)} is in an auxiliary token account: move it to the wallet's associated token account to spend it here.`,
  )
  return sentences.join('')
}

/** A few words to follow a balance in a list. Empty if nothing is locked. */
export function noteLocked(locked: readonly Pick<LockedFunds, 'reason'>[] = []): string {
  const places = locked.map(({ reason }) => (reason === 'frozen' ? 'frozen' : 'in an auxiliary account'))
  return places.length > 0 ? ` (includes tokens that cannot be spent: ${places.join(', ')})` : ''
}
