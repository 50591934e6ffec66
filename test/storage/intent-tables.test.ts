import { expect, test } from 'vitest'
import { isLive } from '../../src/account/store/intent-record.ts'
import { Store } from '../../src/account/store/store.ts'
import { sqlOn } from '../support/sqlite.ts'
import { open } from './open-fixture.ts'

function storeWithIntents() {
  const { database } = open('format-3')
  const { intents } = new Store(sqlOn(database))
  const all = intents.page({ limit: 200 }).items
  return { database, intents, all }
}

test('an intent keeps its place in the list as it closes and opens again, and a new one comes first', () => {
  const { database, intents, all } = storeWithIntents()
  const waiting = all.findLast(({ status }) => status === 'awaiting_approval')
  if (!waiting) throw new Error('The fixture has no intent that awaits approval.')
  for (const status of ['cancelled', 'expired', 'approved', 'cancelled'] as const) {
    intents.save({ ...waiting, status })
    const restarted = new Store(sqlOn(database)).intents
    const expected = all.map((intent) => (intent === waiting ? { ...waiting, status } : intent))
    expect(restarted.page({ limit: 200 }).items).toEqual(expected)
    expect(restarted.live()).toEqual(expected.filter(isLive).reverse())
  }
  intents.save({ ...waiting, id: 'in_live' })
  intents.save({ ...waiting, id: 'in_closed', status: 'cancelled' })
  expect(intents.page({ limit: 2 }).items.map(({ id }) => id)).toEqual(['in_closed', 'in_live'])
})

test('the latest intents by any moment are found', () => {
  const { intents, all } = storeWithIntents()
  for (const atMs of all.flatMap(({ createdAtMs }) => [createdAtMs - 1, createdAtMs]))
    expect(intents.latestBy(atMs, 3)).toEqual(all.filter(({ createdAtMs }) => createdAtMs <= atMs).slice(0, 3))
})
