import { expect, test } from 'vitest'
import { transfer, useSandbox } from '../support/index.ts'
import { auditOf } from './helpers.ts'

const sandbox = await useSandbox({ settings: { policy: { defaults: { mainnet: { coolingOffSeconds: 0 } } } } })
const NETWORK = 'base-sepolia'
const pay = (amount: string, to: string) => transfer(NETWORK, amount, 'USDC', to)

test('a key that is limited to some contacts learns nothing of the others, and sees what is its own', async () => {
  const user = await sandbox.user()
  const bot = await user.bot({ contacts: ['Alice'], noCodePerDayUsd: '50' })
  const own = await bot.run(pay('1', 'Alice'))
  const toBob = await user.run(pay('2', 'Bob'))
  await user.refused('proposeIntent', { body: pay('2', 'Bobb') })
  await user.approve(await user.call('editContact', { id: user.profile.contacts.Bob.id, body: { name: 'Bob B' } }))

  const wholePage = { query: { limit: 200 } }
  const seen = [
    await bot.refused('proposeIntent', { body: pay('1', user.profile.contacts.Bob.id) }),
    await bot.refused('getIntent', { id: toBob.id }),
    await bot.refused('cancelIntent', { id: toBob.id }),
    await bot.call('runTool', { params: { name: 'get_activity' }, body: {} }),
    await bot.call('listIntents', wholePage),
    await bot.call('listChanges', wholePage),
    await bot.call('listContacts', wholePage),
    await bot.call('listAudit', wholePage),
    await bot.call('getRefusals'),
  ]
  expect(JSON.stringify(seen)).not.toMatch(new RegExp(`Bob|${user.address(NETWORK, 'Bob')}`, 'i'))
  expect((await bot.call('listIntents', { query: { limit: 1 } })).items).toMatchObject([{ id: own.id }])
  expect((await auditOf(bot)).filter(({ subject }) => subject === own.id)).toEqual(
    (await auditOf(user)).filter(({ subject }) => subject === own.id),
  )
})

test('an intent that outlives its account is deleted when it ends', async () => {
  const user = await sandbox.user()
  const intent = await user.release(pay('5', 'Alice'))
  await user.approve(await user.call('deleteAccount'))
  await user.submit(await user.call('cancelIntent', { id: intent.id }))
  await expect.poll(async () => (await user.send('getIntent', { id: intent.id })).status).toBe(404)
  const left = [await user.call('listIntents'), await auditOf(user), await user.call('listChanges')]
  expect(JSON.stringify(left)).not.toMatch(new RegExp(`Alice|${user.address(NETWORK, 'Alice')}`, 'i'))
  expect((await user.call('getLimits')).testnet.day.spentUsd).not.toBe('0.00')
})

test('one that nobody ever voids is deleted when it is written off', async () => {
  const user = await sandbox.user()
  const { id } = await user.release(pay('5', 'Alice'))
  await user.approve(await user.call('deleteAccount'))
  for (let days = 0; days < 8; days++) await sandbox.controls.advance(86_400)
  await expect.poll(async () => (await user.send('getIntent', { id })).status).toBe(404)
})

test('a limited key cannot tell a hidden contact from none', async () => {
  const bot = await (await sandbox.user()).bot({ contacts: ['Alice'] })
  const [hidden, none] = await Promise.all(
    ['Bob', 'Zed'].map((name) => bot.refused('proposeIntent', { body: pay('5', name) })),
  )
  expect([hidden?.code, hidden?.detail]).toEqual([none?.code, none?.detail])
})

test("a wrong signature, a look-alike address and a key's forbidden call are on the record", async () => {
  const user = await sandbox.user()
  const bot = await user.bot()
  const { id } = await user.release(pay('5', 'Alice'))
  const alice = user.address(NETWORK, 'Alice').toLowerCase()
  const lookalike = `${alice.slice(0, 10)}${'0'.repeat(24)}${alice.slice(-8)}`
  await user.refused('submitIntent', { id, body: { signed: ['0x02'] } })
  await user.refused('addContact', { body: { name: 'Mallory', addresses: { [NETWORK]: lookalike } } })
  await bot.refused('unfreeze')
  expect((await auditOf(user)).slice(-3)).toMatchObject([
    { event: 'request.refused', actor: 'person', data: { route: 'submitIntent', code: 'transaction_mismatch' } },
    { event: 'request.refused', actor: 'person', data: { route: 'addContact', code: 'lookalike_address' } },
    { event: 'request.refused', actor: expect.stringMatching(/^key_/), data: { route: 'unfreeze', code: 'forbidden' } },
  ])
})
