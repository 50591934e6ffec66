import { afterAll, beforeEach, expect, test } from 'vitest'
import { createPriceFeed } from '../../chains/prices/feed.ts'
import type { PriceSource } from '../../chains/prices/price-feed.ts'
import { withBuiltInSources } from '../../chains/prices/sources.ts'
import { parseDecimal } from '../../intents/amount.ts'
import { type PriceFaults, startPrices } from '../../src/sandbox/prices.ts'
import { startProxy } from '../../src/sandbox/proxy.ts'

let nowMs = Date.UTC(2027, 0, 1)
const now = () => nowMs
const builtIn = withBuiltInSources({})
// Two stand-ins with different prices show which provider an answer came from.
const [chainlink, defiLlama] = await Promise.all([startPrices(builtIn, now), startPrices(builtIn, now)])
const proxy = await startProxy({ prices: chainlink.url, defiLlama: defiLlama.url })
afterAll(() => Promise.all([chainlink, defiLlama, proxy].map((server) => server.stop())))

const usd = (text: string) => parseDecimal(text, 18, 'dollars')
const FROM_CHAINLINK = { ETH: usd('2000') }
const FROM_DEFILLAMA = { ETH: usd('2001.1') }

let reports: string[] = []

beforeEach(() => {
  reports = []
  chainlink.usd.set('ETH', '2000')
  defiLlama.usd.set('ETH', '2001.1')
  setFaults({})
  proxy.clearCalls()
})

function setFaults(faults: PriceFaults) {
  chainlink.faults = defiLlama.faults = faults
}

function newFeed(sources: Record<string, PriceSource> = {}, nodes = ['prices']) {
  return createPriceFeed({
    arbitrumNodes: nodes.map((target) => ({ url: proxy.urlOf(target), timeoutMs: 20_000, maxBatchCalls: 10 })),
    defiLlamaUrl: proxy.urlOf('defiLlama'),
    sources,
    cacheSeconds: 30,
    report: (error) => reports.push(error.message),
    now,
  })
}

const chainlinkReads = () => proxy.calls().filter(({ methods }) => methods.includes('eth_call')).length

test('every price comes from one call to each provider', async () => {
  expect(await newFeed().read([...Object.keys(builtIn), 'DOGE'])).toEqual({
    ...FROM_CHAINLINK,
    POL: usd('0.5'),
    SOL: usd('100'),
    SUI: usd('2'),
    USDC: usd('1'),
    USDT: usd('1'),
    PYUSD: usd('1'),
  })
  expect(chainlinkReads()).toBe(1)
  expect(proxy.calls().filter(({ target }) => target === 'defiLlama')).toHaveLength(1)
})

test('a price is reused, refreshed ahead, and never served past the cache time', async () => {
  const feed = newFeed()
  await feed.read(['SOL'])
  chainlink.usd.set('ETH', '2100')
  nowMs += 15_000
  expect(await feed.read(['ETH'])).toEqual(FROM_CHAINLINK)
  expect(proxy.calls()).toHaveLength(2)

  nowMs += 1000
  expect(await feed.read(['ETH'])).toEqual(FROM_CHAINLINK)
  await expect.poll(() => feed.read(['ETH'])).toEqual({ ETH: usd('2100') })
  expect(chainlinkReads()).toBe(2)

  setFaults({ chainlink: { down: true }, defiLlama: { down: true } })
  nowMs += 30_001
  expect(await feed.read(['ETH'])).toEqual({})
})

test('a price that grows too old in the cache is dropped', async () => {
  setFaults({ chainlink: { ageSeconds: 3595 } })
  const feed = newFeed()
  expect(await feed.read(['ETH'])).toEqual(FROM_CHAINLINK)
  nowMs += 6000
  expect(await feed.read(['ETH'])).toEqual(FROM_DEFILLAMA)
})

test.each<[string, PriceFaults]>([
  ['is down', { chainlink: { down: true } }],
  ['is read on another chain', { chainlink: { chainId: 1 } }],
  ['is read from a lagging node', { chainlink: { lagSeconds: 301 } }],
  ['is stale', { chainlink: { ageSeconds: 3601 } }],
  ['is dated in the future', { chainlink: { ageSeconds: -301 } }],
  ['has no sequencer', { sequencer: { down: true } }],
  ['has only just got its sequencer back', { sequencer: { upForSeconds: 3599 } }],
])('DefiLlama answers when Chainlink %s', async (_, faults) => {
  setFaults(faults)
  expect(await newFeed().read(['ETH'])).toEqual(FROM_DEFILLAMA)
})

test.each([
  ["another coin's feed", builtIn.SOL?.chainlinkFeed],
  ['an address with no code', `0x${'12'.repeat(20)}`],
])('%s is not believed, and spoils no other price', async (_, chainlinkFeed) => {
  chainlink.usd.set('USDT', '0.999')
  const prices = await newFeed({ ETH: { chainlinkFeed } }).read(['ETH', 'USDT'])
  chainlink.usd.set('USDT', '1')
  expect(prices).toEqual({ ...FROM_DEFILLAMA, USDT: usd('0.999') })
})

test('a second node takes over from the first', async () => {
  expect(await newFeed({}, ['nowhere', 'prices']).read(['ETH'])).toEqual(FROM_CHAINLINK)
})

test.each([{ down: true }, { ageSeconds: 3601 }, { confidence: 0.5 }])(
  'DefiLlama is not believed with %o',
  async (fault) => {
    setFaults({ defiLlama: fault })
    expect(await newFeed({}, []).read(['ETH', 'SOL'])).toEqual({})
  },
)

test.each(['0.1', '0.00000012', '123456.789', '1000000000000000000000'])(
  "DefiLlama's %s is read exactly",
  async (price) => {
    defiLlama.usd.set('ETH', price)
    const [whole, fraction = ''] = price.split('.')
    expect(await newFeed({}, []).read(['ETH'])).toEqual({ ETH: BigInt(whole + fraction.padEnd(18, '0')) })
  },
)

test('a price of zero is no price', async () => {
  defiLlama.usd.set('ETH', '0')
  expect(await newFeed({}, []).read(['ETH'])).toEqual({})
})

test('callers do not keep waiting on a provider that is down, and it is tried again later', async () => {
  setFaults({ chainlink: { down: true } })
  const feed = newFeed()
  await feed.read(['ETH'])
  await feed.read(['ETH'])
  expect(chainlinkReads()).toBe(1)
  expect(reports).toEqual(['Chainlink is out of reach.'])
  setFaults({})
  nowMs += 30_000
  expect(await feed.read(['ETH'])).toEqual(FROM_CHAINLINK)
})

test('prices are back the moment that a provider is', async () => {
  setFaults({ chainlink: { down: true }, defiLlama: { down: true } })
  const feed = newFeed()
  expect(await feed.read(['ETH'])).toEqual({})
  setFaults({})
  expect(await feed.read(['ETH'])).toEqual(FROM_CHAINLINK)
})
