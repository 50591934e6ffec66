import { expect, test } from 'vitest'
import { Alarm } from '../../src/account/alarm.ts'

function recorded() {
  const writes: (number | null)[] = []
  return { writes, alarm: new Alarm((dueAtMs) => writes.push(dueAtMs)) }
}

test('within a call the alarm is never more than 5 seconds late, and after it exact', async () => {
  const { alarm, writes } = recorded()
  await alarm.duringCall(async () => {
    for (const dueAtMs of [60_000, 70_000, 55_000, 54_999, null, 80_000]) alarm.set(dueAtMs)
    expect(writes).toEqual([60_000, 54_999])
  })
  alarm.set(81_000)
  expect(writes).toEqual([60_000, 54_999, 80_000, 81_000])
})

test('a ring sets the alarm once, even for the same moment, and not at all if nothing is left', async () => {
  const { alarm, writes } = recorded()
  for (const last of [9000, 1000, null]) {
    await alarm.duringRing(1000, false, async () => {
      alarm.set(5000)
      alarm.set(last)
    })
  }
  expect(writes).toEqual([9000, 1000])
})

test('a ring that is a retry stores the next alarm before it waits for anything', async () => {
  const { alarm, writes } = recorded()
  await alarm.duringRing(1000, true, async () => {
    alarm.set(5000)
    expect(writes).toEqual([5000])
  })
})

test('a ring that fails before any commit leaves the alarm unknown, and does not set it again', async () => {
  const { alarm, writes } = recorded()
  alarm.set(1000)
  await expect(alarm.duringRing(1001, false, () => Promise.reject(new Error('Misconfigured.')))).rejects.toThrow()
  expect([alarm.isKnown, writes]).toEqual([false, [1000]])
})
