// A long history takes too many payments to make, so the account runs in this process.
import { expect, test } from 'vitest'
import { Store } from '../../src/account/store/store.ts'
import { sqlOn } from '../support/sqlite.ts'
import { open } from './open-fixture.ts'

test('a filter fills its pages from behind a long history, and lists a swap under either asset', async () => {
  const { database, run } = open('format-1')
  await run('listActivity', { query: { limit: 1, direction: 'out' } })
  const { activity } = new Store(sqlOn(database))
  const line = activity.where('TRUE').find(({ direction }) => direction === 'out')
  if (!line || line.direction === 'in') throw new Error('The fixture has no payment.')
  database.exec('DELETE FROM activity')
  const of = (symbol: string) => ({ ...line.amount, symbol })
  const usual = { ...line, network: 'base-sepolia', amount: of('USDC') } as const
  activity.save({ ...usual, id: 'sent', atMs: 1, amount: of('cbBTC') })
  activity.save({ ...usual, id: 'bought', atMs: 2, direction: 'swap', bought: of('cbBTC') })
  activity.save({ ...usual, id: 'sold', atMs: 2, direction: 'swap', amount: of('cbBTC'), bought: of('USDC') })
  activity.save({ ...usual, id: 'elsewhere', atMs: 2, network: 'solana-devnet', amount: of('cbBTC') })
  for (let count = 0; count < 2500; count++) activity.save({ ...usual, id: `in_${count}`, atMs: 10 + count })

  async function pages(filter: object) {
    const found = []
    for (let cursor: string | null = `${Number.MAX_SAFE_INTEGER - 1}-0`; cursor; ) {
      const page: { items: { id: string }[]; next: string | null } = await run('listActivity', {
        query: { ...filter, limit: 2, cursor },
      })
      found.push(page.items.map(({ id }) => id).join())
      cursor = page.next
    }
    return found
  }
  expect(await pages({ asset: 'CBBTC' })).toEqual(['elsewhere,sold', 'bought,sent'])
  expect(await pages({ asset: 'CBBTC', network: 'base-sepolia' })).toEqual(['sold,bought', 'sent'])
  expect(await pages({ asset: 'CBBTC', direction: 'out' })).toEqual(['elsewhere,sent'])
  expect(await pages({ asset: 'USDC', direction: 'swap' })).toEqual(['sold,bought'])
  expect(await pages({ direction: 'swap' })).toEqual(['sold,bought'])
  expect(await pages({ network: 'solana-devnet' })).toEqual(['elsewhere'])
  expect(await pages({ asset: 'SUI' })).toEqual([''])
})
