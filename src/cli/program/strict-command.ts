import { Command, type ParseOptionsResult } from 'commander'

/** A mistyped option counts too. "-5" and "- rent" do not. */
const OPTION_LIKE = /^(--$|-+\p{L})/u
/** The options without which a payment would go ahead all the same, and not as it was meant. */
const SAFEGUARDS = [
  'dry-run',
  'sandbox',
  'bot',
  'network',
  'asset',
  'idempotency-key',
  'max-fee',
  'max-amount',
  'min-received',
  'slippage-bps',
]

/**
 * Commander gives an option the next word, whatever it is, so `--idempotency-key $UNSET --dry-run` would pay. The root
 * checks for every command, since it takes its own options out of the line before a subcommand sees it.
 */
export class StrictCommand extends Command {
  override parseOptions(words: string[]): ParseOptionsResult {
    const options = words.includes('--') ? words.slice(0, words.indexOf('--')) : words
    const flags = valueFlagsOf(this)
    const fault = options.map((word, at) => whyNoValue(flags, word, words[at + 1])).find(Boolean) ?? takenByNpm(options)
    if (!fault) return super.parseOptions(words)
    this.setOptionValue('json', options.includes('--json'))
    return this.error(`error: ${fault}`)
  }
}

function valueFlagsOf({ options, commands }: Command): (string | undefined)[] {
  const own = options.filter(({ required }) => required).flatMap(({ short, long }) => [short, long])
  return [...own, ...commands.flatMap(valueFlagsOf)]
}

function whyNoValue(flags: readonly (string | undefined)[], word: string, next = ''): string | undefined {
  const [flag, joined] = word.split(/=(.*)/s)
  if (!flags.includes(flag)) return undefined
  if ((joined ?? next).trim() === '') return `${flag} needs a value that is not empty.`
  if (joined !== undefined || !OPTION_LIKE.test(next)) return undefined
  return `${flag} needs a value, and the next word looks like an option. If that is the value, write it like --note=--x.`
}

/** `npm run` keeps the options that no `--` comes before, and passes on the other words. */
function takenByNpm(words: readonly string[]): string | undefined {
  const taken = SAFEGUARDS.find(
    (name) =>
      process.env[`npm_config_${name.replaceAll('-', '_')}`] && !words.some((word) => word.startsWith(`--${name}`)),
  )
  return taken && `npm took --${taken} for itself. Put -- before the command, as in \`npm run proviso -- send\`.`
}
