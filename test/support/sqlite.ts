import type { DatabaseSync } from 'node:sqlite'
import type { Sql } from '../../src/account/store/sql.ts'

/** Node's SQLite as an account's storage. */
export function sqlOn(database: DatabaseSync): Sql {
  return {
    exec: (query, ...bindings) => database.prepare(query).all(...bindings) as never[],
    script: (statements) => database.exec(statements),
    sizeBytes: () =>
      Number(
        database.prepare('SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size').get()
          ?.bytes,
      ),
    transaction(work) {
      database.exec('BEGIN')
      try {
        const result = work()
        database.exec('COMMIT')
        return result
      } catch (error) {
        // SQLite has rolled back by itself if it ran out of room.
        if (database.isTransaction) database.exec('ROLLBACK')
        throw error
      }
    },
  }
}
