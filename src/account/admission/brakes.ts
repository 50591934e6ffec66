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
/** These work however full the account is: the brakes, the ways to end what is open, and the way to empty it. */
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
