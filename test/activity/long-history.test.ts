import { DatabaseSync } from 'node:sqlite'
import { describe, expect, test } from 'vitest'
import { ActivityStore } from '../../src/account/store/activity.ts'
import { migrate } from '../../src/account/store/migrations.ts'
import type { Sql } from '../../src/account/store/sql.ts'
import { sqlOn } from '../support/sqlite.ts'

const sql = sqlOn(new DatabaseSync(':memory:'))
migrate(sql)
// Times repeat and come out of order, as they do when several networks are read.
const lines = Array.from({ length: 120 }, (_, index) => {
  const direction = ['in', 'out', 'swap'][index % 3]
  const [asset, other] = index % 7 < 2 ? ['ETH', 'USDC'] : ['USDC', 'ETH']
  return {
    id: `ac_${index}`,
    atMs: (index * 37) % 50,
    direction,
    network: index % 4 === 0 ? 'base' : 'arbitrum',
    amount: { symbol: asset },
    bought: direction === 'swap' ? { symbol: other } : null,
    counterparty: { contact: `c_${index % 5}` },
    laneId: 'lane',
    height: index,
    sizeCents: 1,
  }
})
for (const line of lines) new ActivityStore(sql).save(line as never)

describe.each<Record<string, string>>([
  {},
  { contact: 'c_1' },
  { direction: 'in' },
  { network: 'base' },
  { asset: 'ETH' },
  { asset: 'ETH', network: 'base', direction: 'swap' },
])('the history filtered by %o', (filter) => {
  const range = { sinceMs: 0, untilMs: 1000, ...filter }

  test('starts each read at its cursor in an index, and sorts nothing', () => {
    const steps: string[] = []
    const explaining: Sql = {
      ...sql,
      exec(query, ...bindings) {
        const plan = sql.exec<{ detail: string }>(`EXPLAIN QUERY PLAN ${query}`, ...bindings)
        steps.push(...plan.map(({ detail }) => detail).filter((detail) => /activity|TEMP/.test(detail)))
        return sql.exec(query, ...bindings)
      },
    }
    new ActivityStore(explaining).pageByTime({ cursor: '25-7', limit: 50 }, range)
    expect(steps.at(-1)).toContain('at_ms>? AND at_ms<?)')
    expect(steps.filter((step) => !step.startsWith('SEARCH'))).toEqual([])
  })

  test('pages through exactly the lines that match, latest first', () => {
    const listed: string[] = []
    let cursor: string | undefined
    do {
      const page = new ActivityStore(sql).pageByTime({ cursor, limit: 4 }, range)
      listed.push(...page.items.map(({ id }) => id))
      cursor = page.next ?? undefined
    } while (cursor)
    const matching = lines.filter(({ direction, network, amount, bought, counterparty }) => {
      const facts = {
        direction: [direction],
        network: [network],
        contact: [counterparty.contact],
        asset: [amount.symbol, bought?.symbol],
      }
      return Object.entries(filter).every(([name, wanted]) => facts[name as keyof typeof facts].includes(wanted))
    })
    expect(matching.length).toBeGreaterThan(4)
    expect(listed).toEqual(
      matching
        .toReversed()
        .toSorted((a, b) => b.atMs - a.atMs)
        .map(({ id }) => id),
    )
  })
})
