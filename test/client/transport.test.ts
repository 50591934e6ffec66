import { Readable } from 'node:stream'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { PROBLEM_STATUS } from '../../intents/problem.ts'
import { memoryStore, type Progress, Proviso, type ProvisoOptions } from '../../src/client/index.ts'
import { ROUTES } from '../../src/protocol/routes.ts'
import { transfer } from '../support/index.ts'

type Answer = Response | Error | ((signal: AbortSignal) => Promise<Response>)

/** A client whose requests get these answers, in turn. */
function scripted(answers: Answer[], token: ProvisoOptions['token'] = 'pv_key') {
  const requests: { url: string; method: string; headers: Record<string, string> }[] = []
  const proviso = new Proviso({
    baseUrl: ' http://127.0.0.1/base/ ',
    token,
    store: memoryStore(),
    async fetch(url, { method, headers, signal }) {
      requests.push({ url, method, headers })
      const answer = answers.shift() ?? Response.json({})
      if (answer instanceof Error) throw answer
      return typeof answer === 'function' ? answer(signal) : answer
    },
  })
  return { proviso, api: proviso.api, requests }
}

function problem(status: number, code: string, headers: Record<string, string> = {}) {
  return Response.json({ status, code, detail: `It is ${code}.`, params: { retryAt: 'later' } }, { status, headers })
}

const hang: Answer = (signal) => new Promise((_, fail) => signal.addEventListener('abort', fail))

/** The call's reply or its error, with every back-off skipped. */
async function settled(call: Promise<unknown>) {
  const outcome = call.catch((error: unknown) => error)
  await vi.runAllTimersAsync()
  return outcome
}

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

describe('calls', () => {
  it('has a method for every route', () => {
    expect(Object.keys(scripted([]).api)).toEqual(Object.keys(ROUTES))
  })

  it('keeps parameters as text in the URL', async () => {
    const { api, requests } = scripted([])
    await api.getConversation({ params: { id: 'a/b?c' }, query: { cursor: '1&x=2', limit: undefined } })
    expect(requests[0]?.url).toBe('http://127.0.0.1/base/v1/conversations/a%2Fb%3Fc?cursor=1%26x%3D2')
  })

  it('throws a problem with its figures, without retrying a refusal', async () => {
    const { api, requests } = scripted([problem(422, 'over_daily_limit', { 'x-request-id': 'r1' })])
    expect(await settled(api.freeze())).toMatchObject({
      name: 'ProvisoError',
      code: 'over_daily_limit',
      status: 422,
      params: { retryAt: 'later' },
      requestId: 'r1',
    })
    expect(requests).toHaveLength(1)
  })

  it('names a page that is not from the host', async () => {
    const { api } = scripted([new Response('<html>Sign in to the Wi-Fi</html>')])
    expect(await settled(api.getAccount())).toMatchObject({ code: 'bad_reply' })
  })

  it('refuses a missing token and an unusable key before any request', async () => {
    const { api, requests } = scripted([], () => null)
    expect(await settled(api.getAccount())).toMatchObject({ code: 'unauthenticated' })
    expect(await settled(api.freeze({ idempotencyKey: 'a\nb' }))).toMatchObject({ code: 'invalid_request' })
    expect(requests).toEqual([])
  })
})

describe('retries', () => {
  it('repeats a POST under one key, and gives the next call another', async () => {
    const failures = [new TypeError('offline'), problem(503, 'chain_unavailable'), new Response('', { status: 502 })]
    const { api, requests } = scripted(failures)
    expect(await settled(api.freeze())).toEqual({})
    await api.freeze()
    const keys = requests.map(({ headers }) => headers['idempotency-key'])
    expect(keys.map((key) => key === keys[0])).toEqual([true, true, true, true, false])
  })

  it('repeats a POST that met an internal error, under the same key', async () => {
    const { proviso, requests } = scripted([problem(500, 'internal_error')])
    expect(await settled(proviso.chat({ text: 'send Bob 1 USDC' }))).toEqual({})
    expect(requests[1]?.headers['idempotency-key']).toBe(requests[0]?.headers['idempotency-key'])
  })

  it('gives up on a host that never answers', async () => {
    const { api, requests } = scripted(Array(9).fill(hang))
    expect(await settled(api.getAccount())).toMatchObject({ code: 'unreachable' })
    expect(requests).toHaveLength(2)
  })

  it('does not repeat a DELETE that may have worked', async () => {
    const { api } = scripted([new TypeError('offline')])
    expect(await settled(api.deleteContact({ params: { id: 'ct_1' } }))).toMatchObject({ code: 'unreachable' })
  })

  it('waits out a short Retry-After, and leaves a long one to the caller', async () => {
    const limited = (seconds: string) => problem(429, 'rate_limited', { 'retry-after': seconds })
    const { api } = scripted([limited('2'), Response.json({}), limited('60')])
    expect(await settled(api.getAccount())).toEqual({})
    expect(await settled(api.getAccount())).toMatchObject({ code: 'rate_limited' })
  })

  it('refreshes the token once', async () => {
    const answers = [problem(401, 'unauthenticated'), problem(401, 'unauthenticated')]
    const { api, requests } = scripted(answers, ({ refresh }) => (refresh ? 'new' : 'old'))
    expect(await settled(api.getAccount())).toMatchObject({ code: 'unauthenticated' })
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer old', 'Bearer new'])
  })

  it('stops when the caller does', async () => {
    const { api, requests } = scripted([hang])
    const controller = new AbortController()
    setTimeout(() => controller.abort(), 100)
    expect(await settled(api.getAccount({ signal: controller.signal }))).toMatchObject({ code: 'aborted' })
    expect(requests).toHaveLength(1)
  })
})

describe("a bot's key that this store has not seen", () => {
  const request = transfer('base-sepolia', '1', 'USDC')
  const execute = (answer: () => Response, token?: ProvisoOptions['token']) =>
    settled(
      scripted(Array.from({ length: 9 }, answer), token).proviso.execute(request, {
        idempotencyKey: 'job',
        patienceMs: 0,
      }),
    )

  it.each([
    ['bad_reply', () => new Response('Moved', { status: 308 })],
    ['bad_reply', () => new Response('<html>', { status: 403 })],
    ['bad_reply', () => new Response('{"id":"in_')],
    ['bad_reply', () => Response.json({})],
    ...(['not_found', 'unauthenticated', 'forbidden', 'account_full', 'misconfigured'] as const).map(
      (code) => [code, () => problem(PROBLEM_STATUS[code], code)] as const,
    ),
  ])('may have paid, as far as %s shows (%#)', async (code, answer) => {
    expect(await execute(answer)).toMatchObject({ code, mayStillBePaid: true })
  })

  it('may have paid if no token could be had', async () => {
    const token = () => Promise.reject(new Error('The vault is down.'))
    expect(await execute(() => Response.json({}), token)).toMatchObject({ mayStillBePaid: true })
  })

  it('has not paid if the host refuses its request', async () => {
    expect(await execute(() => problem(422, 'insufficient_funds'))).toMatchObject({ mayStillBePaid: false })
  })
})

describe('streamed replies', () => {
  const headers = { 'content-type': 'text/event-stream' }
  const PROGRESS = 'event: progress\ndata: {"step":"planning"}\n\n'
  const WHOLE = `${PROGRESS}event: reply\ndata: {"reply":{"text":"25 €"}}\n\n`

  const byteByByte = () =>
    new Response(
      Readable.toWeb(Readable.from([...Buffer.from(WHOLE)].map((byte) => Uint8Array.of(byte)))) as ReadableStream,
      { headers },
    )
  const withoutBody = () => Object.defineProperty(new Response(WHOLE, { headers }), 'body', { value: undefined })

  it.each([byteByByte, withoutBody])('reads %o', async (answer) => {
    const steps: Progress[] = []
    const reply = await scripted([answer()]).proviso.chat({ text: 'hi' }, { onProgress: (step) => steps.push(step) })
    expect(reply.reply.text).toBe('25 €')
    expect(steps).toEqual([{ step: 'planning' }])
  })

  it('asks again under the same key when the stream is cut', async () => {
    const { proviso, requests } = scripted([new Response(PROGRESS, { headers }), new Response(WHOLE, { headers })])
    expect(await settled(proviso.chat({ text: 'hi' }, { onProgress() {} }))).toEqual({ reply: { text: '25 €' } })
    expect(requests[1]?.headers).toEqual(requests[0]?.headers)
  })

  it('throws an error event', async () => {
    const stream = 'event: error\ndata: {"code":"secret_in_message","status":422,"detail":"No."}\n\n'
    const { proviso } = scripted([new Response(stream, { headers })])
    expect(await settled(proviso.chat({ text: 'hi' }, { onProgress() {} }))).toMatchObject({
      code: 'secret_in_message',
    })
  })
})
