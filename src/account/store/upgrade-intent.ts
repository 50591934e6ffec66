import type { Cents } from '../../../intents/units.ts'
import { inMicroUsd } from '../../../intents/usd.ts'
import type { Reservation } from '../../../policies/reservations.ts'
import type { Appraisal, IntentRecord, Release } from './intent-record.ts'
import { fromJson } from './sql.ts'

const RENAMED_IN_FORMAT_2: Readonly<Record<string, string>> = {
  '"fate":': '"observation":',
  '"notes":': '"chainData":',
  '"lookAtMs":': '"pollAtMs":',
  '"senderHasCode":': '"senderHasBytecode":',
  '"hasCode":true': '"by":"code"',
  '"hasCode":false': '"by":"noCodeBudget"',
}
// Inside a JSON string every quote is escaped, so text that a user typed cannot match.
const FORMAT_1_FIELD = new RegExp(`(?<=[{,])(?:${Object.keys(RENAMED_IN_FORMAT_2).join('|')})`, 'g')

/** Formats 1 and 2 counted whole cents, and had no `general` ledgers. */
interface Format2Intent extends Omit<IntentRecord, 'appraisal' | 'release'> {
  readonly appraisal: Omit<Appraisal, 'amountMicroUsd' | 'maxFeeMicroUsd' | 'holds'> & {
    readonly amountCents: Cents
    readonly maxFeeCents: Cents
    readonly holds: readonly (Omit<Reservation<never>, 'amount'> & { readonly amount: Cents })[]
  }
  readonly release:
    | (Omit<Release, 'spending'> & { readonly spending: { readonly cents: Cents; readonly atMs: number } | null })
    | null
}

/** Reads a stored intent of any format in today's shape. It is done on reading, since a long history is too slow to rewrite. */
export function upgradeIntent(json: string): IntentRecord {
  const intent = fromJson<IntentRecord>(json)
  if (!('amountCents' in intent.appraisal)) return intent
  return inFormat3(fromJson(json.replace(FORMAT_1_FIELD, (field) => RENAMED_IN_FORMAT_2[field] as string)))
}

function inFormat3({ appraisal, release, ...intent }: Format2Intent): IntentRecord {
  const { amountCents, maxFeeCents, holds, ...unchanged } = appraisal
  return {
    ...intent,
    appraisal: {
      ...unchanged,
      amountMicroUsd: inMicroUsd(amountCents),
      maxFeeMicroUsd: inMicroUsd(maxFeeCents),
      holds: holds.map((hold) => ({ ...hold, amount: inMicroUsd(hold.amount) })),
    },
    release: release && {
      ...release,
      ledgers: release.ledgers.flatMap((ledger) =>
        ledger.endsWith('/all') ? [ledger, ledger.replace('/all', '/general')] : ledger,
      ),
      spending: release.spending && { microUsd: inMicroUsd(release.spending.cents), atMs: release.spending.atMs },
    },
  }
}
