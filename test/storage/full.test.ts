import { expect, test } from 'vitest'
import { sqlOn } from '../support/sqlite.ts'
import { config, load, open } from './open-fixture.ts'

test('the owner of a format-1 account that was nine tenths full can go on, until the room that was left is used', async () => {
  const maxAccountBytes = 10_000_000
  const { run, database } = open('format-1', { config: { ...config, maxAccountBytes } })
  const fillTo = (share: number) => {
    database.exec('CREATE TABLE IF NOT EXISTS ballast (bytes BLOB)')
    database
      .prepare('INSERT INTO ballast VALUES (zeroblob(?))')
      .run(share * maxAccountBytes - sqlOn(database).sizeBytes())
  }
  const addContact = (name: string) =>
    run('addContact', { body: { name, addresses: {} } }, { route: 'addContact', role: 'person' })

  fillTo(0.9)
  expect((await addContact('Dora')).status).toBe('awaiting_approval')
  fillTo(0.99)
  await expect(addContact('Edgar')).rejects.toThrow('account_full')
})

test('a format-3 account that is full to its last page opens with its live intents', () => {
  const stored = load('format-3')
  const liveIds = stored.prepare('SELECT id FROM intents WHERE is_live = 1 ORDER BY seq').all()
  stored.exec('VACUUM')
  stored.exec(`PRAGMA max_page_count = ${stored.prepare('PRAGMA page_count').get()?.page_count}`)
  open('format-3', {}, stored)
  expect(stored.prepare('SELECT id FROM live_intents').all()).toEqual(liveIds)
})
