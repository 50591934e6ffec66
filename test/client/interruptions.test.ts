import { describe, expect, it, onTestFinished } from 'vitest'
import { HOUR_MS } from '../../intents/time.ts'
import { memoryStore, Proviso, type Review } from '../../src/client/index.ts'
import { budgetOf, HOUR, MINUTE } from '../lifecycle/harness.ts'
import { swap, type TestUser, transfer, useSandbox } from '../support/index.ts'
import { carefreeUser, deviceOf, NATIVE, NETWORKS, ONE_USDC } from './device.ts'

const sandbox = await useSandbox({ networks: NETWORKS, settings: { requestsPerMinute: 600 }, onLog() {} })
const { controls } = sandbox
const [EVM, SOLANA, SUI] = NETWORKS
const IMPATIENT = { patienceMs: 0 }

const dismissFirst = async (count: number) => count === 1 && Promise.reject(new Error('User rejected'))
const paidTo = (user: TestUser, network: (typeof NETWORKS)[number]) => user.balance(network, 'USDC', 'Alice')

/** Leaves the wallet with this much USDC. */
async function keepOnly(user: TestUser, network: (typeof NETWORKS)[number], usdc: number) {
  const far = '1000000'
  await user.setPolicy({ perTransactionUsd: far, perDayUsd: far, perMonthUsd: far, noCodePerDayUsd: far })
  await user.run(transfer(network, String(100_000 - usdc), 'USDC', 'Bob'))
}

describe.each(NETWORKS)('a dismissed wallet prompt on %s', (network) => {
  const request = transfer(network, '40', 'USDC')

  it('is paid once when the person pays again and restarts', async () => {
    const user = await carefreeUser(sandbox)
    const { pay, store } = await deviceOf(user, { whileSigning: dismissFirst })
    await expect(pay(request)).rejects.toMatchObject({ message: 'User rejected', mayStillBePaid: false })
    expect(await pay(request)).toMatchObject({ status: 'confirmed' })
    const restarted = await deviceOf(user, { store })
    await restarted.proviso.resume()
    expect([await paidTo(user, network), restarted.seen.signatures]).toEqual([40n * ONE_USDC, 0])
  })

  it('is handed back for review, and paid only once it is accepted again', async () => {
    const user = await carefreeUser(sandbox)
    const { pay, store } = await deviceOf(user, { whileSigning: dismissFirst })
    await expect(pay(request)).rejects.toThrow('User rejected')
    const { proviso, seen } = await deviceOf(user, { store })
    const [handedBack] = await proviso.resume()
    expect([handedBack?.review?.amount, seen.signatures]).toEqual(['40 USDC', 0])
    expect(await proviso.complete(handedBack?.review as Review)).toMatchObject({ status: 'confirmed' })
    expect(await paidTo(user, network)).toBe(40n * ONE_USDC)
    expect(await proviso.resume()).toEqual([])
  })

  it('leaves 40 of 50 USDC free for another try', async () => {
    const user = await sandbox.user()
    await keepOnly(user, network, 50)
    const { pay } = await deviceOf(user, { whileSigning: dismissFirst })
    await expect(pay(request)).rejects.toThrow('User rejected')
    expect(await pay(request)).toMatchObject({ status: 'confirmed' })
    expect(await paidTo(user, network)).toBe(40n * ONE_USDC)
  })

  it('is not resumed by another device that accepted it earlier', async () => {
    const user = await carefreeUser(sandbox)
    const intent = await user.release(request)
    const tablet = await deviceOf(user, { killedIn: 'signing' })
    void tablet.proviso.complete(await tablet.proviso.review(intent))
    await tablet.killed
    const phone = await deviceOf(user, { whileSigning: dismissFirst })
    await expect(phone.proviso.complete(await phone.proviso.review(intent))).rejects.toThrow('User rejected')
    const restarted = await deviceOf(user, { store: tablet.store })
    expect(await restarted.proviso.resume()).toMatchObject([{ review: { id: intent.id } }])
    expect(restarted.seen.signatures).toBe(0)
  })
})

describe("a bot's job that was cut off, and whose contact is then pinned anew", () => {
  const request = transfer(EVM, '25', 'USDC')
  const job = { ...IMPATIENT, idempotencyKey: 'job' }

  async function cutOffAndRepin(user: TestUser, onSubmit) {
    const { proviso, store } = await deviceOf(user, { onSubmit })
    await expect(proviso.execute(request, job)).rejects.toMatchObject({ mayStillBePaid: true })
    const restarted = await deviceOf(user, { store })
    await restarted.proviso.contacts.pin({ ...user.profile.contacts.Alice, name: 'Alice Smith' })
    return restarted
  }
  const loseSignal = () => Promise.reject(new TypeError('fetch failed'))

  it('is told that it was paid', async () => {
    const user = await carefreeUser(sandbox)
    const { proviso, seen } = await cutOffAndRepin(user, async () => {
      await user.finish((await user.call('listIntents')).items[0])
      return loseSignal()
    })
    expect(await proviso.execute(request, job)).toMatchObject({ status: 'confirmed' })
    expect([await paidTo(user, EVM), seen.signatures]).toEqual([25n * ONE_USDC, 0])
  })

  it('is cancelled if the host has stopped it', async () => {
    const user = await carefreeUser(sandbox)
    const { proviso } = await cutOffAndRepin(user, loseSignal)
    await user.call('deleteContact', { id: user.profile.contacts.Alice.id })
    await proviso.execute(request, job)
    await controls.advance(5)
    await expect.poll(() => proviso.execute(request, job)).toMatchObject({ status: 'cancelled' })
    expect(await paidTo(user, EVM)).toBe(0n)
  })

  it('is told to have ended, though this device never heard of it', async () => {
    const user = await carefreeUser(sandbox)
    const { proviso } = await deviceOf(user)
    const { id } = await user.propose(request, job.idempotencyKey)
    await user.submit(await user.call('cancelIntent', { id }))
    await controls.advance(5)
    await expect.poll(async () => (await user.get({ id })).status).toBe('cancelled')
    const { Alice, Bob } = user.profile.contacts
    await proviso.contacts.pin({ ...Alice, name: 'Alice', addresses: Bob.addresses })
    expect(await proviso.execute(request, job)).toMatchObject({ id, status: 'cancelled' })
  })

  it('is not signed again', async () => {
    const user = await carefreeUser(sandbox)
    const { proviso, seen } = await cutOffAndRepin(user, loseSignal)
    await expect(proviso.execute(request, job)).rejects.toMatchObject({ code: 'contact_not_pinned' })
    expect([await paidTo(user, EVM), seen.signatures]).toEqual([0n, 0])
  })
})

it("a bot's key gets its fresh try, though the bot died before it had accepted the intent that was then refused", async () => {
  const user = await sandbox.user()
  await user.setPolicy({ perDayUsd: '40' })
  const request = transfer(EVM, '25', 'USDC')
  const store = memoryStore()
  const dying = {
    ...store,
    setItem: (key, value) =>
      value.includes('acceptedAtMs') ? Promise.reject(new Error('Killed')) : store.setItem(key, value),
  }
  const first = await deviceOf(user, { store: dying })
  await expect(first.proviso.execute(request, { idempotencyKey: 'job' })).rejects.toThrow()
  const [bound] = (await user.call('listIntents')).items
  await user.run(transfer(EVM, '30', 'USDC', 'Bob'))
  await user.approve(bound).catch(() => {})
  expect(await user.get(bound)).toMatchObject({ status: 'refused', refusal: { code: 'over_daily_limit' } })

  await controls.advance(25 * HOUR)
  const { proviso } = await deviceOf(user, { store })
  await user.approve(await proviso.execute(request, { idempotencyKey: 'job' }))
  expect(await proviso.execute(request, { idempotencyKey: 'job' })).toMatchObject({ status: 'confirmed' })
  expect(await paidTo(user, EVM)).toBe(25n * ONE_USDC)
})

describe('with the node down', () => {
  it('an approved payment that failed is not made after the person has paid on another network', async () => {
    const user = await sandbox.user()
    const { proviso, store } = await deviceOf(user)
    const propose = async (network: typeof EVM | typeof SUI) =>
      proviso.review(await proviso.api.proposeIntent({ body: transfer(network, '25', 'USDC') }))
    const first = await propose(EVM)
    await controls.setFaults({ down: [EVM] })
    const error = await proviso.complete(first, { ...IMPATIENT, code: await user.nextCode() }).catch((thrown) => thrown)
    expect(error).toMatchObject({ code: 'chain_unavailable', mayStillBePaid: false })
    expect(error.message).not.toMatch(/nothing has changed/i)

    const second = await propose(SUI)
    expect(second.intent.warnings[0]?.code).toBe('repeat')
    await proviso.complete(second, { code: await user.nextCode() })
    await controls.setFaults({})
    await (await deviceOf(user, { store })).proviso.resume()
    expect([await paidTo(user, EVM), await paidTo(user, SUI)]).toEqual([0n, 25n * ONE_USDC])
  })

  it('complete and cancel keep going until it is back', async () => {
    const user = await sandbox.user()
    const { proviso } = await deviceOf(user)
    const unwanted = await proviso.review(await user.release(transfer(EVM, '9', 'USDC', 'Bob')))
    const wanted = await proviso.review(await user.propose(transfer(EVM, '25', 'USDC')))
    const code = await user.nextCode()
    await controls.setFaults({ down: [EVM] })
    const endings = Promise.all([proviso.complete(wanted, { code }), proviso.cancel(unwanted)])
    setTimeout(() => void controls.setFaults({}), 6000)
    expect((await endings)[0].status).toBe('confirmed')
    await expect.poll(async () => (await user.get(unwanted)).status).toBe('cancelled')
  })
})

describe.each([EVM, SUI])('coming back on %s', (network) => {
  const request = transfer(network, '25', 'USDC')

  async function loseSignalAtSubmit(user: TestUser) {
    const { pay, store } = await deviceOf(user, { isOffline: (url) => url.includes('/submit') })
    await expect(pay(request, IMPATIENT)).rejects.toMatchObject({ code: 'unreachable', mayStillBePaid: true })
    return (await deviceOf(user, { store })).proviso
  }

  it('3 minutes after the signal was lost, finishes the same intent', async () => {
    const user = await sandbox.user()
    const proviso = await loseSignalAtSubmit(user)
    await controls.advance(3 * MINUTE)
    expect(await proviso.resume()).toMatchObject([{ intent: { status: 'confirmed', replaces: null } }])
    expect(await paidTo(user, network)).toBe(25n * ONE_USDC)
  })

  it('after the approval has lapsed, asks for a code and pays once', async () => {
    const user = await sandbox.user()
    const proviso = await loseSignalAtSubmit(user)
    await controls.advance(20 * MINUTE)
    const [resumed] = await proviso.resume()
    expect(resumed?.review?.intent).toMatchObject({ next: 'approve', replaces: resumed?.id })
    const paid = await proviso.complete(resumed?.review as Review, { code: await user.nextCode() })
    expect([paid.status, await paidTo(user, network)]).toEqual(['confirmed', 25n * ONE_USDC])
    await expect.poll(async () => (await budgetOf(user)).held).toBe(0)
    expect((await budgetOf(user)).spent).toBeLessThan(2600)
    expect(await proviso.resume()).toEqual([])
  })

  it.each(['signing', 'submitting'] as const)(
    'a bot that was killed while %s finishes under its key',
    async (killedIn) => {
      const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500' })
      const first = await deviceOf(bot, { killedIn })
      void first.proviso.execute(request, { idempotencyKey: 'rent' })
      await first.killed
      await controls.advance(3 * MINUTE)
      const { proviso } = await deviceOf(bot, { store: first.store })
      for (const _again of [1, 2]) {
        expect(await proviso.execute(request, { idempotencyKey: 'rent' })).toMatchObject({ status: 'confirmed' })
      }
      expect(await paidTo(bot, network)).toBe(25n * ONE_USDC)
    },
  )
})

describe.each(NETWORKS)('a tablet that was killed while signing on %s', (network) => {
  it('does not pay by itself after the person has paid again on their phone', async () => {
    const user = await carefreeUser(sandbox)
    const request = transfer(network, '25', 'USDC')
    const tablet = await deviceOf(user, { killedIn: 'signing' })
    void tablet.pay(request)
    await tablet.killed
    await controls.advance(3 * MINUTE)
    await sandbox.chains[EVM].setMining('unfinalized')
    await (await deviceOf(user)).pay(request)
    const restarted = await deviceOf(user, { store: tablet.store })
    await restarted.proviso.resume()
    await sandbox.chains[EVM].setMining('automatic')
    expect([await paidTo(user, network), restarted.seen.signatures]).toEqual([25n * ONE_USDC, 0])
  })
})

it('a device with no signal does not say that a payment which another has signed is off', async () => {
  const user = await carefreeUser(sandbox)
  const submitted = await user.submit(await user.release(transfer(SOLANA, '5', 'USDC')))
  const { proviso } = await deviceOf(user, { isOffline: () => true })
  const failures = [
    proviso.complete(await proviso.review(submitted), IMPATIENT),
    proviso.execute(transfer(SOLANA, '5', 'USDC'), { ...IMPATIENT, idempotencyKey: 'used elsewhere' }),
  ]
  expect(await Promise.allSettled(failures)).toMatchObject(Array(2).fill({ reason: { mayStillBePaid: true } }))
})

describe('a bot', () => {
  async function killedWhileSigning(...call: Parameters<Proviso['execute']>) {
    const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500' })
    const first = await deviceOf(bot, { killedIn: 'signing' })
    void first.proviso.execute(...call)
    await first.killed
    return { bot, store: first.store }
  }

  it('that has been told of an expiry gets that answer for its key from then on', async () => {
    const wage = [transfer(SUI, '25', 'USDC'), { ...IMPATIENT, idempotencyKey: 'wage' }] as const
    const { bot, store } = await killedWhileSigning(...wage)
    await controls.advance(49 * HOUR)
    const { proviso } = await deviceOf(bot, { store })
    await expect.poll(() => proviso.resume()).toMatchObject([{ intent: { status: 'expired' } }])
    for (const device of [await deviceOf(bot, { store }), await deviceOf(bot, { store }), await deviceOf(bot)]) {
      expect(await device.proviso.execute(...wage)).toMatchObject({ status: 'expired' })
    }
  })

  describe.each(['signing', 'submitting'] as const)('that was killed while %s two jobs', (killedIn) => {
    const job = (index: number) =>
      [transfer(EVM, `${index + 1}`, 'USDC'), { ...IMPATIENT, idempotencyKey: `job-${index}` }] as const

    async function killedInBoth() {
      const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500' })
      const store = memoryStore()
      for (const index of [0, 1]) {
        const { proviso, killed } = await deviceOf(bot, { store, killedIn })
        void proviso.execute(...job(index))
        await killed
      }
      return { bot, store }
    }

    const timedOut = () => killedInBoth().finally(() => controls.advance(4 * MINUTE))

    it('pays each once, whichever it takes up first', async () => {
      const { bot, store } = await timedOut()
      const { proviso, seen } = await deviceOf(bot, { store })
      const behind = { status: 'submitted', warnings: [{ code: 'behind_stuck_payment' }] }
      expect(await proviso.execute(...job(1))).toMatchObject(behind)
      expect(seen.signatures).toBe(1)
      for (const index of [0, 1]) expect(await proviso.execute(...job(index))).toMatchObject({ status: 'confirmed' })
      expect(await paidTo(bot, EVM)).toBe(3n * ONE_USDC)
    })

    it('cancels the second without waiting for the first', async () => {
      const { bot, store } = await killedInBoth()
      const { proviso, seen } = await deviceOf(bot, { store })
      const [second] = (await proviso.api.listIntents()).items
      const cancelling = proviso.cancel(await proviso.review(second))
      await expect.poll(() => seen.submissions).toBe(1)
      await controls.advance(4 * MINUTE)
      expect(await cancelling).toMatchObject({ status: 'cancelled' })
    })

    it('voids one in its way that it has not come back for', async () => {
      const { bot, store } = await timedOut()
      const { proviso } = await deviceOf(bot, { store })
      const { journal } = Proviso.deviceOf(proviso)
      const first = await journal.find((await journal.openIds())[0])
      await journal.amend(first, (entry) => ({ ...entry, acceptedAtMs: Date.now() - 2 * HOUR_MS }))
      expect(await proviso.execute(job(1)[0], { idempotencyKey: 'job-1' })).toMatchObject({ status: 'confirmed' })
      expect(await proviso.execute(...job(0))).toMatchObject({ status: 'cancelled' })
      expect(await paidTo(bot, EVM)).toBe(2n * ONE_USDC)
    })
  })

  it('that comes back with a stricter bound does not sign the old terms', async () => {
    const request = swap(EVM, '100', 'USDC', 'ETH')
    const { bot, store } = await killedWhileSigning(request, { idempotencyKey: 'grid', minReceived: '0.04' })
    const { proviso } = await deviceOf(bot, { store })
    expect(await proviso.execute(request, { idempotencyKey: 'grid', minReceived: '0.06' })).toMatchObject({
      status: 'cancelled',
    })
  })

  it.each(NETWORKS)('that is away for two days pays once on %s', async (network) => {
    const trade = [
      swap(network, '20', 'USDC', NATIVE[network]),
      { idempotencyKey: 'dca', minReceived: '0.009' },
    ] as const
    const { bot, store } = await killedWhileSigning(...trade)
    await controls.advance(49 * HOUR)
    const before = await bot.balance(network, 'USDC')
    const { proviso } = await deviceOf(bot, { store })
    const ends = [await proviso.execute(...trade), await proviso.execute(...trade)]
    expect(ends).toMatchObject([{ status: 'confirmed' }, { id: ends[0]?.id }])
    expect(Math.round(Number(before - (await bot.balance(network, 'USDC'))) / 1e6)).toBe(20)
  })

  it('ends a timed-out swap that the market has left behind', async () => {
    const trade = [swap(EVM, '100', 'USDC', 'ETH'), { idempotencyKey: 'late', minReceived: '0.049' }] as const
    const { bot, store } = await killedWhileSigning(...trade)
    await controls.advance(3 * MINUTE)
    await controls.setPrices({ ETH: '2200' })
    const ended = await (await deviceOf(bot, { store })).proviso.execute(...trade)
    await controls.setPrices({ ETH: '2000' })
    expect(ended).toMatchObject({ status: 'cancelled', refusal: { code: 'price_moved' } })
    expect((await budgetOf(bot)).held).toBe(0)
  })

  it.each(NETWORKS)('misses its least return on %s for free', async (network) => {
    const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500' })
    const { proviso } = await deviceOf(bot)
    const request = swap(network, '100', 'USDC', NATIVE[network])
    for (const _miss of [1, 2, 3, 4]) {
      await expect(proviso.execute(request, { minReceived: '60', idempotencyKey: 'grid' })).rejects.toMatchObject({
        code: 'outside_bounds',
        mayStillBePaid: false,
        params: { bound: 'minReceived', expectedReceived: expect.stringMatching(/^\d/) },
      })
    }
    expect(await budgetOf(bot)).toEqual({ spent: 0, held: 0 })
    expect(await proviso.execute(request, { minReceived: '0.04', idempotencyKey: 'grid' })).toMatchObject({
      status: 'confirmed',
    })
  })

  it('uses the same key once `retryAt` has come', async () => {
    const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500', perDayUsd: '100' })
    const { proviso } = await deviceOf(bot)
    await proviso.execute(transfer(SUI, '60', 'USDC', 'Bob'))
    const pay = () => proviso.execute(transfer(SUI, '60', 'USDC'), { idempotencyKey: 'wage' })
    const { code, params } = await pay().catch((error) => error)
    expect(code).toBe('over_daily_limit')
    await controls.advance(Math.ceil((Date.parse(params.retryAt) - (await controls.now())) / 1000))
    expect(await pay()).toMatchObject({ status: 'confirmed' })
  })

  it('makes 200 payments at once from one Sui coin, at the default request rate', async () => {
    const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500' })
    const { proviso, seen } = await deviceOf(bot)
    const ends = await Promise.all(
      Array.from({ length: 200 }, (_, index) =>
        proviso.execute(transfer(SUI, '1', 'USDC'), { idempotencyKey: `${index}` }),
      ),
    )
    expect(new Set(ends.map(({ status }) => status))).toEqual(new Set(['confirmed']))
    expect(await paidTo(bot, SUI)).toBe(200n * ONE_USDC)
    // Each waiting call lasts 25 seconds, so a slow machine adds a few.
    expect(seen.requests / 200).toBeLessThan(10)
  })
})

it.each(NETWORKS)(
  "saying no to the agent's proposal on %s is free, even within the no-code allowance",
  async (network) => {
    const user = await carefreeUser(sandbox)
    const { proviso, seen } = await deviceOf(user)
    const [intent] = (await proviso.chat({ text: `send Alice 25 USDC on ${network}` })).intents
    expect(intent).toMatchObject({ status: 'approved', next: 'release', transactions: [] })
    expect(await proviso.cancel(await proviso.review(intent as never))).toMatchObject({
      status: 'cancelled',
      final: true,
    })
    expect([seen.signatures, await budgetOf(user)]).toEqual([0, { spent: 0, held: 0 }])
  },
)

it('a Solana signature that never reached the host is sent late, while its blockhash lives', async () => {
  const user = await carefreeUser(sandbox)
  const { pay, store } = await deviceOf(user, { isOffline: (url) => url.includes('/submit') })
  await expect(pay(transfer(SOLANA, '5', 'USDC'), IMPATIENT)).rejects.toMatchObject({ mayStillBePaid: true })
  await controls.advance(31)
  const { proviso } = await deviceOf(user, { store })
  expect(await proviso.resume()).toMatchObject([{ intent: { status: 'confirmed' } }])
})

it('an aborted call has reported no failure, so it is resumed', async () => {
  const user = await carefreeUser(sandbox)
  const stopper = new AbortController()
  const { pay, store } = await deviceOf(user, { whileSigning: async () => stopper.abort() })
  const aborted = pay(transfer(EVM, '5', 'USDC'), { signal: stopper.signal })
  await expect(aborted).rejects.toMatchObject({ code: 'aborted', mayStillBePaid: true })
  const { proviso } = await deviceOf(user, { store })
  expect(await proviso.resume()).toMatchObject([{ intent: { status: 'confirmed' } }])
})

it('an unsigned payment in a store of the first release is handed back, since it may have been dismissed', async () => {
  const user = await carefreeUser(sandbox)
  const shared = memoryStore()
  const asFirstRelease = (_key: string, value: unknown) =>
    _key === 'isStillAccepted' || _key === 'acceptedMaxFee' ? undefined : value
  const store = {
    ...shared,
    setItem: (key: string, text: string) => shared.setItem(key, JSON.stringify(JSON.parse(text), asFirstRelease)),
  }
  const older = await deviceOf(user, { store })
  const review = await older.proviso.review(await user.release(transfer(EVM, '5', 'USDC')))
  await older.proviso.complete(review)
  const { proviso, seen } = await deviceOf(user, { store: shared })
  expect(await proviso.resume()).toMatchObject([{ review: { id: review.id } }])
  expect(seen.signatures).toBe(0)
  expect(await proviso.complete(review)).toMatchObject({ status: 'confirmed' })
})

it('a payment that was killed at the prompt is handed back once the person has paid another way', async () => {
  const user = await carefreeUser(sandbox)
  const first = await deviceOf(user, { killedIn: 'signing' })
  void first.pay(transfer(EVM, '5', 'USDC'))
  await first.killed
  const { proviso, seen } = await deviceOf(user, { store: first.store })
  const again = await proviso.review(await proviso.api.proposeIntent({ body: transfer(SUI, '5', 'USDC') }))
  expect((await proviso.complete(again, { code: await user.nextCode() })).status).toBe('confirmed')
  const [handedBack] = await proviso.resume()
  expect(handedBack?.review?.intent.warnings).toMatchObject([{ code: 'asked_again' }])
  expect([seen.signatures, await paidTo(user, EVM)]).toEqual([1, 0n])
})

it('a bot that repeats a signed payment with other bounds is not told that nothing was paid', async () => {
  const bot = await (await sandbox.user()).bot({ noCodePerDayUsd: '500' })
  const request = transfer(EVM, '5', 'USDC')
  const first = await deviceOf(bot, { killedIn: 'submitting' })
  void first.proviso.execute(request, { idempotencyKey: 'rent' })
  await first.killed
  const { proviso } = await deviceOf(bot, { store: first.store })
  const again = (maxFee: string) => proviso.execute(request, { idempotencyKey: 'rent', maxFee })
  await expect(again('0,1')).rejects.toMatchObject({ code: 'invalid_amount', mayStillBePaid: true })
  expect((await again('0.00000001')).status).toBe('confirmed')
  expect(await paidTo(bot, EVM)).toBe(5n * ONE_USDC)
})

it('a signal stops a call whose wallet prompt is still open', async () => {
  const { pay, killed } = await deviceOf(await carefreeUser(sandbox), { killedIn: 'signing' })
  const controller = new AbortController()
  void killed.then(() => controller.abort())
  await expect(pay(transfer(EVM, '5', 'USDC'), { signal: controller.signal })).rejects.toMatchObject({
    code: 'aborted',
  })
})

it.each([true, false])(
  'a payment that is being voided may still be paid only if it was signed: %s',
  async (isSigned) => {
    const user = await carefreeUser(sandbox)
    const intent = await user.release(transfer(EVM, '5', 'USDC'))
    await sandbox.chains[EVM].setMining('manual')
    onTestFinished(() => sandbox.chains[EVM].setMining('automatic'))
    if (isSigned) await user.call('submitIntent', { id: intent.id, body: { signed: await user.sign(intent) } })
    const beingVoided = await user.call('cancelIntent', { id: intent.id })
    expect(beingVoided).toMatchObject({ hasSignature: isSigned, transactions: [{ purpose: 'void' }] })
    const { proviso } = await deviceOf(user, { signers: [] })
    await expect(proviso.complete(await proviso.review(beingVoided), IMPATIENT)).rejects.toMatchObject({
      mayStillBePaid: isSigned,
    })
  },
)
