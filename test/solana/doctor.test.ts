import { afterAll, expect, it, onTestFinished } from 'vitest'
import { createSolanaChain } from '../../chains/solana/chain.ts'
import { checkNode } from '../../chains/solana/doctor.ts'
import { usdt } from '../../intents/catalogue/assets.ts'
import { SOLANA_NETWORKS } from '../../intents/catalogue/solana.ts'
import type { SolanaNetwork } from '../../intents/network.ts'
import { POOL } from '../../src/sandbox/solana/market.ts'
import { startSolana } from '../../src/sandbox/solana/start.ts'
import { newAddress } from './harness.ts'
import { nodeInFrontOf, rpcError, serve } from './proxy.ts'

const local = await startSolana()
const devnet = { ...local.node.network, pools: local.pools }
const check = (network: SolanaNetwork, url = local.url) =>
  checkNode(network, { url, timeoutMs: 5000, maxBatchCalls: 10 })
const saying = (...parts: string[]) => parts.map((part) => expect.stringContaining(part))
afterAll(() => local.stop())

it('finds nothing to fix on a sound node', async () => {
  expect(await check(devnet)).toEqual([])
})

it('names a silent node and a wrong chain', async () => {
  expect(await check(devnet, await serve((_request, response) => response.writeHead(401).end()))).toEqual(saying('URL'))
  expect(await check(SOLANA_NETWORKS[0])).toEqual(saying('another chain'))
})

it("names the network's public node, which answers the doctor and not a Worker", async () => {
  expect(await check({ ...devnet, publicNodeUrls: [local.url] })).toEqual(saying('Cloudflare Workers'))
})

it('names a missing method, a short history and an old simulator', async () => {
  const { url } = await nodeInFrontOf(local.url, {
    getSignaturesForAddress: rpcError(-32601),
    getFirstAvailableBlock: { result: 900 },
    simulateTransaction: { result: { context: { slot: 1 }, value: { err: null } } },
  })
  expect(await check(devnet, url)).toEqual(saying('getSignaturesForAddress', 'history', 'simulations'))
})

it('names a node that is minutes behind the clock, which the host does not use', async () => {
  const stale = await startSolana()
  onTestFinished(stale.stop)
  await stale.advance(-360)
  const chain = createSolanaChain({
    network: devnet,
    nodes: [{ url: stale.url, timeoutMs: 5000, maxBatchCalls: 10 }],
    jupiter: { url: '', apiKey: undefined },
    now: Date.now,
  })
  expect(await check(devnet, stale.url)).toEqual(saying('seconds behind'))
  await expect(chain.funds(newAddress(), [], [])).rejects.toMatchObject({ code: 'chain_unavailable' })
})

it('names a node that cannot take a proof in one request', async () => {
  expect(await check(devnet, (await nodeInFrontOf(local.url, {}, 2)).url)).toEqual(saying('fewer than 3 calls'))
  expect(await check(devnet, (await nodeInFrontOf(local.url, {}, 3)).url)).toEqual([])
})

it('names wrong tokens and pools', async () => {
  const [sol, usdc, pyusd] = SOLANA_NETWORKS[1].assets
  const findings = await check({
    ...devnet,
    assets: [sol, { ...usdc, decimals: 9 }, { ...pyusd, isToken2022: false }, usdt(newAddress())],
    pools: [
      { address: POOL, base: 'SOL', quote: 'PYUSD' },
      { address: newAddress(), base: 'SOL', quote: 'USDC' },
    ],
  })
  expect(findings).toEqual(saying('6 decimals', 'isToken2022 = true', 'no mint', 'other tokens', 'not a Meteora'))
})
