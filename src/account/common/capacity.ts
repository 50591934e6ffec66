import { Problem } from '../../../intents/problem.ts'
import type { Context } from './context.ts'

/**
 * Past this share of the account's storage, a caller may start nothing new. API keys are stopped before the owner is.
 */
const SHARE_OF_STORAGE = { key: 0.5, person: 0.8, support: 1, host: 1 } as const

export function isFullForCaller({ store, config, actor }: Context): boolean {
  return store.sql.sizeBytes() >= config.maxAccountBytes * SHARE_OF_STORAGE[actor.type]
}

export function accountFull({ actor }: Context): Problem {
  const who = actor.type === 'key' ? 'API keys' : 'anything new'
  return new Problem(
    'account_full',
    `The account's history has no more room for ${who}. Freezing, cancelling and deleting the account still work.`,
  )
}
