import type { OperationName } from '../operations.ts'

/** The calls by which an owner stops money from moving. */
export const BRAKES: readonly OperationName[] = [
  'freeze',
  'freezeUser',
  'revokeKey',
  'cancelChange',
  'cancelIntent',
  'deleteContact',
  'patchPolicy',
]
/** These work however full the account is: stopping payments, ending open intents, and deleting the account. */
const NEVER_REFUSED: readonly OperationName[] = [
  ...BRAKES,
  'releaseIntent',
  'submitIntent',
  'writeOffIntent',
  'deleteAccount',
  'approve',
]

export function worksWhenFull(name: OperationName): boolean {
  return NEVER_REFUSED.includes(name)
}
