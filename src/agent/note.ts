import { payeeOf } from './draft.ts'
import type { Term } from './grammar/terms.ts'
import type { Step } from './step.ts'

const MAX_REASON_TERMS = 6

/**
 * Gives a lone payment the reason that its message names: "for pizza". Only the vocabulary's own words are taken, so no
 * text that a stranger wrote can become a note.
 */
export function withNote(steps: readonly Step[], terms: readonly Term[]): readonly Step[] {
  const [step, ...others] = steps.filter((each) => each.do === 'propose')
  const start = terms.findIndex((term) => term.because && /^(for|towards?|to cover)$/.test(term.text))
  if (!step || others.length > 0 || start < 0 || !payeeOf(step.draft)) return steps
  const rest = terms.slice(start + 1)
  const end = rest.findIndex((term) => term.payee || !(term.occasion || term.my || term.their))
  const reason = end < 0 ? rest : rest.slice(0, end)
  if (!reason.at(-1)?.occasion || reason.length > MAX_REASON_TERMS) return steps
  const note = [terms[start], ...reason]
    .map((term) => term?.text)
    .join(' ')
    .replaceAll(" '", "'")
  return steps.map((each) => (each === step ? { ...step, draft: { ...step.draft, note } } : each))
}
