import { DatabaseSync } from 'node:sqlite'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { EMPTY_TRAIL, followsHead } from '../../intents/audit-chain.ts'
import { Store } from '../../src/account/store/store.ts'
import { sqlOn } from '../support/sqlite.ts'

const commits = fc.array(
  fc.record({
    sizes: fc.array(fc.constantFrom(0, 3000, 20_000), { maxLength: 4 }),
    ending: fc.constantFrom('stored', 'stored', 'rolled back', 'restarted'),
  }),
  { maxLength: 20, size: 'max' },
)

test('every page of the audit trail holds the entries that were committed, wherever blocks end', () => {
  fc.assert(
    fc.property(commits, fc.integer({ min: 1, max: 9 }), (history, limit) => {
      const sql = sqlOn(new DatabaseSync(':memory:'))
      let store = new Store(sql)
      const expected: string[] = []
      for (const [index, { sizes, ending }] of history.entries()) {
        const subjects = sizes.map((size, place) => `${index}\n${place}é${'x'.repeat(size)}`)
        const commit = () =>
          store.transaction(() => {
            for (const subject of subjects)
              store.audit.append({ at: '', event: 'handoff.read', actor: 'host', requestId: null, subject, data: {} })
            if (ending === 'rolled back') throw new Error('Refused.')
          })
        if (ending === 'rolled back') expect(commit).toThrow('Refused.')
        else commit()
        if (ending !== 'rolled back') expected.push(...subjects)
        if (ending === 'restarted') store = new Store(sql)
      }

      const readAll = (direction: 'page' | 'pageBack', cursor?: string) => {
        const { items, next } = store.audit[direction]({ cursor, limit })
        return next === null ? items : [...items, ...readAll(direction, next)]
      }
      const entries = readAll('page')
      expect(entries.map(({ subject }) => subject)).toEqual(expected)
      expect(entries.filter((entry, index) => !followsHead(entries[index - 1] ?? EMPTY_TRAIL, entry))).toEqual([])
      expect(readAll('pageBack')).toEqual(entries.toReversed())
      expect(store.audit.page({ cursor: String(entries.length + 5), limit })).toEqual({ items: [], next: null })
    }),
    { seed: 1, numRuns: 40 },
  )
})
