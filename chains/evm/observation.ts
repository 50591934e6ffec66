import type { EvmNetwork } from '../../intents/network.ts'
import { ifAllHaveLost } from '../nodes/unanimity.ts'
import { isPastDeadline, type Observation, submissionsOf } from '../transaction.ts'
import { type EvmCall, isSameCall } from './call.ts'
import type { EvmEntry } from './chain-data.ts'
import { deadlineMsOf } from './deadline.ts'
import { type Bid, readUnsigned } from './envelope.ts'
import { landingOf, type Receipt } from './receipt.ts'
import { isMarkedAsAnother } from './watermark.ts'

/** What one node has shown about one of a wallet's nonces. */
export type NonceUse =
  /** `finalAtMs` is the time of a final block at which it was unused too, where that was proved. */
  | { readonly state: 'unused'; readonly height: number; readonly finalAtMs?: number }
  | {
      readonly state: 'used'
      readonly height: number
      /** The block's time, once it is final. */
      readonly finalAtMs: number | null
      /** Null where no payment can be the same: a deployment, or an EIP-7702 authorization. */
      readonly call: (EvmCall & Bid) | null
      readonly receipt: Receipt | null
    }
  /** Used at or below `height`, further back than the node remembers. */
  | { readonly state: 'forgotten'; readonly height: number; readonly isFinal: boolean }

/** One node's answer about a nonce, with how far that node had got. Null is a node that proved nothing. */
export interface NodeAnswer {
  readonly head: number
  readonly use: NonceUse | null
}

/** Picks the best of the nodes' answers: one with final proof, or else that of the node that is furthest ahead. */
export function weigh(answers: readonly NodeAnswer[]): NonceUse | null {
  const uses = answers.toSorted((a, b) => b.head - a.head).map(({ use }) => use)
  const best =
    uses.find((use) => use?.state === 'used' && use.finalAtMs !== null && use.receipt !== null) ??
    uses.find((use) => use !== null && use.state !== 'forgotten')
  return best ?? ifAllHaveLost(uses, ({ state }) => state === 'forgotten')
}

/** The same sender, nonce, recipient, value and data is the same transaction, whatever its hash, unless it is another release. */
export function observationOf(network: EvmNetwork, entry: EvmEntry, use: NonceUse | null): Observation | null {
  if (use === null) return null
  const { height } = use
  if (use.state === 'unused') {
    // A node that has not reached the height of the last observation cannot contradict it.
    if (height < (entry.observation?.height ?? 0)) return null
    const isLate = isPastDeadline(entry) || (use.finalAtMs ?? 0) > deadlineMsOf(network, entry)
    return { state: 'pending', height, ...(isLate && { isPastDeadline: true }) }
  }
  if (use.state === 'forgotten') {
    return use.isFinal ? { state: 'untraceable', height } : { state: 'displaced', height, isUpperBound: true }
  }
  if (use.call && isReleaseOf(entry, use.call, use.receipt)) {
    return use.receipt && landingOf(entry, use.receipt, use.finalAtMs)
  }
  return { state: use.finalAtMs === null ? 'displaced' : 'dead', height }
}

function isReleaseOf(entry: EvmEntry, landed: EvmCall & Bid, receipt: Receipt | null): boolean {
  if (submissionsOf(entry).some(({ hash }) => hash === receipt?.transactionHash)) return true
  const released = readUnsigned(entry.unsigned)
  return isSameCall(landed, released) && !isMarkedAsAnother(landed, released, released.nonce)
}
