// Runs in Node and, bundled as a Worker, in workerd: each has an `Intl` of its own.
import { localise, notationOf } from '../../intents/notation.ts'
import { readAmount } from '../../src/agent/grammar/numbers.ts'
import { tidy, tokenise } from '../../src/agent/tokens.ts'

export interface Probe {
  readonly locale: string
  /** Plain decimals. */
  readonly values: string[]
  readonly texts: string[]
}

export function probe({ locale, values, texts }: Probe) {
  const notation = notationOf(locale)
  const read = (text: string) => {
    const words = tokenise(tidy(text)).map((token) => token.text)
    const found = readAmount(words, 0, notation)
    const isWhole = found && words.slice(found.next).every((word) => word === 'sui')
    return { text, ...(isWhole && found.value) }
  }
  const format = new Intl.NumberFormat(locale, { maximumFractionDigits: 9 })
  return {
    isKnown: Intl.NumberFormat.supportedLocalesOf(locale).length > 0,
    written: values.map((value) => read(format.format(Number(value)))),
    printed: values.map((value) =>
      [`${value} SUI`, `$${value}`, `${value}%`].map((text) => read(localise(text, notation))),
    ),
    texts: texts.map(read),
  }
}

export default {
  fetch: async (request: Request) => Response.json(((await request.json()) as Probe[]).map(probe)),
}
