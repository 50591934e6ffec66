import { describe, expect, test } from 'vitest'
import { type TestUser, useSandbox } from '../support/index.ts'
import { approval, DAY, HOUR, NETWORK, pay, policyPatch, statusOfChange } from './helpers.ts'

const sandbox = await useSandbox({
  settings: { policy: { ceilings: { mainnet: { perDayUsd: '9000', coolingOffSeconds: 600, kinds: ['transfer'] } } } },
})
const { controls } = sandbox

const patch = (user: TestUser, body: object) => user.call('patchPolicy', policyPatch(body, 'mainnet'))
const mainnetOf = async (user: TestUser) => (await user.call('getPolicy')).mainnet

describe('a policy patch', () => {
  test('that loosens needs a code, then waits a day from the approval', async () => {
    const user = await sandbox.user()
    const asked = await user.send('patchPolicy', policyPatch({ perDayUsd: '5000' }, 'mainnet'))
    expect([asked.status, asked.body.status, asked.body.effectiveAt]).toEqual([202, 'awaiting_approval', null])
    await controls.advance(300)
    expect((await user.approve(asked.body)).status).toBe('scheduled')
    await controls.advance(DAY - 60)
    await controls.restart()
    expect((await mainnetOf(user)).perDayUsd).toBe('2500')
    await controls.advance(60)
    expect(await user.call('getPolicy')).toMatchObject({
      mainnet: { perDayUsd: '5000' },
      testnet: { perDayUsd: '2500' },
    })
  })

  test('is split by field, and a list by item', async () => {
    const user = await sandbox.user()
    await patch(user, { assets: ['ETH', 'USDC'] })
    const { result } = await patch(user, { perDayUsd: '5000', maxFeeUsd: '1', assets: ['usdc', 'SOL'] })
    expect(result).toEqual({
      applied: { maxFeeUsd: '1', assets: ['USDC'] },
      waiting: { perDayUsd: '5000', assets: ['USDC', 'SOL'] },
    })
    expect(await mainnetOf(user)).toMatchObject({ perDayUsd: '2500', maxFeeUsd: '1', assets: ['USDC'] })
  })

  test("drops the waiting changes of the fields that it writes, and no other field's", async () => {
    const user = await sandbox.user()
    await user.approve(await patch(user, { perDayUsd: '5000', perMonthUsd: '20000', maxFeeUsd: '20' }))
    await patch(user, { perDayUsd: '2500', maxFeeUsd: '5' })
    await controls.advance(DAY)
    expect(await mainnetOf(user)).toMatchObject({ perDayUsd: '2500', perMonthUsd: '20000', maxFeeUsd: '5' })
  })

  test('is cancelled without a code, and lapses without one', async () => {
    const user = await sandbox.user()
    const scheduled = await user.approve(await patch(user, { perDayUsd: '5000' }))
    const unapproved = await patch(user, { maxFeeUsd: '50' })
    expect((await user.call('cancelChange', { id: scheduled.id })).status).toBe('cancelled')
    await controls.advance(DAY)
    expect(await mainnetOf(user)).toMatchObject({ perDayUsd: '2500', maxFeeUsd: '25' })
    expect(await statusOfChange(user, unapproved)).toBe('expired')
    const code = await user.nextCode()
    for (const over of [scheduled, unapproved])
      expect((await user.refused('approve', approval(code, over))).status).toBe(409)
  })

  test('that shortens the cooling-off waits the old one, and one that lengthens it delays what waits', async () => {
    const user = await sandbox.user()
    await user.approve(await patch(user, { coolingOffSeconds: 600 }))
    await controls.advance(HOUR)
    await user.approve(await patch(user, { perDayUsd: '5000' }))
    await controls.advance(HOUR)
    expect(await mainnetOf(user)).toMatchObject({ coolingOffSeconds: DAY, perDayUsd: '2500' })
    await patch(user, { coolingOffSeconds: 3 * DAY })
    await controls.advance(2 * DAY)
    expect(await mainnetOf(user)).toMatchObject({ coolingOffSeconds: 3 * DAY, perDayUsd: '2500' })
    await controls.advance(DAY)
    expect((await mainnetOf(user)).perDayUsd).toBe('5000')
  })

  test('is refused whole for a misspelt field or value', async () => {
    const user = await sandbox.user()
    for (const [misspelt, field] of [
      [{ perDayUSD: '1' }, 'perDayUSD'],
      [{ perDayUsd: 1 }, 'perDayUsd'],
      [{ perDayUsd: '1,000' }, 'perDayUsd'],
      [{ perDayUsd: '-1' }, 'perDayUsd'],
      [{ perDayUsd: '1'.repeat(13) }, 'perDayUsd'],
      [{ perDayUsd: null }, 'perDayUsd'],
      [{ kinds: ['tranfser'] }, 'kinds.0'],
      [{ networks: ['base', 'bsae'] }, 'networks.1'],
      [{ assets: ['USCD'] }, 'assets.0'],
      [{ coolingOffSeconds: 7 * DAY + 1 }, 'coolingOffSeconds'],
    ] as const) {
      const refusal = await user.refused(
        'patchPolicy',
        policyPatch({ maxFeeUsd: '1', ...misspelt } as object, 'mainnet'),
      )
      expect(refusal).toMatchObject({ status: 400, params: { field } })
    }
    expect((await user.refused('patchPolicy', policyPatch({}, 'mainet'))).params.field).toBe('realm')
    expect((await mainnetOf(user)).maxFeeUsd).toBe('25')
  })

  test('may name an asset of a network that is not on yet', async () => {
    expect((await patch(await sandbox.user(), { assets: ['SUI', 'POL'] })).status).toBe('applied')
  })
})

describe("the operator's ceilings", () => {
  test('refuse a patch or a key that passes them', async () => {
    const user = await sandbox.user()
    for (const over of [{ perDayUsd: '9000.01' }, { coolingOffSeconds: 599 }, { kinds: null }]) {
      const refusal = await user.refused('patchPolicy', policyPatch(over, 'mainnet'))
      expect(refusal).toMatchObject({ code: 'over_ceiling', params: { field: Object.keys(over)[0] } })
    }
    const key = { name: 'Bot', realm: 'mainnet', policy: { perDayUsd: '9001' } } as const
    expect((await user.refused('createKey', { body: key })).code).toBe('over_ceiling')
  })

  test('bind accounts and keys that were above them when they were set', async () => {
    const user = await sandbox.user()
    await user.setPolicy({ perTransactionUsd: '2000', noCodePerDayUsd: '500' })
    const bot = await user.bot({ noCodePerDayUsd: '500' })
    const ceilings = { testnet: { perTransactionUsd: '1200', noCodePerDayUsd: '50' } }
    await sandbox.restart({ settings: { policy: { ceilings } } })
    for (const caller of [user, bot]) {
      expect((await caller.refused('proposeIntent', { body: pay('1500') })).code).toBe('over_transaction_limit')
      expect((await caller.propose(pay('100'))).status).toBe('awaiting_approval')
    }
  })
})

describe.each<[string, string, (user: TestUser) => Promise<unknown>]>([
  ['a lower limit per transaction', 'over_transaction_limit', (user) => user.setPolicy({ perTransactionUsd: '10' })],
  ['a lower daily limit', 'over_daily_limit', (user) => user.setPolicy({ perDayUsd: '10' })],
  ['a shorter list of assets', 'not_allowed', (user) => user.setPolicy({ assets: ['ETH'] })],
  [
    'a deleted contact',
    'contact_changed',
    (user) => user.call('deleteContact', { id: user.profile.contacts.Alice.id }),
  ],
])('%s', (_, code, tighten) => {
  test('refuses an intent that is approved and not yet released', async () => {
    const user = await sandbox.user()
    const intent = await user.propose(pay('20'))
    await controls.setFaults({ down: [NETWORK] })
    expect((await user.approve(intent)).status).toBe('approved')
    await tighten(user)
    await controls.setFaults({})
    expect(await user.refused('releaseIntent', { id: intent.id })).toMatchObject({ code, intent: { transactions: [] } })
  })

  test('stops one that is released, and keeps its hold', async () => {
    const user = await sandbox.user()
    const intent = await user.release(pay('20'))
    const signed = await user.sign(intent)
    await tighten(user)
    expect((await user.refused('submitIntent', { id: intent.id, body: { signed } })).code).toBe(code)
    expect(await user.get(intent)).toMatchObject({ status: 'abandoned', transactions: [{ unsigned: null }] })
    expect((await user.call('getLimits')).testnet.day.heldUsd).toBe(intent.usd)
    expect(await user.balance(NETWORK, 'USDC', 'Alice')).toBe(0n)
  })
})

test('a lower allowance stops what went without a code, and leaves what had one', async () => {
  const user = await sandbox.user()
  const withCode = await user.release(pay('20'))
  await user.setPolicy({ noCodePerDayUsd: '50' })
  const withoutCode = await user.propose(pay('21'))
  await user.setPolicy({ noCodePerDayUsd: '0' })
  expect((await user.get(withoutCode)).status).toBe('abandoned')
  expect((await user.finish(await user.get(withCode))).status).toBe('confirmed')
})
