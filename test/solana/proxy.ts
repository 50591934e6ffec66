import type { RequestListener } from 'node:http'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { listen } from '../../src/sandbox/loopback.ts'

export interface Call {
  id: number
  method: string
  params: unknown[]
}

/** A loopback server that lasts as long as the test. */
export async function serve(listener: RequestListener) {
  const { url, stop } = await listen(listener)
  onTestFinished(stop)
  return url
}

/** A node that gives `answers` (replies, or functions of the parameters) for some methods, and asks the real one for the rest. */
export async function nodeInFrontOf(realUrl: string, answers: Record<string, object> = {}, maxBatchCalls = Infinity) {
  const requests: string[][] = []
  const answer = async (call: Call) => {
    const given = answers[call.method]
    const own = typeof given === 'function' ? given(...call.params) : given
    return own
      ? { jsonrpc: '2.0', id: call.id, ...own }
      : (await fetch(realUrl, { method: 'POST', body: JSON.stringify(call) })).json()
  }
  const url = await serve(async (request, response) => {
    const calls = [await json(request)].flat() as Call[]
    if (calls.length > maxBatchCalls) return void response.writeHead(413).end()
    requests.push(calls.map(({ method }) => method))
    response.end(JSON.stringify(await Promise.all(calls.map(answer))))
  })
  return { url, requests, answers }
}

export const rpcError = (code: number) => ({ error: { code, message: 'No.' } })
