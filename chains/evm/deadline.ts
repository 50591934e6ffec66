import type { EvmNetwork } from '../../intents/network.ts'
import type { EvmEntry } from './chain-data.ts'
import { readUnsigned } from './envelope.ts'
import { VENUE_CODECS } from './venues/codecs.ts'

/** The time after which a released swap can only revert. Infinite for any other transaction. */
export function deadlineMsOf(network: EvmNetwork, { purpose, unsigned }: EvmEntry): number {
  if (purpose !== 'swap') return Infinity
  const call = readUnsigned(unsigned)
  return Math.min(...VENUE_CODECS.map((venue) => venue.deadlineMs(network, call) ?? Infinity))
}
