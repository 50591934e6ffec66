import type { Realm } from '../../intents/network.ts'
import type { PolicyPatch } from '../../policies/policy.ts'
import { readDollars } from './amounts.ts'
import type { GlobalOptions } from './options.ts'
import { networkId } from './program/syntax.ts'

export interface PolicyOptions extends GlobalOptions {
  readonly realm: Realm
  readonly perTransaction?: string
  readonly perDay?: string
  readonly perMonth?: string
  readonly allowance?: string
  readonly maxFee?: string
  readonly maxSlippageBps?: number
  readonly networks?: string[]
  readonly assets?: string[]
  readonly kinds?: string[]
}

/** The fields that were given. The host checks the words in the lists. */
export function policyOf(options: PolicyOptions): PolicyPatch {
  const fields = {
    perTransactionUsd: dollars(options.perTransaction),
    perDayUsd: dollars(options.perDay),
    perMonthUsd: dollars(options.perMonth),
    noCodePerDayUsd: dollars(options.allowance),
    maxFeeUsd: dollars(options.maxFee),
    maxSlippageBps: options.maxSlippageBps,
    networks: allowList(options.networks?.map(networkId)),
    assets: allowList(options.assets),
    kinds: allowList(options.kinds),
  }
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
}

function dollars(typed: string | undefined): string | undefined {
  return typed === undefined ? undefined : readDollars(typed)
}

export function allowList(items: string[] | undefined): string[] | null | undefined {
  return items?.join().toLowerCase() === 'all' ? null : items
}
