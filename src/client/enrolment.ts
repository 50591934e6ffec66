import { bytesToHex, randomBytes } from '@noble/hashes/utils.js'
import { type Store, Table } from './store.ts'

const TOKEN_BYTES = 16

/**
 * This device's token for getting an enrolment's secrets again. It is stored before its first use, so that it outlives
 * a reload. There is none where the platform has no secure randomness, since a guessable one would give them away.
 */
export async function enrolmentTokenOf(store: Store): Promise<string | undefined> {
  if (typeof crypto === 'undefined' || !crypto.getRandomValues) return undefined
  return new Table<string>(store, 'enrolment').update('token', (token) => token ?? bytesToHex(randomBytes(TOKEN_BYTES)))
}
