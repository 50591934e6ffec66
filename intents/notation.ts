import { Problem } from './problem.ts'

/** How a locale writes amounts of money. */
export interface Notation {
  /** Null, like `groupMark`, if the caller named no locale that `Intl` knows. */
  readonly decimalMark: '.' | ',' | null
  /** What sets thousands apart. Every kind of space is a plain one here. */
  readonly groupMark: string | null
  /** Which ways of naming US dollars could mean the region's own money. */
  readonly localMoney: { readonly sign: boolean; readonly dollars: boolean; readonly centsAndGrand: boolean }
}

// `Intl` does not tell a region's currency, so these are listed.
/** Regions with a dollar of their own. 029 is the Caribbean. */
const OWN_DOLLAR =
  `029 AG AI AU BB BM BN BS BZ CA CC CK CX DM FJ GD GY HK HM JM KI KN KY LC LR MS NA NF NR NU NZ PN SB SG SR
  TK TT TV TW VC`.split(/\s+/)
/** Regions whose peso, real or other money is written with "$", in one of their languages at least. 419 is Latin America. */
const OWN_DOLLAR_SIGN = '419 AR BR CL CO CU CV DO MO MX MY NI TO UY VE WS'.split(' ')
/** The `Intl` of workerd claims to know these languages, but gives them other marks than phones do. */
const MISKNOWN_LANGUAGES = ['az', 'bs', 'kk', 'oc', 'uz']

export function notationOf(tag: string | undefined): Notation {
  const locale = tag ? parseLocale(tag) : undefined
  const region = locale?.maximize().region ?? 'US'
  const dollars = OWN_DOLLAR.includes(region)
  const localMoney = { sign: dollars || OWN_DOLLAR_SIGN.includes(region), dollars, centsAndGrand: region !== 'US' }
  const isTrusted = locale && !MISKNOWN_LANGUAGES.includes(locale.language)
  const [known] = isTrusted ? Intl.NumberFormat.supportedLocalesOf(locale.toString()) : []
  if (!known) return { decimalMark: null, groupMark: null, localMoney }

  const mark = (type: 'decimal' | 'group', numberingSystem?: string): string | undefined =>
    new Intl.NumberFormat(known, { numberingSystem }).formatToParts(1234567.5).find((part) => part.type === type)?.value
  const groupMark = mark('group')?.replace(/\s/, ' ').replace('’', "'") ?? null
  // Where the mark is the Arabic one, a keyboard without it types the one that goes with Latin digits.
  const decimalMark = [mark('decimal'), mark('decimal', 'latn')].find((found) => found === '.' || found === ',')
  return { decimalMark: decimalMark && decimalMark !== groupMark ? decimalMark : null, groupMark, localMoney }
}

function parseLocale(tag: string): Intl.Locale {
  try {
    // Phones write their locale as "de_DE".
    return new Intl.Locale(tag.replaceAll('_', '-'))
  } catch {
    throw new Problem('invalid_request', 'The locale must be a BCP 47 tag, like "en" or "de-DE".')
  }
}

/** Only a decimal with "$", "%" or an asset's symbol is an amount: a time or a contact's name may hold one too. */
const DECIMAL_AMOUNT = /(?<=\$)\d+\.\d+|(?<![\w.:])\d+\.\d+(?=%| [a-z]*[A-Z]{2})/g

/** Rewrites the amounts in one of the host's own sentences, so that a reader in that locale takes them as they are meant. */
export function localise(text: string, { decimalMark, localMoney }: Notation): string {
  const marked = text.replace(DECIMAL_AMOUNT, (decimal) =>
    // With no mark to go by, "1.125" could be thousands, and "1.1250" cannot.
    decimalMark ? decimal.replace('.', decimalMark) : decimal.replace(/^[1-9]\d{0,2}\.\d{3}$/, '$&0'),
  )
  return localMoney.sign ? marked.replace(/(?<!US)\$(?=\d)/g, () => 'US$') : marked
}
