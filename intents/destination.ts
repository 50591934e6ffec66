import { digestOf } from './digest.ts'

/** What a Solana payment carries so that its recipient can tell which order or customer it is for. */
export interface Tags {
  readonly memo?: string
  readonly references?: string[]
}

/** Where a payment goes, without a name. */
export interface Destination extends Tags {
  readonly address: string
}

/** Leaves out those that are empty, so that equal tags have equal digests. */
export function tagsOf({ memo, references }: Tags): Tags {
  return { ...(memo && { memo }), ...(references?.length && { references }) }
}

export function hasTags(tags: Tags): boolean {
  return Object.keys(tagsOf(tags)).length > 0
}

export function isSameDestination(first: Destination, second: Destination): boolean {
  // Letter case is part of a base58 address, and only a checksum in a hex one. Sui's may lack its 0x.
  const fold = (address: string): string =>
    /^(?:0x)?([\da-f]{40}|[\da-f]{64})$/.exec(address.toLowerCase())?.[1] ?? address
  return fold(first.address) === fold(second.address) && digestOf(tagsOf(first)) === digestOf(tagsOf(second))
}
