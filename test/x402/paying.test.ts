import { x402Client } from '@x402/core/client'
import { wrapFetchWithPayment } from '@x402/fetch'
import { describe, expect, test, vi } from 'vitest'
import { termsDigest } from '../../intents/digest.ts'
import { type Tool, tools } from '../../src/bot/index.ts'
import { type Intent, Proviso } from '../../src/client/index.ts'
import { payingFetch, x402Scheme } from '../../src/client/x402.ts'
import { deviceOf } from '../client/device.ts'
import { newAddress, until } from '../gas/harness.ts'
import { atOnce, budgetOf, EVM, MINUTE, SOLANA } from '../lifecycle/harness.ts'
import { useSandbox } from '../support/index.ts'
import { CAIP2, decoded, referenceFacilitator, type SellerOptions, type SellingNetwork, startSeller } from './seller.ts'

// The seller pays the fee, so the operator needs no sponsor.
const sandbox = await useSandbox({ networks: [EVM, SOLANA], sponsor: false, onLog() {} })
const facilitator = await referenceFacilitator(sandbox)
const CENT = 10_000n

/** A bot with no gas, and a seller that is its contact Alice. */
async function market(network: SellingNetwork, options: Partial<SellerOptions> = {}, policy = {}) {
  const user = await sandbox.user({ gas: false })
  const bot = await user.bot({ noCodePerDayUsd: '5', perDayUsd: '5', ...policy })
  const payTo = user.address(network, 'Alice')
  await sandbox.chains[network].fund(payTo, 'USDC', 1n)
  const seller = await startSeller(facilitator, { network, payTo, ...options })
  const device = await deviceOf(bot)
  const intents: Intent[] = []
  const buy = payingFetch(device.proviso, { maxAmount: '0.05', onPayment: (intent) => intents.push(intent) })
  const earned = async () => (await user.balance(network, 'USDC', 'Alice')) - 1n
  return { user, bot, seller, device, intents, buy, earned }
}

/** Fails the first paid request, before or after the middleware has had it. */
function failingOnce(when: 'before' | 'after'): SellerOptions['around'] {
  let hasFailed = false
  return async (request, next) => {
    if (hasFailed || !request.headers.has('payment-signature')) return next()
    hasFailed = true
    if (when === 'after') await next()
    return new Response(null, { status: 502 })
  }
}

describe.each([EVM, SOLANA] as const)('on %s', (network) => {
  test('a bot with no gas buys, five at once too, and each is confirmed by the chain', async () => {
    const { bot, seller, buy, intents, earned, device } = await market(network)
    expect(await (await buy(`${seller.url}?key=secret`, { method: 'POST', body: '!' })).text()).toBe('goods!')
    expect(intents[0]).toMatchObject({
      note: `POST ${seller.url}`,
      summary: expect.stringContaining('The seller pays'),
    })
    const responses = await atOnce(5, () => buy(seller.url))
    expect(responses.map(({ status }) => status)).toEqual(Array(5).fill(200))
    for (const intent of intents) await until(bot, intent, ({ status }) => status === 'confirmed')
    expect(await earned()).toBe(6n * CENT)
    expect(await device.proviso.resume()).toEqual([])
  })

  test('the scheme plugs into the stock client, under its default controls', async () => {
    const { seller, device, earned } = await market(network)
    const client = new x402Client().register(CAIP2[network], x402Scheme(device.proviso, { maxAmount: 0.05 }))
    expect((await wrapFetchWithPayment(fetch, client)(seller.url)).status).toBe(200)
    expect(await earned()).toBe(CENT)
  })

  test('a retry sends the same payment, also after a restart', async () => {
    const { bot, seller, buy, device, earned } = await market(network, { around: failingOnce('before') })
    expect((await buy(seller.url)).status).toBe(502)
    const restarted = await deviceOf(bot, { store: device.store })
    expect((await payingFetch(restarted.proviso, { maxAmount: '0.05' })(seller.url)).status).toBe(200)
    expect([new Set(seller.payments).size, restarted.seen.signatures, await earned()]).toEqual([1, 0, CENT])
  })

  test('a seller that fails after charging is not paid again', async () => {
    const { seller, buy, intents, earned } = await market(network, { around: failingOnce('after') })
    expect((await buy(seller.url)).status).toBe(502)
    for (let retries = 0; retries < 2; retries++) await buy(seller.url)
    expect([intents.length, await earned()]).toEqual([1, CENT])
  })

  test("a seller's error frees no hold, the host sends nothing, and a late settlement is counted", async () => {
    const { bot, seller, buy, intents, earned } = await market(network, {
      handler: () => new Response(null, { status: 500 }),
    })
    expect((await buy(seller.url)).status).toBe(500)
    const [intent] = intents as [Intent]
    expect(await bot.call('getIntent', { id: intent.id, query: { wait: 1 } })).toMatchObject({ status: 'submitted' })
    expect([await budgetOf(bot), await earned()]).toEqual([{ spent: 0, held: 1 }, 0n])
    const payment = decoded(seller.payments[0] as string)
    expect(await facilitator.settle(payment, payment.accepted)).toMatchObject({ success: true })
    await until(bot, intent, ({ final }) => final)
    expect(await budgetOf(bot)).toEqual({ spent: 1, held: 0 })
  })

  test('a changed offer is not paid while the first payment could be collected, and is once it has expired', async () => {
    let price = '$0.01'
    const around: SellerOptions['around'] = (request, next) => {
      if (request.headers.has('payment-signature')) price = '$0.02'
      return next()
    }
    const { bot, seller, buy, intents, earned } = await market(network, { price: () => price, around })
    expect([(await buy(seller.url)).status, (await buy(seller.url)).status, intents.length]).toEqual([402, 402, 1])
    await sandbox.controls.advance(6 * MINUTE)
    await until(bot, intents[0] as Intent, ({ status }) => status === 'expired')
    expect((await buy(seller.url)).status).toBe(200)
    expect(await earned()).toBe(2n * CENT)
  })
})

test.each([
  [365 * 86_400, 300],
  [60, 60],
])('a seller that asks for %i seconds gets %i', async (maxTimeoutSeconds, seconds) => {
  const { seller, buy } = await market(EVM, { maxTimeoutSeconds })
  await buy(seller.url)
  const { validBefore } = decoded(seller.payments[0] as string).payload.authorization
  expect(Number(validBefore) - (await sandbox.controls.now()) / 1000).toBeCloseTo(seconds - 10, -1.4)
})

test("a Solana seller's memo is carried, for a key that may choose one", async () => {
  const { seller, buy } = await market(SOLANA, { extra: { memo: 'order 7' } }, { anyAddress: true })
  expect((await buy(seller.url)).status).toBe(200)
})

test.each<[string, Partial<SellerOptions>, object, string]>([
  ['a price over the bound', { price: () => '$0.06' }, {}, 'outside_bounds'],
  ['a stranger, without anyAddress', { payTo: newAddress() }, {}, 'not_allowed'],
  ['another domain', { extra: { name: 'GatewayWalletBatched' } }, {}, 'unsupported_asset'],
  ['a price that needs the owner', {}, { noCodePerDayUsd: '0' }, 'approval_needed'],
])('%s is refused, with nothing signed or held', async (_, options, policy, code) => {
  const { bot, seller, buy, device } = await market(EVM, options, policy)
  await expect(buy(seller.url)).rejects.toMatchObject({ code })
  expect([device.seen.signatures, await budgetOf(bot)]).toEqual([0, { spent: 0, held: 0 }])
})

test('a bound that was worked out binds exactly, and one that is no number is refused at once', async () => {
  const { seller, device } = await market(EVM)
  const buyWithin = (maxAmount: string | number) => payingFetch(device.proviso, { maxAmount })
  await expect(buyWithin(0.0099999999)(seller.url)).rejects.toMatchObject({ code: 'outside_bounds' })
  expect((await buyWithin(1 / 30)(seller.url)).status).toBe(200)
  expect(() => buyWithin('$0.05')).toThrow('`maxAmount`')
})

test("tenths of a cent use up a stranger's budget exactly, and add up to a cent in the history", async () => {
  const options = { price: () => '$0.001', payTo: newAddress() }
  const policy = { anyAddress: true, noCodePerDayUsd: '0.01', perDayUsd: '0.01' }
  const { user, bot, seller, buy, intents } = await market(EVM, options, policy)
  for (let bought = 0; bought < 10; bought++) expect((await buy(seller.url)).status).toBe(200)
  await expect(buy(seller.url)).rejects.toMatchObject({ code: 'over_daily_limit' })

  for (const intent of intents) await until(bot, intent, ({ status }) => status === 'confirmed')
  const { items } = await user.call('listActivity', { query: { direction: 'out' } })
  expect(items).toEqual(
    Array(10).fill(expect.objectContaining({ usd: '0.01', exactUsd: '0.001', exactFeeUsd: '0.00' })),
  )
  const { result } = await user.call('runTool', {
    params: { name: 'get_totals' },
    body: { measure: 'spent', period: 'all' },
  })
  expect(result).toMatchObject({ testnet: { usd: '0.01', count: 10 } })
})

test('calls that share an idempotency key share a payment', async () => {
  const { seller, buy, earned } = await market(EVM)
  await atOnce(3, () => buy(seller.url, { headers: { 'idempotency-key': 'order-1' } }))
  expect([new Set(seller.payments).size, await earned()]).toEqual([1, CENT])
})

test('a form that is sent again is a retry, and another form is a new purchase', async () => {
  const { seller, buy, earned } = await market(EVM, { around: failingOnce('after') })
  const upload = async (text: string) => {
    const body = new FormData()
    body.set('file', new Blob([text]), 'speech.wav')
    return (await buy(seller.url, { method: 'POST', body })).status
  }
  expect([await upload('one'), await upload('one'), await earned()]).toEqual([502, 402, CENT])
  expect([await upload('two'), await earned()]).toEqual([200, 2n * CENT])
})

test('an idempotency key is paid once, though the body differs from try to try', async () => {
  const { seller, buy, earned } = await market(EVM, { around: failingOnce('after') })
  for (const body of ['sent at 1', 'sent at 2']) {
    await buy(seller.url, { method: 'POST', body, headers: { 'idempotency-key': 'order-1' } })
  }
  expect(await earned()).toBe(CENT)
})

test("the device signs no terms but the offer's", async () => {
  const { bot, seller } = await market(SOLANA)
  const lie = (intent: Intent) => {
    const terms = { ...intent.terms, x402: { maxTimeoutSeconds: 300, feePayer: bot.address(SOLANA, 'Bob') } }
    return { ...intent, terms, digest: termsDigest(intent.id, terms) }
  }
  const { proviso, seen } = await deviceOf(bot, { lie })
  await expect(payingFetch(proviso, { maxAmount: '1' })(seller.url)).rejects.toMatchObject({
    code: 'transaction_mismatch',
  })
  expect(seen.signatures).toBe(0)
})

test('a model gets a paid fetch only if the owner turns it on, and only for the origins named', async () => {
  const { seller, device, earned } = await market(EVM)
  const fetchTool = async (options = {}) => (await tools(device, options)).find(({ name }) => name === 'paid_fetch')
  expect(await fetchTool()).toBeUndefined()
  const tool = await fetchTool({ paidFetch: { origins: [seller.origin], maxAmount: '0.05' } })
  expect(await tool?.execute({ url: seller.url, json: null })).toMatchObject({ status: 'fetched', body: 'goods' })
  expect(await tool?.execute({ url: sandbox.api })).toMatchObject({ status: 'refused', code: 'not_allowed' })
  expect(await earned()).toBe(CENT)
})

test('two processes on one store that share an idempotency key share a payment', async () => {
  const { bot, seller, device, buy, earned } = await market(EVM)
  // Loaded anew, the module shares no memory with the first.
  vi.resetModules()
  const [client, x402] = [await import('../../src/client/index.ts'), await import('../../src/client/x402.ts')]
  const other = new client.Proviso({
    baseUrl: bot.api,
    token: () => bot.token,
    store: device.store,
    signers: Proviso.deviceOf(device.proviso).signers,
  })
  const buyers = [buy, x402.payingFetch(other, { maxAmount: '0.05' })]
  await Promise.all(buyers.map((each) => each(seller.url, { headers: { 'idempotency-key': 'order-1' } })))
  expect([new Set(seller.payments).size, await earned()]).toEqual([1, CENT])
})

test('a payment whose time has run out is not replaced before the chain shows that it was not collected', async () => {
  const { bot, seller, earned } = await market(EVM, { around: failingOnce('after') })
  // What the host says while its node lacks the block in which the seller collected it.
  const lapsed = { status: 'submitted', final: false, warnings: [{ code: 'not_relayed', detail: '' }] } as const
  const { proviso } = await deviceOf(bot, {
    lie: (intent) => (intent.hasSignature ? { ...intent, ...lapsed } : intent),
  })
  const buy = payingFetch(proviso, { maxAmount: '0.05' })
  expect([(await buy(seller.url)).status, (await buy(seller.url)).status, await earned()]).toEqual([502, 402, CENT])
})

test('a purchase that never reached the host has paid nothing', async () => {
  const { bot, seller } = await market(EVM)
  const { proviso } = await deviceOf(bot, { isOffline: (url) => url.endsWith('/intents') })
  const buying = payingFetch(proviso, { maxAmount: '0.05', patienceMs: 0 })(seller.url)
  await expect(buying).rejects.toMatchObject({ code: 'unreachable', mayStillBePaid: false })
})

test("a host that calls a signed payment refused gets no signature for the seller's next offer", async () => {
  const { bot, seller } = await market(EVM)
  const refused = { status: 'refused', next: 'none', refusal: { code: 'not_allowed', detail: '', params: {} } } as const
  const { proviso, seen } = await deviceOf(bot, {
    lie: (intent) => (intent.hasSignature ? { ...intent, ...refused } : intent),
  })
  const demand = decoded((await fetch(seller.url)).headers.get('payment-required'))
  const twice = btoa(JSON.stringify({ ...demand, accepts: [...demand.accepts, ...demand.accepts] }))
  const send = async () => new Response(null, { status: 402, headers: { 'payment-required': twice } })
  const buying = payingFetch(proviso, { maxAmount: '0.05', fetch: send })(seller.url)
  await expect(buying).rejects.toMatchObject({ mayStillBePaid: true })
  expect(seen.signatures).toBe(1)
})

test("the owner's app approves a payment, and leaves its signing to the bot that waits", async () => {
  const { user, seller, device, earned } = await market(EVM, {}, { noCodePerDayUsd: '0' })
  const buying = payingFetch(device.proviso, { maxAmount: '0.05', waitForApproval: true })(seller.url)
  const { proviso, seen } = await deviceOf(user)
  const asked = await vi.waitUntil(
    async () => (await proviso.api.listIntents({ query: { open: true } })).items[0],
    30_000,
  )
  const approved = await proviso.complete(await proviso.review(asked), { code: await user.nextCode() })
  expect(approved.status).not.toBe('awaiting_approval')
  expect([(await buying).status, seen.signatures, await earned()]).toEqual([200, 0, CENT])
})

test.each([
  ['the wallet itself', (wallet: string) => wallet],
  ['no address', () => 'z'.repeat(44)],
])('a Solana fee payer that is %s is refused', async (_, feePayerOf) => {
  const { bot, seller, device } = await market(SOLANA)
  const { accepts } = decoded((await fetch(seller.url)).headers.get('payment-required'))
  const offer = { ...accepts[0], extra: { feePayer: feePayerOf(bot.address(SOLANA)) } }
  const paying = x402Scheme(device.proviso, { maxAmount: '0.05' }).createPaymentPayload(2, offer)
  await expect(paying).rejects.toMatchObject({ code: 'invalid_request' })
})

describe('the paid fetch of a model', () => {
  async function shop(options: Partial<SellerOptions> = {}) {
    const { seller, device, earned } = await market(EVM, options)
    const offered = await tools(device, { paidFetch: { origins: [seller.origin], maxAmount: '0.05' } })
    return { earned, call: (input = {}) => (offered.at(-1) as Tool).execute({ url: seller.url, ...input }) }
  }

  test('posts its JSON as it was written', async () => {
    const json = '{"count": 5, "after": null, "note": "", "network": "Base"}'
    expect(await (await shop()).call({ json })).toMatchObject({
      body: `goods${json}`,
      payment: { amount: '0.01 USDC' },
    })
  })

  test('does not call a redirect that was paid for an error', async () => {
    const { call } = await shop({ handler: () => new Response(null, { status: 302, headers: { location: '/file' } }) })
    expect(await call()).toMatchObject({ status: 'fetched', httpStatus: 302 })
  })

  test('pays once for an answer that breaks off', async () => {
    const around: SellerOptions['around'] = async (_, next) => {
      const response = await next()
      return response.ok ? new Response('no gzip', { headers: { 'content-encoding': 'gzip' } }) : response
    }
    const { call, earned } = await shop({ around })
    expect(await call()).toMatchObject({ status: 'error', mayStillBePaid: true })
    expect([(await call()).httpStatus, await earned()]).toEqual([402, CENT])
  })
})
