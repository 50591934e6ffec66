import type { NetworkId } from '../../intents/catalogue/index.ts'
import type { Status } from '../../intents/lifecycle.ts'

/** An intent that is unresolved, or was released long ago and is not final. */
export type AttentionItem = {
  readonly id: string
  readonly user: string
  readonly network: NetworkId
  readonly status: Status
  readonly releasedAtMs: number
}

/** All of one account's items. It takes the place of that account's earlier report. */
export interface AttentionReport {
  readonly accountId: string
  readonly atMs: number
  readonly items: readonly AttentionItem[]
}

export interface AttentionFilter {
  readonly network: NetworkId | null
  readonly releasedFromMs: number
  readonly releasedUntilMs: number
  readonly maxItems: number
}

export type NetworkCount = { readonly network: NetworkId; readonly count: number; readonly oldestAtMs: number }

/** The oldest items that pass a filter, and counts of all that do. */
export interface AttentionList {
  readonly items: AttentionItem[]
  readonly counts: NetworkCount[]
}
