import { afterAll, expect, test } from 'vitest'
import { serve } from '../../src/sandbox/loopback.ts'
import { startProxy } from '../../src/sandbox/proxy.ts'

const received: string[] = []
const node = await serve(async (request) => {
  received.push(await request.text())
  return new Response('answer', { headers: { 'grpc-status': '5' } })
})
const proxy = await startProxy({ base: node.url })
afterAll(() => Promise.all([node.stop(), proxy.stop()]))

function post(...methods: string[]) {
  return fetch(proxy.urlOf('base'), { method: 'POST', body: JSON.stringify(methods.map((method) => ({ method }))) })
}

test('a call is passed on whole and recorded with its methods and its delay', async () => {
  proxy.setFaults({ rpcDelayMs: 50 })
  const response = await post('eth_chainId', 'eth_call')
  expect([await response.text(), response.headers.get('grpc-status')]).toEqual(['answer', '5'])
  const [call, ...others] = proxy.calls()
  expect([call, others]).toMatchObject([{ target: 'base', methods: ['eth_chainId', 'eth_call'] }, []])
  expect(call?.endMs).toBeGreaterThan((call?.startMs ?? Infinity) + 45)
})

test('a node that is down hears nothing', async () => {
  proxy.setFaults({ down: ['base'] })
  expect((await post('eth_blockNumber')).status).toBe(503)
  expect(received.join()).not.toContain('eth_blockNumber')
})

test('a broadcast reaches the node, and only its reply is lost', async () => {
  proxy.setFaults({ loseBroadcastReplies: true })
  await expect(post('eth_sendRawTransaction')).rejects.toThrow()
  expect(received.at(-1)).toContain('eth_sendRawTransaction')
  expect((await post('eth_call')).status).toBe(200)
})
