import type { NetworkId } from '../../intents/catalogue/index.ts'
import { Problem } from '../../intents/problem.ts'

/** They are stored in one row, which holds 2 MB. */
const MAX_DENIED_ADDRESSES = 20_000

/** What the operator has switched off for every user. */
export interface Controls {
  /** Grows with each edit, so that a copy never goes back to an earlier state. */
  readonly version: number
  readonly pausedNetworks: readonly NetworkId[]
  readonly deniedAddresses: readonly string[]
}

export interface ControlsEdit {
  readonly list: 'pausedNetworks' | 'deniedAddresses'
  readonly action: 'add' | 'remove'
  readonly values: readonly string[]
}

export const NO_CONTROLS: Controls = { version: 0, pausedNetworks: [], deniedAddresses: [] }

/** Null if the list would be too long. */
export function edited(controls: Controls, { list, action, values }: ControlsEdit): Controls | null {
  const entries = new Set<string>(controls[list])
  for (const value of values) {
    if (action === 'add') entries.add(value)
    else entries.delete(value)
  }
  if (entries.size > MAX_DENIED_ADDRESSES) return null
  return { ...controls, version: controls.version + 1, [list]: [...entries].sort() }
}

export function listIsFull(): Problem {
  return new Problem('limit_reached', `The deny-list holds at most ${MAX_DENIED_ADDRESSES} addresses.`)
}
