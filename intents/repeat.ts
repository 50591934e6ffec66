import { formatAmount, parseDecimal } from './amount.ts'
import { BUILT_IN_CATALOGUE, requireNetwork } from './catalogue/index.ts'
import { digestOf } from './digest.ts'
import type { IntentRequest } from './request.ts'

/** At least as many as any asset has. */
const MAX_DECIMALS = 64

/**
 * The same for two requests that mean the same, however they were typed. `to` must be the contact's id. A transfer is
 * the same on any network of its realm, since someone whose payment fails on one often tries another.
 */
export function repeatDigest(request: IntentRequest): string {
  const { unit, value } = request.amount
  const amount = [formatAmount(parseDecimal(value, MAX_DECIMALS, unit), MAX_DECIMALS), unit]
  return digestOf(
    request.kind === 'transfer'
      ? [requireNetwork(BUILT_IN_CATALOGUE, request.network).realm, request.asset, ...amount, request.to]
      : [request.network, request.sell, ...amount, request.buy, request.amount.of === 'buy'],
  )
}
