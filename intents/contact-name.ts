import { distance } from 'fastest-levenshtein'
import { ACCOUNT } from '../words/en/account.ts'
import { plainName } from './plain-name.ts'
import { Problem } from './problem.ts'

/** Control and formatting characters, but for the two joiners that emoji and some scripts need. */
const UNPRINTABLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}]/gu

/** A name as it is stored and shown: on one line, with nothing hidden in it. */
export function cleanName(typed: string): string {
  const name = typed.normalize('NFC').replace(/\s+/g, ' ').replace(UNPRINTABLE, '').trim()
  if (plainName(name) === '') {
    throw new Problem('invalid_request', ACCOUNT.blankName, { field: 'name' })
  }
  // A model sees names, and must see no address.
  if (looksLikeAddress(name) || /^ct_/i.test(name)) {
    throw new Problem('invalid_request', ACCOUNT.nameLikeAddress, { field: 'name' })
  }
  return name
}

/** No contact has such a name. */
export function looksLikeAddress(text: string): boolean {
  return /[a-z0-9]{26}/i.test(text)
}

/** A plain name, and then each of its words. It is split once, since a search tries every name. */
export type NameParts = readonly [whole: string, ...words: string[]]

export function partsOf(name: string): NameParts {
  return [name, ...name.split(' ')]
}

/** Whether `wanted` might have meant `known`: it is a part of it, or a typo away from it or from a part. */
export function isCloseName(wanted: NameParts, known: NameParts): boolean {
  const [typed] = wanted
  const isTypoOf = (part: string): boolean =>
    typed.length > 4
      ? Math.abs(typed.length - part.length) <= 2 && distance(typed, part) <= 2
      : isOneSlipFrom(typed, part)
  return (
    wanted.includes(known[0]) || known.some((part) => (typed.length > 2 && part.startsWith(typed)) || isTypoOf(part))
  )
}

/** One letter is added, missing or wrong, or two neighbours have changed places. */
export function isOneSlipFrom(typed: string, word: string): boolean {
  if (Math.abs(typed.length - word.length) > 1) return false
  const at = [...typed].findIndex((letter, place) => letter !== word[place])
  const swapped = typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2)
  return distance(typed, word) <= 1 || swapped === word
}
