import { describe, expect, test } from 'vitest'
import type { KeyPolicy } from '../../policies/policy.ts'
import { swap, TestUser, transfer, useSandbox } from '../support/index.ts'
import { DAY, NETWORK, pay } from './helpers.ts'

const sandbox = await useSandbox({ networks: [NETWORK, 'base'] })
const { controls } = sandbox

const botWith = (user: TestUser, secret?: string) => new TestUser(sandbox.api, controls, user.profile, secret)
async function revokeLatest(user: TestUser) {
  const [key] = (await user.call('listKeys')).items
  expect((await user.call('revokeKey', { id: key?.id })).result.status).toBe('revoked')
}

describe('a key', () => {
  test("works only after a code and its realm's cooling-off, in that realm, and until it expires", async () => {
    const user = await sandbox.user()
    const change = await user.call('createKey', { body: { name: 'Bot', realm: 'mainnet', expiresInDays: 2 } })
    const bot = botWith(user, change.result.secret)
    const statusNow = async () => (await bot.send('getLimits')).status
    expect([change.summary, await statusNow()]).toEqual([expect.stringContaining('2-day mainnet'), 401])
    await user.approve(change)
    await controls.advance(DAY - 60)
    expect(await statusNow()).toBe(401)
    await controls.advance(60)
    expect((await bot.refused('proposeIntent', { body: pay('1') })).code).toBe('not_allowed')
    await controls.advance(2 * DAY - 60)
    expect((await bot.propose(transfer('base', '1', 'USDC'))).status).toBe('awaiting_approval')
    await controls.advance(60)
    expect(await bot.refused('getLimits')).toMatchObject({ status: 401, detail: 'This API key is expired.' })
    expect((await user.call('listKeys')).items).toMatchObject([{ status: 'expired' }])
  })

  test('is listed while it waits, newest first and page by page', async () => {
    const user = await sandbox.user()
    await user.approve(await user.call('createKey', { body: { name: 'Slow', realm: 'mainnet' } }))
    await user.bot({}, 'Quick')
    await user.call('createKey', { body: { name: 'Unapproved' } })
    const first = await user.call('listKeys', { query: { limit: 2 } })
    const rest = await user.call('listKeys', { query: { limit: 2, cursor: first.next ?? '' } })
    expect([...first.items, ...rest.items].map(({ name, status }) => `${name} ${status}`)).toEqual([
      'Unapproved pending',
      'Quick active',
      'Slow pending',
    ])
    expect(rest.next).toBeNull()
  })

  test('that is revoked while it waits never works', async () => {
    const user = await sandbox.user()
    const change = await user.call('createKey', { body: { name: 'Bot', realm: 'mainnet' } })
    await user.approve(change)
    await user.call('revokeKey', { id: change.result.id })
    await controls.advance(DAY)
    expect((await botWith(user, change.result.secret).refused('getAccount')).status).toBe(401)
  })

  test('is for testnets unless its owner says otherwise', async () => {
    const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '100' })
    const refusal = await bot.refused('proposeIntent', { body: transfer('base', '1', 'USDC') })
    expect(refusal).toMatchObject({ status: 422, code: 'not_allowed' })
    expect((await bot.call('getLimits')).mainnet.day.remainingUsd).toBe('0.00')
  })

  test.each<[KeyPolicy, Parameters<TestUser['propose']>[0], string]>([
    [{ contacts: ['alice'] }, pay('1', 'Bob'), 'not_allowed'],
    [{ assets: ['USDC'] }, swap(NETWORK, '1', 'USDC', 'ETH'), 'not_allowed'],
    [{ kinds: ['transfer'] }, swap(NETWORK, '1', 'USDC', 'ETH'), 'not_allowed'],
    [{ perTransactionUsd: '10' }, pay('10'), 'over_transaction_limit'],
    [{ perDayUsd: '10' }, pay('9'), 'over_daily_limit'],
    [{ perMonthUsd: '10' }, pay('9'), 'over_monthly_limit'],
  ])('with %j binds the bot and not its owner', async (policy, request, code) => {
    const user = await sandbox.user()
    const bot = await user.bot({ noCodePerDayUsd: '100', ...policy })
    expect((await bot.run(pay('1'))).status).toBe('confirmed')
    expect((await bot.refused('proposeIntent', { body: request })).code).toBe(code)
    expect((await user.propose(request)).status).toBe('awaiting_approval')
  })

  test('keeps to its networks, and lists only its contacts', async () => {
    const bot = await (await sandbox.user()).bot({ networks: ['sepolia'], contacts: ['Alice'] })
    expect((await bot.refused('proposeIntent', { body: pay('1') })).params.field).toBe('networks')
    expect((await bot.call('listContacts')).items).toMatchObject([{ name: 'Alice' }])
  })

  test("cannot pass the account's limits, which all keys share", async () => {
    const user = await sandbox.user()
    await user.setPolicy({ perDayUsd: '50' })
    const roomy = { noCodePerDayUsd: '900', perDayUsd: '900' }
    const [first, second] = [await user.bot(roomy), await user.bot(roomy)]
    await first.propose(pay('30'))
    expect(await second.refused('proposeIntent', { body: pay('30') })).toMatchObject({
      code: 'over_daily_limit',
      params: { key: null },
    })
  })

  test("has an allowance of its own, past which an intent waits for the owner's code", async () => {
    const user = await sandbox.user()
    const bot = await user.bot({ noCodePerDayUsd: '30' })
    expect((await user.propose(pay('1'))).status).toBe('awaiting_approval')
    expect((await bot.run(pay('20'))).status).toBe('confirmed')
    const over = await bot.propose(pay('21'))
    expect(over.status).toBe('awaiting_approval')
    await user.approve(over)
    expect((await bot.finish(await bot.get(over))).status).toBe('confirmed')
  })

  test("gets no bytes of, and no turn at, another caller's intent", async () => {
    const user = await sandbox.user()
    const [bot, sibling] = [await user.bot(), await user.bot({ noCodePerDayUsd: '100' })]
    for (const intent of [await user.release(pay('1')), await sibling.propose(pay('2'))]) {
      const { id } = intent
      const refusals = [
        await bot.refused('releaseIntent', { id }),
        await bot.refused('submitIntent', { id, body: { signed: await user.sign(intent) } }),
        await bot.refused('cancelIntent', { id }),
      ]
      expect(refusals).toMatchObject(Array(3).fill({ status: 403 }))
      expect((await bot.get(intent)).transactions).toEqual([{ purpose: 'transfer', unsigned: null, hash: null }])
    }
  })
})

describe('access that ends', () => {
  const REVOKED = { refusal: { code: 'key_revoked' }, transactions: [] }

  async function approvedButNotReleased(bot: TestUser) {
    const intent = await bot.propose(pay('5'))
    await controls.setFaults({ down: [NETWORK] })
    expect((await bot.approve(intent)).status).toBe('approved')
    await controls.setFaults({})
    return intent
  }

  test('between approval and release leaves nothing to sign, for the bot or its owner', async () => {
    const user = await sandbox.user()
    const bot = await user.bot()
    const { id } = await approvedButNotReleased(bot)
    await revokeLatest(user)
    expect((await bot.refused('releaseIntent', { id })).status).toBe(401)
    expect((await user.refused('releaseIntent', { id })).intent).toMatchObject(REVOKED)
  })

  test('by expiry, between approval and release, does the same', async () => {
    const user = await sandbox.user()
    const change = await user.call('createKey', { body: { name: 'Bot', expiresInDays: 1 } })
    await user.approve(change)
    await controls.advance(DAY - 120)
    const { id } = await approvedButNotReleased(botWith(user, change.result.secret))
    await controls.advance(120)
    expect((await user.refused('releaseIntent', { id })).intent).toMatchObject(REVOKED)
  })

  test("while the bot's own call is waiting on a node releases nothing", async () => {
    const user = await sandbox.user()
    const bot = await user.bot({ noCodePerDayUsd: '100' })
    await controls.setFaults({ rpcDelayMs: 2500 })
    const proposing = bot.refused('proposeIntent', { body: pay('5') })
    // Calls to one account are taken in order, so the proposal is past its authentication by now.
    for (let reads = 0; reads < 3; reads++) await bot.call('getAccount')
    await revokeLatest(user)
    expect((await proposing).intent).toMatchObject(REVOKED)
  })

  test("stops the key's waiting and released intents, and nobody else's", async () => {
    const user = await sandbox.user()
    const own = await user.propose(pay('3'))
    const bot = await user.bot({ noCodePerDayUsd: '10' })
    const [released, waiting] = [await bot.propose(pay('5')), await bot.propose(pay('50'))]
    await revokeLatest(user)
    expect(await user.get(waiting)).toMatchObject({ status: 'cancelled', ...REVOKED })
    expect((await user.get(released)).status).toBe('abandoned')
    const submission = { id: released.id, body: { signed: await bot.sign(released) } }
    expect((await user.refused('submitIntent', submission)).code).toBe('key_revoked')
    expect((await user.finish(own)).status).toBe('confirmed')
    expect(await user.balance(NETWORK, 'USDC', 'Alice')).toBe(3_000_000n)
  })
})
