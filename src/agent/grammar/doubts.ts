import type { Term } from './terms.ts'
import { isHedged } from './topics.ts'

/** Turns of phrase whose every word is known, and which still ask for no payment. */
const FALSE_FRIENDS = [
  /(?<!\b(send|pay) )\b(the|my|our|that|this) AMOUNT( ASSET)? (payment|transfer)\b/, // drop the 5 SOL payment
  /(^|\b(drop|toss|chuck) )(the|my|that|this) AMOUNT ASSET to NAME|^AMOUNT.* (yesterday|last \w+)\b/, // an earlier one
  /\b(the|my|that) AMOUNT ASSET (sent|paid|transferred|wired)\b|\bjust put\b/, // it has happened
  /\bsell (my |the )?ASSET for AMOUNT/, // perhaps a price to wait for
  /AMOUNT.*(?<!good) morning\b/, // a time, not a greeting
  /AMOUNT and AMOUNT/, // 2 hundred and fifty
  /\band (some(one|body)|buddy|bro|dude|mate|man) AMOUNT/, // one more recipient, but no contact
  /\buse AMOUNT ASSET on\b/, // a coin or a network
  /\bget\b.*\bback\b/, // get my 5 SOL back
  /\bher NAME/, // somebody else's Mom
  /AMOUNT.* (um|uh|oh)\b(?!( ,)? (and|also))/, // Dave 2 SOL, um, Bob 2 SOL
  /\bhmm\b|(\. \.|…)$/, // thinking aloud, or trailing off
  /\b(oh|yeah)( ,)? (right|sure|great|perfect|cool|yeah)\b|^sure\b.*\bjust\b|\b(great|perfect|cool)\b.*\bagain\b/, // sarcasm
]
/** What a share can be of, besides the balance. */
const ANOTHER_WHOLE =
  /\b(owe|needs|tip|refund|reimburse|repay|settle|back|payment|more|another|rest|remainder|(full|whole|entire) amount)\b/

/** What makes a question a request. */
const ASKS_FOR_IT = /^(can|could|would|will) (you|u|ya|we|i)\b|\byou (can|could)$|\bmind \w+ing$|^(please|pls|plz)$/
/** What may stand beside a name that is given as an answer or a correction. */
const INTRODUCES_NAME = /^(\P{L}+|no|nope|nah|actually|yes|yeah|ok|okay|oh|um|uh|just|please|pls|plz)$/u
export const INTERJECTION = /^(no|nope|nah|wait|hold on|hang on|sorry|oops|whoops|my bad|my mistake)$/

/** Whether a message only sounds like a request. */
export function isDoubtful(terms: readonly Term[]): boolean {
  return isFalseFriend(terms) || isMusing(terms) || speaksToContact(terms)
}

/** "Can you sell my SOL?" asks for it, and "sell my SOL?" only wonders. */
function isMusing(terms: readonly Term[]): boolean {
  const sentences = terms
    .map((term) => (ASKS_FOR_IT.test(term.text) ? 'ASK' : term.text))
    .join(' ')
    .match(/(\.\p{Nd}|[^.!?\n])+[.!?\n][.!? ]*/gu)
  return Boolean(sentences?.some((sentence) => sentence.includes('?') && !sentence.includes('ASK')))
}

/** "Sorry Mom" and "thanks, Bob" name no recipient. */
function speaksToContact(terms: readonly Term[]): boolean {
  const others = terms.filter((term) => !term.payee)
  return (
    others.length < terms.length &&
    others.every((term) => term.courtesy || term.pause || INTERJECTION.test(term.text)) &&
    !others.every((term) => INTRODUCES_NAME.test(term.text))
  )
}

function isFalseFriend(terms: readonly Term[]): boolean {
  const kindOf = (term: Term): string =>
    term.payee ? 'NAME' : term.amount ? 'AMOUNT' : term.asset ? 'ASSET' : term.text
  const outline = terms.map(kindOf).join(' ')
  return FALSE_FRIENDS.some((pattern) => pattern.test(outline))
}

/** "Half the rent", "all that I owe" and "a 20% tip" are no shares of the balance, unless it is "half of my SOL". */
export function isShareUnclear(terms: readonly Term[]): boolean {
  const isOfMine = (at: number): boolean => {
    const next = terms.slice(at + 1).find((term) => !term.of)
    return Boolean(terms[at]?.text.startsWith('my ') || (next?.my && next.text.startsWith('my')))
  }
  // "A quarter" of nothing may be 25 cents.
  if (terms.some((term, at) => term.amount && term.text.endsWith('quarter') && !terms[at + 1]?.of && !isOfMine(at))) {
    return true
  }
  return (
    terms.some((term, at) => term.amount?.unit === 'percent' && !term.payee && !isOfMine(at)) &&
    terms.some((term) => term.reason || ANOTHER_WHOLE.test(term.text))
  )
}

/**
 * A contact called Ty, Bill or Friday is meant only where a name must stand, and there the word means nothing else.
 * Anywhere else it could be either, which gives undefined.
 */
export function withPlainNames(terms: readonly Term[], isNameAsked: boolean): readonly Term[] | undefined {
  const settled = terms.map((term, at) => {
    const { text, payee, courtesy, pause, and, also, correction, occasion } = term
    const before = terms[at - 1]
    // "5 SOL max"
    const isBound = term.amount && (before?.asset || before?.amount)
    const isWord = courtesy || pause || and || also || correction || occasion || isBound
    if (!payee || !(isWord || isHedged([{ text }]))) return term
    const mustBeName = before ? before.to || before.send || before.kin : isNameAsked && terms.length === 1
    return mustBeName ? { text, payee } : undefined
  })
  return settled.every((term) => term !== undefined) ? settled : undefined
}
