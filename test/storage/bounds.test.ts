// These bounds take thousands of writes to reach, so the account runs in this process.
import { expect, test } from 'vitest'
import { Store } from '../../src/account/store/store.ts'
import { sqlOn } from '../support/sqlite.ts'
import { open } from './open-fixture.ts'

test('the address book holds 5,000 contacts, and deleting one makes room', async () => {
  const { database, run } = open('format-1')
  const { contacts } = new Store(sqlOn(database))
  for (let count = contacts.count(); count < 5000; count++)
    contacts.save({ id: `ct_${count}`, version: 1, name: `Friend ${count}`, addresses: {}, createdAtMs: 0 })
  const add = () => run('addContact', { body: { name: 'One more', addresses: {} } })
  await expect(add()).rejects.toThrow('limit_reached')
  await run('deleteContact', { params: { id: 'ct_4999' } })
  expect((await add()).status).toBe('awaiting_approval')
})

test('refused intents are thinned to the latest 1,000 as more refusals come, and no other intent goes', async () => {
  const { database, run } = open('format-1')
  const { intents } = new Store(sqlOn(database))
  const [refused] = intents.where("status = 'refused'")
  const others = intents.where("status != 'refused'")
  if (!refused) throw new Error('The fixture has no refused intent.')
  for (let count = 0; count < 1100; count++) intents.save({ ...refused, id: `in_${count}` })
  const refusal = { code: 'unknown_tool', detail: '', params: {} } as const
  for (let count = 0; count < 50; count++) await expect(run('refuseToolCall', refusal)).rejects.toThrow(refusal.code)
  const kept = intents.where("status = 'refused' ORDER BY seq")
  expect([kept.length, kept[0]?.id]).toEqual([1000, 'in_100'])
  expect(intents.where("status != 'refused'")).toEqual(others)
})

test('a caller keeps about its latest 1,000 messages', async () => {
  const { database, run } = open('format-1')
  for (let count = 0; count < 1200; count++) await run('handOffByTool', 'unsupported')
  const { length } = database.prepare('SELECT 1 FROM turns').all()
  expect(length).toBeGreaterThanOrEqual(1000)
  expect(length).toBeLessThan(1050)
})

test('a caller may have 2,000 intents that are not yet final', async () => {
  const { database, recording, run } = open('format-1')
  const { intents } = new Store(sqlOn(database))
  const [paid] = intents.where("status = 'confirmed'")
  if (!paid?.release) throw new Error('The fixture has no confirmed intent.')
  const release = { ...paid.release, pollAtMs: Number.MAX_SAFE_INTEGER }
  for (let count = 0; count < 2000; count++) intents.save({ ...paid, id: `in_${count}`, isFinal: false, release })
  await expect(run('proposeIntent', { query: {}, body: recording.paid.request })).rejects.toThrow('rate_limited')
})

test('the brakes work in an account that refusals filled to the last page', async () => {
  const { database, run } = open('format-1')
  const { intents } = new Store(sqlOn(database))
  const [refused] = intents.where("status = 'refused'")
  if (!refused) throw new Error('The fixture has no refused intent.')
  for (let count = 0; count < 200; count++) intents.save({ ...refused, id: `in_${count}` })
  database.exec(`PRAGMA max_page_count = ${database.prepare('PRAGMA page_count').get()?.page_count}`)
  const fill = async () => {
    for (let count = 0; ; count++)
      await run('createKey', { body: { name: `Bot ${count}`, realm: 'testnet', expiresInDays: 1, policy: {} } })
  }
  await expect(fill()).rejects.toThrow('account_full')
  for (let count = 0; count < 20; count++) expect((await run('freeze', undefined)).status).toBe('applied')
})

test('freezing writes no intent that is released, however many are open', async () => {
  const { database, run } = open('format-1')
  const { intents } = new Store(sqlOn(database))
  const [released] = intents.where("status = 'abandoned'")
  if (!released) throw new Error('The fixture has no abandoned intent.')
  for (let count = 0; count < 2000; count++) intents.save({ ...released, id: `in_${count}` })
  await run('getAccount', undefined)
  const rowsWritten = () => Number(database.prepare('SELECT total_changes() AS count').get()?.count)
  const before = rowsWritten()
  expect((await run('freeze', undefined)).status).toBe('applied')
  expect(rowsWritten() - before).toBeLessThan(20)
})
