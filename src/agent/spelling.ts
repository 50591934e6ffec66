import { isOneSlipFrom } from '../../intents/contact-name.ts'

/**
 * The word that a mistyped one most likely is. People seldom get the first letter of a short word wrong, and
 * without that rule "day" would be "pay".
 */
export function respell(typed: string, words: readonly string[]): string | undefined {
  const squeezed = typed.replace(/(.)\1+/g, '$1')
  const isLikely = (word: string): boolean =>
    word[0] === typed[0] || word.length > 4 || (word[0] === typed[1] && word[1] === typed[0])
  if (!/^\p{L}{2,}$/u.test(typed)) return undefined
  return (
    words.find((word) => word === typed || word === squeezed) ??
    words.find((word) => isLikely(word) && isOneSlipFrom(typed, word))
  )
}
