import { expect, test } from 'vitest'
import { HOUR_MS, MINUTE_MS } from '../../intents/time.ts'
import type { AttentionReport } from '../../src/operator/attention.ts'
import { open } from '../storage/open-fixture.ts'

test('an account from before the list reports to it, carries on while it is down, and then tells it once', async () => {
  const reports: AttentionReport[] = []
  let isDown = true
  const { account, clock, run } = open('format-1', {
    async reportAttention(report) {
      reports.push(report)
      if (isDown) throw new Error('down')
    },
  })
  const alarmAfter = async (pauseMs: number) => {
    clock.nowMs += pauseMs
    await account.alarm()
    return reports.length
  }
  expect([await alarmAfter(HOUR_MS), await alarmAfter(1)]).toEqual([1, 1])
  const { items } = await run('listIntents', { query: { status: 'abandoned', limit: 200 } })
  expect(items.length).toBeGreaterThan(0)

  isDown = false
  expect([await alarmAfter(MINUTE_MS), await alarmAfter(MINUTE_MS)]).toEqual([2, 2])
  expect(reports[1]?.items.map(({ id }) => id)).toEqual(expect.arrayContaining(items.map(({ id }) => id)))
})
