import { describe, expect, onTestFinished, test } from 'vitest'
import type { Intent } from '../../src/protocol/intents.ts'
import { type TestUser, transfer } from '../support/index.ts'
import {
  atOnce,
  budgetOf,
  centsOf,
  countOf,
  DAY,
  drive,
  EVM,
  HOUR,
  MINUTE,
  noncesOf,
  pay,
  USDC,
  useChains,
  userWithoutCodes,
} from './harness.ts'

const sandbox = await useChains()
const { controls } = sandbox
const local = sandbox.chains[EVM]

const usdc = (value: string, to?: string) => transfer(EVM, value, 'USDC', to)
const tryToPay = (user: TestUser, value: string) =>
  user.refused('proposeIntent', { body: usdc(value), idempotencyKey: crypto.randomUUID() })

async function settle(user: TestUser, intent: Intent) {
  await controls.advance(5)
  await expect.poll(() => user.get(intent)).toMatchObject({ final: true })
  return user.get(intent)
}

async function advanceTo(time: unknown, offsetSeconds: number) {
  await controls.advance((Date.parse(String(time)) - (await controls.now())) / 1000 + offsetSeconds)
}

describe('a hold', () => {
  test('starts at release, stays whole while the landing is not final, and then becomes what was paid', async () => {
    await local.setMining('unfinalized')
    const user = await sandbox.user()
    const proposed = await user.propose(usdc('100'))
    expect(await budgetOf(user)).toEqual({ spent: 0, held: 0 })
    const released = await user.approve(proposed)
    const whole = { spent: 0, held: centsOf(released.usd) }
    expect(await budgetOf(user)).toEqual(whole)
    const paid = await user.finish(released)
    expect(paid).toMatchObject({ status: 'confirmed', final: false })
    expect(await budgetOf(user)).toEqual(whole)

    await settle(user, paid)
    const feeCents = Math.ceil((Number(paid.outcome?.fee) * 200_000) / 1e18)
    expect(await budgetOf(user)).toEqual({ spent: 10_000 + feeCents, held: 0 })
    expect(await budgetOf(user, 'month')).toEqual({ spent: 10_000 + feeCents, held: 0 })
    expect(await budgetOf(user, 'noCode')).toEqual({ spent: 0, held: 0 })
  })

  test('is freed by no timer, and a signature 40 days late is spending of that day', async () => {
    const user = await userWithoutCodes(sandbox)
    const released = await user.propose(usdc('100'))
    await controls.advance(40 * DAY)
    expect(await user.get(released)).toMatchObject({ status: 'abandoned', final: false })
    expect(await budgetOf(user)).toEqual({ spent: 0, held: centsOf(released.usd) })
    await settle(user, await drive(user, released))
    expect((await budgetOf(user)).spent).toBeGreaterThan(10_000)
  })

  test('keeps the dollars of its release when the price moves', async () => {
    onTestFinished(() => controls.setPrices({ ETH: '2000' }))
    const user = await userWithoutCodes(sandbox)
    const released = await user.propose(transfer(EVM, '0.05', 'ETH'))
    await controls.setPrices({ ETH: '2500' })
    await settle(user, await drive(user, released))
    expect(Math.floor((await budgetOf(user)).spent / 100)).toBe(100)
  })

  test('is named in the refusal of what it is in the way of', async () => {
    const user = await userWithoutCodes(sandbox, { perDayUsd: '150' })
    const first = await user.propose(usdc('100'))
    expect(await tryToPay(user, '100')).toMatchObject({
      status: 422,
      code: 'over_daily_limit',
      params: {
        holds: [first.id],
        heldUsd: first.usd,
        spentUsd: '0.00',
        limitUsd: '150.00',
        retryAt: expect.any(String),
      },
      intent: { status: 'refused', final: true, next: 'none', transactions: [] },
    })
    expect((await tryToPay(user, '150')).params.retryAt).toBeNull()
  })
})

describe('a window', () => {
  test.each([
    ['perDayUsd', 'over_daily_limit', DAY],
    ['perMonthUsd', 'over_monthly_limit', 30 * DAY],
  ])('of %s rolls, and retryAt is when the request fits', async (field, code, windowSeconds) => {
    const user = await userWithoutCodes(sandbox, { [field]: '250' })
    const first = await settle(user, await pay(user, usdc('100')))
    await controls.advance(6 * HOUR)
    await settle(user, await pay(user, usdc('100')))

    const { params, ...refusal } = await tryToPay(user, '100')
    expect(refusal.code).toBe(code)
    const waitSeconds = (Date.parse(String(params.retryAt)) - Date.parse(first.createdAt)) / 1000
    expect(waitSeconds).toSatisfy((seconds) => seconds >= windowSeconds && seconds < windowSeconds + 5 * MINUTE)
    await advanceTo(params.retryAt, -MINUTE)
    expect((await tryToPay(user, '100')).code).toBe(code)
    await advanceTo(params.retryAt, 1)
    expect((await pay(user, usdc('100'))).status).toBe('confirmed')
    expect((await tryToPay(user, '100')).code).toBe(code)
    expect(await user.balance(EVM, 'USDC', 'Alice')).toBe(300n * USDC)
  })
})

describe('the rules run again at release', () => {
  test('so one code for three that each fit releases only the two that fit together', async () => {
    const user = await sandbox.user()
    const items = await user.approveAll(await atOnce(3, () => user.propose(usdc('900'))))
    expect(countOf(items.map(({ status, refusal }) => refusal?.code ?? status))).toEqual({
      awaiting_signature: 2,
      over_daily_limit: 1,
    })
  })

  test('on fresh prices', async () => {
    onTestFinished(() => controls.setPrices({ ETH: '2000' }))
    const user = await sandbox.user()
    const proposed = await user.propose(transfer(EVM, '0.45', 'ETH'))
    await controls.setPrices({ ETH: '2400' })
    expect(await user.approve(proposed)).toMatchObject({
      status: 'refused',
      refusal: { code: 'over_transaction_limit' },
    })
  })

  test('and a dollar token converts at face value and counts at no less than $1', async () => {
    onTestFinished(() => controls.setPrices({ USDC: '1' }))
    const user = await sandbox.user()
    await controls.setPrices({ USDC: '0.5' })
    expect(await user.propose(usdc('$100'))).toMatchObject({
      terms: { amount: '100000000' },
      display: { amountUsd: '50.00' },
      usd: expect.stringMatching(/^100\./),
    })
    await controls.setPrices({ USDC: '1.02' })
    expect(await user.propose(usdc('$100'))).toMatchObject({
      terms: { amount: '100000000' },
      display: { amountUsd: '102.00' },
    })
  })
})

describe('the no-code allowance', () => {
  test('cannot be raced, and what a code approves does not draw on it', async () => {
    const user = await userWithoutCodes(sandbox, { noCodePerDayUsd: '350' })
    const intents = await atOnce(10, () => user.propose(usdc('100')))
    expect(countOf(intents.map(({ next }) => next))).toEqual({ sign: 3, approve: 7 })
    const before = await budgetOf(user, 'noCode')
    const approved = await user.approveAll(intents.filter(({ next }) => next === 'approve'))
    expect(countOf(approved.map(({ next }) => next))).toEqual({ sign: 7 })
    expect(await budgetOf(user, 'noCode')).toEqual(before)
  })

  test('comes back after a day', async () => {
    const user = await userWithoutCodes(sandbox, { noCodePerDayUsd: '150' })
    await settle(user, await pay(user, usdc('100')))
    expect((await user.propose(usdc('100'))).next).toBe('approve')
    await controls.advance(DAY + 5 * MINUTE)
    expect((await user.propose(usdc('100'))).next).toBe('sign')
  })

  test("of a key replaces the account's, while the key's other limits add to the account's", async () => {
    const user = await sandbox.user()
    await user.setPolicy({ perDayUsd: '250' })
    const bot = await user.bot({ noCodePerDayUsd: '1000', perDayUsd: '150' })
    expect((await bot.propose(usdc('100'))).next).toBe('sign')
    expect(await tryToPay(bot, '100')).toMatchObject({ code: 'over_daily_limit', params: { limitUsd: '150.00' } })
    expect((await user.approve(await user.propose(usdc('120')))).next).toBe('sign')
    expect(await tryToPay(bot, '40')).toMatchObject({ code: 'over_daily_limit', params: { limitUsd: '250.00' } })
  })
})

test('new addresses share one budget until they have aged', async () => {
  const user = await userWithoutCodes(sandbox, { coolingOffSeconds: HOUR })
  await settle(user, await pay(user, usdc('60', 'Bob')))
  expect((await tryToPay(user, '60')).code).toBe('over_new_address_limit')
  await controls.advance(HOUR)
  expect((await pay(user, usdc('60'))).status).toBe('confirmed')
  expect(Math.floor((await budgetOf(user, 'newAddress')).spent / 100)).toBe(60)
})

describe('intents that share a nonce', () => {
  test('hold the larger amount, per budget, and only one of them lands', async () => {
    const user = await userWithoutCodes(sandbox, { perDayUsd: '500', noCodePerDayUsd: '250' })
    const small = await user.propose(usdc('200'))
    await controls.advance(3 * MINUTE)
    const large = await user.release(usdc('400', 'Bob'))
    expect(noncesOf(large)).toEqual(noncesOf(small))
    expect((await budgetOf(user)).held).toBe(centsOf(large.usd))
    expect((await budgetOf(user, 'noCode')).held).toBe(centsOf(small.usd))

    expect((await settle(user, await drive(user, small))).status).toBe('confirmed')
    expect((await settle(user, large)).status).toBe('expired')
    expect(await budgetOf(user)).toEqual(await budgetOf(user, 'noCode'))
    expect([await user.balance(EVM, 'USDC', 'Alice'), await user.balance(EVM, 'USDC', 'Bob')]).toEqual([
      200n * USDC,
      0n,
    ])
  })

  test("leave a key's hold in place when its owner's intent takes the nonce", async () => {
    const user = await userWithoutCodes(sandbox)
    const bot = await user.bot({ perDayUsd: '150' })
    const forgotten = await bot.propose(usdc('100'))
    await controls.advance(3 * MINUTE)
    expect(noncesOf(await user.propose(usdc('900')))).toEqual(noncesOf(forgotten))
    expect(await tryToPay(bot, '100')).toMatchObject({ code: 'over_daily_limit', params: { holds: [forgotten.id] } })
  })

  test('count once against the balance too', async () => {
    const user = await userWithoutCodes(sandbox)
    await user.propose(usdc('60000'))
    await controls.advance(3 * MINUTE)
    expect((await pay(user, usdc('100%', 'Bob'))).status).toBe('confirmed')
    expect(await user.balance(EVM, 'USDC', 'Bob')).toBe(100_000n * USDC)
  })
})

test('a lowered limit stops what is in flight, whose hold stays', async () => {
  const user = await userWithoutCodes(sandbox)
  const released = await user.propose(usdc('100'))
  const signed = await user.sign(released)
  await user.setPolicy({ perTransactionUsd: '50' })
  expect(await user.get(released)).toMatchObject({ status: 'abandoned', transactions: [{ unsigned: null }] })
  expect((await user.refused('submitIntent', { id: released.id, body: { signed } })).code).toBe(
    'over_transaction_limit',
  )
  expect((await budgetOf(user)).held).toBe(centsOf(released.usd))
})
