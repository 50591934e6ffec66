import { KINDS, kindOf } from '../../intents/kinds/index.ts'
import type { Terms } from '../../intents/terms.ts'

/** Whether this version of the SDK can read terms that came from a host. */
export function isWellFormed(terms: Terms): boolean {
  const isBaseUnits = (field: string): boolean => {
    const units: unknown = terms[field as keyof Terms]
    return typeof units === 'string' && /^\d{1,78}$/.test(units)
  }
  if (!Object.keys(KINDS).includes(terms?.kind)) return false
  const optional = 'maxRentRepayment' in terms ? ['maxRentRepayment'] : []
  return [...kindOf(terms).amountFields, ...optional].every(isBaseUnits)
}
