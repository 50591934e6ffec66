import { base58 } from '@scure/base'
import { ANY_ADDRESS, denyListEntry } from '../../intents/deny-list.ts'

const SOLANA_ADDRESS_BYTES = 32

/** Bitcoin's and Tron's addresses are base58 too, but shorter once decoded. */
export function isAddress(word: string): boolean {
  return ANY_ADDRESS.test(word) && (word.startsWith('0x') || base58.decode(word).length === SOLANA_ADDRESS_BYTES)
}

/** Every EVM, Solana and Sui address in a text. Going by their form suits OFAC's XML and CSV, and a plain list, alike. */
export function addressesIn(text: string): string[] {
  const words = text.match(/[0-9A-Za-z]{32,}/g) ?? []
  return [...new Set(words.filter(isAddress).map(denyListEntry))]
}
