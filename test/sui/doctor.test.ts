import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { checkNode } from '../../chains/sui/doctor.ts'
import { usdt } from '../../intents/catalogue/assets.ts'
import { extendNetwork } from '../../intents/catalogue/index.ts'
import { SUI_NETWORKS } from '../../intents/catalogue/sui.ts'
import { requireAsset, type SuiNetwork } from '../../intents/network.ts'
import { serve } from '../../src/sandbox/loopback.ts'
import { type LocalSui, startSui } from '../../src/sandbox/sui/start.ts'
import { networkOf, newAddress } from './wallet.ts'

let node: LocalSui
beforeAll(async () => {
  node = await startSui()
})
afterAll(() => node.stop())

const check = (network: SuiNetwork, url = node.url) => checkNode(network, { url, timeoutMs: 5000, maxBatchCalls: 10 })

test('finds nothing wrong with a sound node', async () => {
  expect(await check(networkOf(node))).toEqual([])
})

test('names a wrong chain and a wrong URL', async () => {
  expect(await check(SUI_NETWORKS[0])).toEqual([expect.stringContaining('another chain')])
  expect(await check(networkOf(node), `${node.url}/json-rpc`)).toEqual([expect.stringContaining('gRPC-web')])
})

test('names a stale node, and a URL that fronts one among others', async () => {
  const stale = await startSui()
  onTestFinished(stale.stop)
  await stale.advance(-600)
  let requests = 0
  stale.setLagging(() => ++requests % 3 === 0)
  expect(await check(networkOf(stale), stale.url)).toEqual([expect.stringMatching(/node is 60\d seconds behind/)])
  await stale.advance(600)
  expect(await check(networkOf(stale), stale.url)).toEqual([expect.stringContaining('fronts a server')])
})

test('names a gateway that drops the headers', async () => {
  const gateway = await serve(async (request) => {
    const headers = { 'content-type': 'application/grpc-web+proto' }
    const body = await request.arrayBuffer()
    const reply = await fetch(node.url + new URL(request.url).pathname, { method: 'POST', headers, body })
    return new Response(await reply.arrayBuffer(), { headers })
  })
  onTestFinished(gateway.stop)
  expect(await check(networkOf(node), gateway.url)).toEqual([expect.stringContaining('x-sui-checkpoint-height')])
})

test('names wrong tokens and pools, and a short history', async () => {
  const network = networkOf(node)
  const tokens = [
    usdt(`${newAddress()}::usdt::USDT`),
    { ...requireAsset(network, 'USDC'), symbol: 'WIDE', decimals: 18 },
  ]
  const pools = [
    { address: newAddress(), base: 'SUI', quote: 'USDT' },
    { address: SUI_NETWORKS[1].pools[0].address, base: 'DBUSDC', quote: 'SUI' },
  ]
  node.prune()
  const causes = ["USDT's type", '6 decimals', 'is not on', 'other way round', 'two days']
  expect(await check(extendNetwork(network, { tokens, pools }))).toEqual(
    causes.map((cause) => expect.stringContaining(cause)),
  )
})
