import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { ActivityStore } from '../../src/account/store/activity.ts'
import { migrate } from '../../src/account/store/migrations.ts'
import type { Sql } from '../../src/account/store/sql.ts'
import { sqlOn } from '../support/sqlite.ts'

test.each([{}, { contact: 'c_1' }, { direction: 'in' as const }])(
  'a page of %o starts at its cursor in an index, and sorts nothing',
  (filter) => {
    const sql = sqlOn(new DatabaseSync(':memory:'))
    migrate(sql)
    const steps: string[] = []
    const explaining: Sql = {
      ...sql,
      exec(query, ...bindings) {
        steps.push(
          ...sql.exec<{ detail: string }>(`EXPLAIN QUERY PLAN ${query}`, ...bindings).map(({ detail }) => detail),
        )
        return []
      },
    }
    new ActivityStore(explaining).pageByTime({ cursor: '500-7', limit: 50 }, { sinceMs: 0, untilMs: 1000, ...filter })
    const equality = Object.keys(filter).map((column) => `${column}=? AND `)
    expect(steps).toEqual([expect.stringContaining(`(${equality}at_ms>? AND at_ms<?)`)])
  },
)
