import type { Catalogue } from '../../intents/catalogue/index.ts'
import { describeTotals } from '../../intents/run.ts'
import { hasCode } from '../client/errors.ts'
import type { RowOutcome, RunOutcome, RunProgress, RunRow } from '../client/payroll.ts'
import { explainCause, withStoreHint } from './explain.ts'
import { EXIT_CODES } from './failure.ts'
import { exitCodeOf, exitWithFirstFault } from './intent-report.ts'
import { reportFaults } from './sheets/rows.ts'
import { plain, plainLines, progress, report, table } from './terminal.ts'

const CHECKED_PER_LINE = 25
const HOW_TO_PIN = 'Give its address in an "address" column, or use `proviso contacts import`.'

/** `numbers` has each row's number in the file. */
export function showRunProgress(news: RunProgress, rows: readonly RunRow[], numbers: readonly number[]): void {
  const { done, total } = news
  if (news.step === 'checking') {
    if (done % CHECKED_PER_LINE === 0 || done === total) progress(`Checked ${done} of ${total}.`)
    return
  }
  const { to, amount, asset } = rows[news.row] as RunRow
  progress(`${done}/${total} paid. Row ${numbers[news.row]}, ${amount} ${asset} to ${to}: ${news.outcome.status}.`)
}

export function showApproval({ approval, rows }: RunOutcome, numbers: readonly number[]): void {
  const lines = [...plainLines(approval?.summary ?? ''), ...warningLines(rows, numbers)]
  // The totals come again, since a long list has pushed them off the screen by the time that the code is asked for.
  const totals = lines.length > CHECKED_PER_LINE ? lines.filter((line) => /^(Make|In all on) /.test(line)) : []
  process.stderr.write(`${[...lines, ...totals].join('\n')}\n`)
}

export function reportRun(
  options: { readonly json?: boolean },
  catalogue: Catalogue,
  { name, status, rows: outcomes, refusals, approval }: RunOutcome,
  rows: readonly RunRow[],
  numbers: readonly number[],
): void {
  const countOf = (wanted: RowOutcome['status']): number => outcomes.filter((row) => row.status === wanted).length
  const [paid, open, unpaid] = [countOf('paid'), countOf('open'), countOf('unpaid')]
  const standing = `${paid} of ${rows.length} rows are paid${open > 0 ? `, and ${open} may still be` : ''}.`
  if (status === 'refused') {
    const faults = refusals.map(({ row, code, detail, params }) => ({
      row: row === null ? null : (numbers[row] as number),
      code,
      detail: `${row === null ? '' : `${rows[row]?.to}: `}${detail}${code === 'contact_not_pinned' ? ` ${withStoreHint(code, HOW_TO_PIN)}` : ''}`,
      params,
    }))
    const headline = `The run is refused, so this command has paid nothing.${paid + open > 0 ? ` From before, ${standing}` : ''}`
    reportFaults(options, 'refused', headline, faults)
    return
  }

  const items = outcomes.map(({ status, terms, intent, error }, index) => ({
    row: numbers[index],
    ...(rows[index] as RunRow),
    network: terms?.network,
    status,
    intent: intent?.id ?? null,
    hash: intent?.outcome?.hash ?? null,
    cause: causeOf({ status, intent, error }),
  }))
  const ids = approval?.items.map(({ id }) => id) ?? []
  const toPay = outcomes.flatMap(({ status, terms }) => (status === 'unpaid' && terms ? terms : []))
  const endings: Record<typeof status, string[]> = {
    paid: [],
    checked: [
      ...describeTotals(catalogue, toPay),
      ...warningLines(outcomes, numbers),
      `Dry run: the other ${unpaid} pass every check, and would need ${approval ? 'one code' : 'no code'}.`,
    ],
    awaiting_approval: [`The owner runs: proviso approve ${ids.join(' ')}`, 'Then run this command again.'],
    unfinished: ['Run this command again to finish. It pays nobody twice. Do not pay an open row another way.'],
  }
  exitWithFirstFault(
    status === 'awaiting_approval' ? [EXIT_CODES.waiting] : status === 'checked' ? [] : outcomes.flatMap(exitCodesOf),
  )
  report(options, { name, status, paid, open, unpaid, toApprove: ids, rows: items }, [
    ...table(
      ['ROW', 'TO', 'AMOUNT', 'NETWORK', 'STATUS', ''],
      items.map((item) => [
        `${item.row}`,
        item.to,
        `${item.amount} ${item.asset}`,
        item.network ?? '',
        item.status,
        item.cause ?? item.hash ?? '',
      ]),
    ),
    ...[`Run ${name}: ${standing}`, ...endings[status]].map(plain),
  ])
}

/** A line for each warning, with the rows that have it. */
function warningLines(rows: readonly RowOutcome[], numbers: readonly number[]): string[] {
  const warnings = rows.flatMap(({ status, warnings }, index) =>
    status === 'unpaid' ? warnings.map((warning) => ({ ...warning, number: numbers[index] })) : [],
  )
  return [...Map.groupBy(warnings, ({ detail }) => detail)].map(([detail, same]) =>
    plain(`Warning for row ${same.map(({ number }) => number).join(', ')}: ${detail}`),
  )
}

function causeOf({ status, intent, error }: Pick<RowOutcome, 'status' | 'intent' | 'error'>): string | null {
  if (status === 'paid') return null
  if (hasCode(error, 'aborted')) return 'Interrupted.'
  // What the SDK adds is about one call, and the row's status says more.
  if (error !== undefined)
    return explainCause(error).detail.replace(/ Nothing was paid, .*| The payment may still be made\./, '')
  if (!intent) return null
  const why = intent.refusal ?? intent.outcome?.failure ?? (status === 'open' ? intent.warnings.at(-1) : undefined)
  return `${intent.id} is ${intent.status.replace('_', ' ')}.${why ? ` ${why.detail}` : ''}`
}

/** A row that was never started has none: the row that stopped the run has the cause. */
function exitCodesOf({ status, intent, error }: RowOutcome): number[] {
  if (error === undefined) return intent ? [exitCodeOf(intent)] : []
  const { kind } = explainCause(error)
  return [status === 'open' && kind !== 'unavailable' && kind !== 'interrupted' ? EXIT_CODES.waiting : EXIT_CODES[kind]]
}
