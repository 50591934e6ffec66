import type { ProblemCode } from '../../../intents/problem.ts'
import type { RefusalCounts } from '../../protocol/account.ts'
import type { Sql } from './sql.ts'

type RefusalCount = RefusalCounts['items'][number]
type Row = Omit<RefusalCount, 'examples'> & { examples: string }

interface RefusalQuota {
  /** When the quota will be whole again. */
  readonly fullAtMs: number
  /** How many were only counted since the last that was recorded. */
  readonly unrecorded: number
}

const EXAMPLES_KEPT = 3

export class RefusalStore {
  readonly #sql: Sql

  constructor(sql: Sql) {
    this.#sql = sql
  }

  /** Gives how often this code has now been counted. */
  count(code: ProblemCode, example: RefusalCount['examples'][number]): number {
    const [before] = this.#sql.exec<Row>('SELECT * FROM refusals WHERE code = ?', code).map(fromRow)
    const count = (before?.count ?? 0) + 1
    const examples = [example, ...(before?.examples ?? [])].slice(0, EXAMPLES_KEPT)
    this.#sql.exec('INSERT OR REPLACE INTO refusals VALUES (?, ?, ?)', code, count, JSON.stringify(examples))
    return count
  }

  quota(scope: string): RefusalQuota {
    const query = 'SELECT full_at_ms AS fullAtMs, unrecorded FROM refusal_quotas WHERE scope = ?'
    return this.#sql.exec<RefusalQuota>(query, scope)[0] ?? { fullAtMs: 0, unrecorded: 0 }
  }

  setQuota(scope: string, { fullAtMs, unrecorded }: RefusalQuota): void {
    this.#sql.exec('INSERT OR REPLACE INTO refusal_quotas VALUES (?, ?, ?)', scope, fullAtMs, unrecorded)
  }

  all(): RefusalCount[] {
    return this.#sql.exec<Row>('SELECT * FROM refusals ORDER BY count DESC').map(fromRow)
  }
}

function fromRow(row: Row): RefusalCount {
  return { ...row, examples: JSON.parse(row.examples) }
}
