import { expect, test } from 'vitest'
import { EVM, pay, useChains, userWithoutCodes } from '../lifecycle/harness.ts'
import { swap, transfer } from '../support/index.ts'

const sandbox = await useChains()

test('a payment is listed with its note and the figures of its outcome', async () => {
  const user = await userWithoutCodes(sandbox)
  const { id, note, outcome } = await pay(user, { ...transfer(EVM, '25', 'USDC'), note: ' for pizza ' })
  expect({ note, sold: outcome?.sold }).toEqual({ note: 'for pizza', sold: '25000000' })
  const { items } = await user.call('listActivity', { query: { direction: 'out' } })
  expect(items).toMatchObject([
    {
      intent: id,
      asset: 'USDC',
      amount: '25',
      usd: '25.00',
      note: 'for pizza',
      at: outcome?.at,
      hash: outcome?.hash,
      feeUsd: outcome?.feeUsd,
      counterparty: { address: user.address(EVM, 'Alice'), contact: user.profile.contacts.Alice.id, name: 'Alice' },
    },
  ])
})

test('it filters and pages, and a key that is limited to some contacts sees only its own payments', async () => {
  const user = await userWithoutCodes(sandbox)
  const bot = await user.bot({ contacts: [user.profile.contacts.Bob.id] })
  // A payment takes its block's time once it is final, and the sandbox's blocks can run ahead of the host's clock.
  const payForGood = async (...args: Parameters<typeof pay>) => {
    const intent = await pay(...args)
    await sandbox.controls.advance(60)
    await expect.poll(async () => (await user.get(intent)).final, { timeout: 8000 }).toBe(true)
    return user.get(intent)
  }
  const first = await payForGood(user, transfer(EVM, '1', 'USDC', 'Bob'))
  const swapped = await payForGood(user, swap(EVM, '20', 'USDC', 'ETH'))
  const bots = await payForGood(bot, transfer(EVM, '2', 'USDC', 'Bob'))
  const ids = async (query: Record<string, string | number>, caller = user) =>
    (await caller.call('listActivity', { query })).items.flatMap(({ intent }) => intent ?? [])

  expect(await ids({})).toEqual([bots.id, swapped.id, first.id])
  expect(await ids({ asset: 'eth' })).toEqual([swapped.id])
  expect(await ids({ since: bots.outcome?.at ?? '' })).toEqual([bots.id])
  expect(await ids({ until: swapped.outcome?.at ?? '' })).toEqual([first.id])
  const { next } = await user.call('listActivity', { query: { contact: 'bob', limit: 1 } })
  expect(await ids({ contact: 'bob', cursor: next ?? '' })).toEqual([first.id])
  expect((await bot.call('listActivity')).items.map(({ id }) => id)).toEqual([bots.id])
  expect(await ids({ contact: 'Nobody' }, bot)).toEqual([])
  expect((await user.refused('listActivity', { query: { contact: 'Nobody' } })).code).toBe('not_found')
  expect((await user.refused('listActivity', { query: { since: 'last week' } })).code).toBe('invalid_request')
})

test("a payment to the user's own wallet moves only its fee", async () => {
  const user = await userWithoutCodes(sandbox)
  const { outcome } = await pay(user, { ...transfer(EVM, '0.01', 'ETH'), to: { address: user.address(EVM) } })
  expect(outcome?.sold).toBe('0')
  const { items, gaps } = await user.call('listActivity')
  expect({ gaps, amounts: items.map(({ amount }) => amount).sort() }).toEqual({
    gaps: [],
    amounts: ['0', '10', '100000'],
  })
})
