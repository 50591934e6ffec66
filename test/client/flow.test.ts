import { describe, expect, it } from 'vitest'
import { memoryStore, Proviso } from '../../src/client/index.ts'
import { swap, transfer, useSandbox } from '../support/index.ts'
import { carefreeUser, deviceOf, NATIVE, NETWORKS, ONE_USDC } from './device.ts'

const sandbox = await useSandbox({ networks: NETWORKS })
const solanaNode = sandbox.rpc['solana-devnet']
const PAST_SIGNING_SECONDS = 150

describe.each(NETWORKS)('on %s', (network) => {
  it('goes from a message to a confirmed transfer', async () => {
    const user = await sandbox.user()
    const { proviso } = await deviceOf(user)
    const { intents } = await proviso.chat({ text: `send Alice 25 USDC on ${network}` }, { onProgress() {} })
    const review = await proviso.review(intents[0] as never)
    expect(review).toMatchObject({ amount: '25 USDC', recipient: { address: user.address(network, 'Alice') } })

    const statuses: string[] = []
    await proviso.complete(review, { code: await user.nextCode(), onUpdate: ({ status }) => statuses.push(status) })
    expect([statuses[0], statuses.at(-1)]).toEqual(['awaiting_signature', 'confirmed'])
    expect(await user.balance(network, 'USDC', 'Alice')).toBe(25n * ONE_USDC)
    expect(await proviso.resume()).toEqual([])
  })

  it("swaps within a bot's bounds, once for one key", async () => {
    const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500' })
    const { proviso, store } = await deviceOf(bot)
    const before = await bot.balance(network, 'USDC')
    const request = swap(network, '20', 'USDC', NATIVE[network])
    const options = { idempotencyKey: 'trade-1', minReceived: '0.009' }
    const first = await proviso.execute(request, options)
    const restarted = await deviceOf(bot, { store })
    expect(await restarted.proviso.execute(request, options)).toMatchObject({ id: first.id, status: 'confirmed' })
    expect(restarted.seen.signatures).toBe(0)
    const spent = before - (await bot.balance(network, 'USDC'))
    expect(spent > 19n * ONE_USDC && spent <= 20n * ONE_USDC).toBe(true)
  })

  it.each(['signing', 'submitting'] as const)('resumes after being killed while %s', async (moment) => {
    const user = await carefreeUser(sandbox)
    const { pay, store, killed } = await deviceOf(user, { killedIn: moment })
    void pay(transfer(network, '5', 'USDC'))
    await killed
    const { proviso } = await deviceOf(user, { store })
    expect(await proviso.resume()).toMatchObject([{ intent: { status: 'confirmed' } }])
    expect(await user.balance(network, 'USDC', 'Alice')).toBe(5n * ONE_USDC)
  })

  it('pays several at once', async () => {
    const user = await carefreeUser(sandbox)
    const { proviso } = await deviceOf(user)
    const ends = await Promise.all(['1', '2', '3'].map((value) => proviso.execute(transfer(network, value, 'USDC'))))
    expect(ends.map(({ status }) => status)).toEqual(['confirmed', 'confirmed', 'confirmed'])
    expect(await user.balance(network, 'USDC', 'Alice')).toBe(6n * ONE_USDC)
  })
})

describe.each(['base-sepolia', 'sui-testnet'] as const)('voids on %s', (network) => {
  it('cancels a released intent and gets the hold back', async () => {
    const user = await carefreeUser(sandbox)
    const { proviso } = await deviceOf(user)
    const review = await proviso.review(await user.release(transfer(network, '500', 'USDC')))
    expect(await proviso.cancel(review)).toMatchObject({ status: 'cancelled' })
    expect(Number((await proviso.api.getLimits()).testnet.day.remainingUsd)).toBeGreaterThan(2499)
  })

  it('voids an abandoned intent that is in the way', async () => {
    const user = await carefreeUser(sandbox)
    const blocker = await user.release(transfer(network, '500', 'USDC', 'Bob'))
    const { proviso } = await deviceOf(user)
    const blocked = await proviso.review(await user.release(transfer(network, '5', 'USDC')))
    if (blocked.intent.next === 'sign') await user.submit(blocked.intent)
    await sandbox.controls.advance(PAST_SIGNING_SECONDS)
    expect(await user.get(blocker)).toMatchObject({ status: 'abandoned' })

    expect(await proviso.complete(await proviso.review(await user.get(blocked)))).toMatchObject({ status: 'confirmed' })
    expect(await user.balance(network, 'USDC', 'Bob')).toBe(0n)
  })
})

describe('when a Solana blockhash lapses', () => {
  const request = transfer('solana-devnet', '5', 'USDC')
  const lapse = () => sandbox.controls.advance(PAST_SIGNING_SECONDS)

  it('drops a signature that came too late, and signs again', async () => {
    const user = await carefreeUser(sandbox)
    const { pay, seen } = await deviceOf(user, { whileSigning: async (count) => count === 1 && lapse() })
    expect(await pay(request)).toMatchObject({ status: 'confirmed' })
    expect(seen).toMatchObject({ signatures: 2, submissions: 1 })
  })

  async function loseFirstSubmission(node: string | undefined) {
    const user = await carefreeUser(sandbox)
    const intent = await user.release(request)
    const onSubmit = async (count: number) => (count === 1 ? lapse().then(() => user.get(intent)) : undefined)
    const { proviso, seen } = await deviceOf(user, { solanaNode: node, onSubmit })
    return { user, seen, ending: proviso.complete(await proviso.review(intent)) }
  }

  it("signs again once the device's own node proves the first dead", async () => {
    const { user, ending } = await loseFirstSubmission(solanaNode)
    expect(await ending).toMatchObject({ status: 'confirmed' })
    expect(await user.balance('solana-devnet', 'USDC', 'Alice')).toBe(5n * ONE_USDC)
  })

  it("does not sign again on the host's word", async () => {
    const { seen, ending } = await loseFirstSubmission(undefined)
    await expect(ending).rejects.toMatchObject({ code: 'already_signed' })
    expect(seen.signatures).toBe(1)
  })
})

describe('a person', () => {
  const request = transfer('base-sepolia', '5', 'USDC')

  it('has nothing to resume after a wrong code, and can try again', async () => {
    const user = await sandbox.user()
    const { proviso } = await deviceOf(user)
    const review = await proviso.review(await user.propose(request))
    await expect(proviso.complete(review, { code: '000000' })).rejects.toMatchObject({ code: 'invalid_code' })
    expect(await proviso.resume()).toEqual([])
    expect(await proviso.complete(review, { code: await user.nextCode() })).toMatchObject({ status: 'confirmed' })
  })

  it('signs once after a double tap', async () => {
    const user = await sandbox.user()
    const { proviso, seen } = await deviceOf(user)
    const review = await proviso.review(await user.propose(request))
    const code = await user.nextCode()
    const ends = await Promise.all([proviso.complete(review, { code }), proviso.complete(review, { code })])
    expect(ends.map(({ status }) => status)).toEqual(['confirmed', 'confirmed'])
    expect(seen.signatures).toBe(1)
  })

  it('hands nothing over after cancelling while the wallet was open', async () => {
    const user = await carefreeUser(sandbox)
    const intent = await user.release(request)
    const { proviso } = await deviceOf(user, { whileSigning: async (count) => count === 1 && proviso.cancel(review) })
    const review = await proviso.review(intent)
    expect(await proviso.complete(review)).toMatchObject({ status: 'cancelled' })
    expect(await user.balance('base-sepolia', 'USDC', 'Alice')).toBe(0n)
  })

  it('signs nothing while the account is frozen', async () => {
    const user = await carefreeUser(sandbox)
    const intent = await user.release(request)
    await user.call('freeze')
    const { proviso, seen } = await deviceOf(user)
    const ending = proviso.complete(await proviso.review(await user.get(intent)))
    await sandbox.controls.advance(PAST_SIGNING_SECONDS)
    expect(await ending).toMatchObject({ status: 'abandoned' })
    expect(seen.signatures).toBe(0)
  })

  it('pins a contact as typed, once it is approved', async () => {
    const user = await sandbox.user()
    const { proviso, pay } = await deviceOf(user)
    const address = '0x71c7656ec7ab88b098defb751b7401b5f6d8976f'
    const change = await proviso.contacts.add({ name: ' Zoë  Ray ', addresses: { 'base-sepolia': ` ${address} ` } })
    expect(await proviso.contacts.isPinned(change.result)).toBe(false)
    await proviso.approve(await user.nextCode(), [change])
    const renaming = await proviso.contacts.edit(change.result.id, { name: 'Zoë' })
    await proviso.approve(await user.nextCode(), [renaming])
    expect(await pay({ ...request, to: 'zoë' })).toMatchObject({ status: 'confirmed' })
    await proviso.contacts.remove(change.result.id)
    expect(await proviso.contacts.isPinned({ ...change.result, name: 'Zoë' })).toBe(false)
  })

  it("does not get another user's pins", async () => {
    const store = memoryStore()
    const clientOf = (scope: string) => new Proviso({ baseUrl: sandbox.api, token: 'unused', store, scope })
    const contact = { id: 'ct_1', name: 'Alice', addresses: {} }
    await clientOf('one').contacts.pin(contact)
    expect(await clientOf('one').contacts.isPinned(contact)).toBe(true)
    expect(await clientOf('two').contacts.isPinned(contact)).toBe(false)
  })
})

describe('a bot', () => {
  const request = transfer('base-sepolia', '50', 'USDC')

  it('pays in two requests', async () => {
    const { proviso, seen } = await deviceOf(await carefreeUser(sandbox))
    expect(await proviso.execute(request)).toMatchObject({ status: 'confirmed' })
    expect(seen.requests).toBe(2)
  })

  it("waits for the owner's code past its allowance", async () => {
    const bot = await (await sandbox.user()).bot()
    const { proviso } = await deviceOf(bot)
    const waiting = await proviso.execute(request)
    expect(waiting.next).toBe('approve')
    const resumed = proviso.resume({ waitForApproval: true })
    await bot.approve(waiting)
    expect(await resumed).toMatchObject([{ intent: { status: 'confirmed' } }])
  })

  it('gets a refusal with its intent', async () => {
    const { proviso } = await deviceOf(await sandbox.user())
    await expect(proviso.execute(transfer('base-sepolia', '5000', 'USDC'))).rejects.toMatchObject({
      code: 'over_transaction_limit',
      intent: { status: 'refused' },
    })
  })

  it.each([
    ['minReceived', swap('base-sepolia', '5', 'USDC', 'ETH')],
    ['maxAmount', swap('base-sepolia', '1', 'USDC', 'ETH', { of: 'buy' })],
    ['maxAmount', transfer('base-sepolia', '$5', 'ETH')],
    ['maxAmount', transfer('base-sepolia', '1%', 'USDC')],
  ])('must give %s where the request leaves it open', async (bound, open) => {
    const { proviso, seen } = await deviceOf(await sandbox.user())
    await expect(proviso.execute(open)).rejects.toMatchObject({ code: 'invalid_request', params: { bound } })
    expect(seen.requests).toBe(0)
  })
})
