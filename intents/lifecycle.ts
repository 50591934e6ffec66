const OUTCOMES = ['confirmed', 'failed', 'unresolved', 'cancelled', 'expired'] as const

/** Where each status may lead. A dead Solana or Sui transaction is the one way back to `approved`. */
export const TRANSITIONS = {
  awaiting_approval: ['approved', 'cancelled', 'expired'],
  approved: ['awaiting_signature', 'awaiting_approval', 'refused', 'cancelled', 'expired'],
  awaiting_signature: ['submitted', 'abandoned', 'approved', ...OUTCOMES],
  submitted: ['abandoned', 'approved', ...OUTCOMES],
  abandoned: ['awaiting_signature', 'submitted', 'approved', ...OUTCOMES],
  confirmed: ['submitted'],
  failed: ['submitted'],
  unresolved: ['confirmed', 'failed', 'cancelled', 'expired'],
  refused: [],
  cancelled: [],
  expired: [],
} as const

export type Status = keyof typeof TRANSITIONS
export const STATUSES = Object.keys(TRANSITIONS) as Status[]

/** Statuses with no outcome yet: somebody still has to act, or funds could still move. */
export const OPEN_STATUSES: readonly Status[] = [
  'awaiting_approval',
  'approved',
  'awaiting_signature',
  'submitted',
  'abandoned',
]

export const NEXT_STEPS = ['approve', 'release', 'sign', 'wait', 'none'] as const
export type NextStep = (typeof NEXT_STEPS)[number]

/** What a caller can do about an intent that is stuck. */
export const ACTIONS = ['retry', 'cancel', 'write-off'] as const
export type Action = (typeof ACTIONS)[number]

export function canMove(from: Status, to: Status): boolean {
  return (TRANSITIONS[from] as readonly Status[]).includes(to)
}
