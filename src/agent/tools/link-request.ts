import { payeeOf } from '../draft.ts'
import type { Precondition } from './preconditions.ts'

/** A link's asset and amount fill in what the user left out. Where the two differ, the account refuses the payment. */
export const linkFillsGaps: Precondition = (draft) => {
  const { asset, amount } = payeeOf(draft)?.asks ?? {}
  return {
    ...draft,
    asset: draft.asset ?? asset ?? undefined,
    amount: draft.amount ?? (amount ? { value: amount, unit: 'asset' } : undefined),
  }
}
