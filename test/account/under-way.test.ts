import { expect, test } from 'vitest'
import type { LaneEntry } from '../../chains/transaction.ts'
import { UnderWay } from '../../src/account/common/under-way.ts'

test.each(['resolve', 'reject'] as const)(
  'a request holds off polls for a second at most, or until it can %s',
  async (end) => {
    const underWay = new UnderWay()
    const [signed, unsigned] = [{ submission: { signed: '0x', hash: '0x' } }, { submission: null }] as LaneEntry[]
    const request = Promise.withResolvers<void>()
    const answered = underWay.awaitAnswer([signed, unsigned], 5000, request.promise).catch(() => {})
    expect([5999, 6000].map((nowMs) => underWay.isAwaitingAnswer(signed, nowMs))).toEqual([true, false])
    expect(underWay.isAwaitingAnswer(unsigned, 5000)).toBe(false)
    request[end]()
    await answered
    expect(underWay.isAwaitingAnswer(signed, 5000)).toBe(false)
  },
)
