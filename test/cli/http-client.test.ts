import { once } from 'node:events'
import type { RequestListener } from 'node:http'
import { type AddressInfo, createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { lightFetch } from '../../src/cli/http-client.ts'
import { listen } from '../../src/sandbox/loopback.ts'
import { cliIn, scratchFolder } from './harness.ts'

async function serve(listener: RequestListener): Promise<string> {
  const server = await listen(listener)
  onTestFinished(() => server.stop())
  return server.url
}

function post(url: string, signal = new AbortController().signal, method = 'POST') {
  return lightFetch(url, { method, headers: { authorization: 'Bearer a' }, body: '"José"', signal })
}

function useFakeTimeouts(): void {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
}

test.each(['POST', 'DELETE'])(
  'a %s arrives whole, and a refusal comes back with its headers and text',
  async (method) => {
    const url = await serve(async (request, response) => {
      const { authorization, 'content-length': length } = request.headers
      response.writeHead(429, { 'Retry-After': '3' }).end(`${authorization} ${length} ${await text(request)}`)
    })
    const response = await post(url, undefined, method)
    expect(response).toMatchObject({ ok: false, status: 429 })
    expect([response.headers.get('retry-after'), response.headers.get('x-request-id')]).toEqual(['3', null])
    expect(await response.text()).toBe('Bearer a 7 "José"')
  },
)

test.each(['balances', 'send 1 USDC Alice -n base-sepolia', 'support paused'])(
  '%s says where a redirect leads, as inert text, and does not go there',
  async (words) => {
    const paths: unknown[] = []
    const url = await serve((request, response) => {
      paths.push(request.url)
      response.writeHead(308, { location: `/moved\u009b2J"${'x'.repeat(500)}` }).write('never ends')
    })
    const env = { PROVISO_URL: url, PROVISO_API_KEY: 'pv_test', SUPPORT_TOKEN: 'test' }
    const { exitCode, stderr } = await cliIn(scratchFolder())(words, { env })
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/redirects to "\/moved\\"x{193}", .*PROVISO_URL/)])
    expect(paths.join()).not.toContain('moved')
  },
)

test.each([
  ['Alice', 307, 'bad_reply'],
  ['Alice -n base-sepolia', 307, 'bad_reply'],
  ['Alice', 401, 'unauthenticated'],
  ['Alice', 500, 'misconfigured'],
])('a key may have paid %s, for all that a %i says', async (words, status, code) => {
  const problem = JSON.stringify({ code, detail: 'No.' })
  const url = await serve((_, response) => response.writeHead(status, { location: '/moved' }).end(problem))
  const env = { PROVISO_URL: url, PROVISO_API_KEY: 'pv_test', PROVISO_EVM_KEY: 'ab'.repeat(32) }
  const send = `send 1 USDC ${words} --idempotency-key rent --json`
  const { exitCode, json } = await cliIn(scratchFolder())(send, { env })
  expect([exitCode, json.error]).toMatchObject([4, { code, mayStillBePaid: true }])
})

test('a reply can be read before it ends, and an abort stops the reading', async () => {
  const stopper = new AbortController()
  const { body } = await post(await serve((_, response) => response.write('first')), stopper.signal)
  const chunks = body?.getReader()
  expect(new TextDecoder().decode((await chunks?.read())?.value)).toBe('first')
  stopper.abort()
  await expect(chunks?.read()).rejects.toThrow()
})

test('an abort stops the wait for a reply', async () => {
  const stopper = new AbortController()
  await expect(post(await serve(() => stopper.abort()), stopper.signal)).rejects.toThrow('aborted')
})

test('a reply that is cut off is an error', async () => {
  const url = await serve((_, response) => response.write('{', () => response.destroy()))
  await expect(post(url).then((response) => response.text())).rejects.toThrow()
})

test('a TLS handshake that stalls is given up', async () => {
  const server = createServer((socket) => socket.once('data', () => vi.runAllTimers())).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  useFakeTimeouts()
  await expect(post(`https://127.0.0.1:${(server.address() as AddressInfo).port}`)).rejects.toThrow('No connection')
})

test('a host that has the request may take longer than a connection may', async () => {
  const url = await serve((_, response) => {
    vi.runAllTimers()
    response.end()
  })
  useFakeTimeouts()
  expect((await post(url)).ok).toBe(true)
})
