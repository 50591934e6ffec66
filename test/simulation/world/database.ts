import { DatabaseSync, type StatementSync } from 'node:sqlite'
import type { IntentRecord } from '../../../src/account/store/intent-record.ts'
import { IntentStore } from '../../../src/account/store/intents.ts'
import { migrate } from '../../../src/account/store/migrations.ts'
import type { Sql, SqlValue } from '../../../src/account/store/sql.ts'

// A thread's histories use these in turn, so that the schema is made, and each statement planned, only once.
const sqlite = new DatabaseSync(':memory:')
const statementsByQuery = new Map<string, StatementSync>()
const movedIds = new Set<string>()

/** The account's storage, which outlives its restarts. It tells of each intent that a commit has moved, stopped or granted a top-up. */
export class Database implements Sql {
  readonly #onMoved: (intents: IntentRecord[]) => void

  constructor(onMoved: (intents: IntentRecord[]) => void) {
    this.#onMoved = onMoved
    if (statementsByQuery.size === 0) this.#makeSchema()
    this.exec('BEGIN')
  }

  #makeSchema(): void {
    migrate(this)
    sqlite.function('moved', (id) => movedIds.add(id as string).size)
    this.script(`
      CREATE TEMP TRIGGER on_open AFTER INSERT ON live_intents BEGIN SELECT moved(new.id); END;
      CREATE TEMP TRIGGER on_close AFTER INSERT ON intents BEGIN SELECT moved(new.id); END;
      CREATE TEMP TRIGGER on_late_news AFTER UPDATE ON intents WHEN old.status != new.status BEGIN SELECT moved(new.id); END;
      CREATE TEMP TRIGGER on_update AFTER UPDATE ON live_intents WHEN old.status != new.status
        OR (old.status = 'approved' AND old.record ->> '$.topUp' IS NULL AND new.record ->> '$.topUp' IS NOT NULL)
        OR (old.status = 'abandoned' AND old.record ->> '$.release.isStopped' != new.record ->> '$.release.isStopped')
      BEGIN SELECT moved(new.id); END`)
  }

  exec<Row>(query: string, ...bindings: SqlValue[]): Row[] {
    let statement = statementsByQuery.get(query)
    if (!statement) {
      // Node's SQLite plans a statement anew for each value of a bare parameter, which costs more than running it.
      statement = sqlite.prepare(query.replace(/\?\d*/g, 'ifnull($&, NULL)'))
      statementsByQuery.set(query, statement)
    }
    return statement.all(...bindings) as Row[]
  }

  script(statements: string): void {
    sqlite.exec(statements)
  }

  transaction<Result>(work: () => Result): Result {
    let result: Result
    this.exec('SAVEPOINT work')
    try {
      result = work()
    } catch (error) {
      this.script('ROLLBACK TO work; RELEASE work')
      movedIds.clear()
      throw error
    }
    this.exec('RELEASE work')
    const moved = [...movedIds].flatMap((id) => this.intents('id = ?', id))
    movedIds.clear()
    if (moved.length > 0) this.#onMoved(moved)
    return result
  }

  sizeBytes(): number {
    return 0
  }

  /** As stored, past any cache. */
  intents(clause = 'TRUE', ...bindings: SqlValue[]): IntentRecord[] {
    return new IntentStore(this).where(clause, ...bindings)
  }

  /** Undoes all that the history wrote. */
  close(): void {
    this.exec('ROLLBACK')
    movedIds.clear()
  }
}
