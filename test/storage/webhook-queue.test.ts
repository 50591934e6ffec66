import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { Store } from '../../src/account/store/store.ts'
import { sqlOn } from '../support/sqlite.ts'

test('a queue that was found empty shows an event that is saved, or that a rollback brings back', () => {
  const store = new Store(sqlOn(new DatabaseSync(':memory:')))
  const { webhooks } = store
  expect(webhooks.nextDueAtMs(false)).toBeNull()
  webhooks.save({ id: 'msg', body: '{}', attempts: 0, dueAtMs: 7 })
  expect(webhooks.nextDueAtMs(false)).toBe(7)
  const deleteAndFail = () => {
    webhooks.delete('msg')
    throw new Error(`Due at ${webhooks.nextDueAtMs(false)}.`)
  }
  expect(() => store.transaction(deleteAndFail)).toThrow('Due at null.')
  expect(webhooks.due(false, 7, 1)).toMatchObject([{ id: 'msg' }])
})
