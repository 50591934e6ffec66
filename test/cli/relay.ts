import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

interface Hooks {
  /** Hears of each POST. Its caller's connection drops, and the host hears nothing, if this gives true. */
  drops?(path: string, idempotencyKey: unknown): boolean | Promise<boolean>
  /** Hears of each POST's reply before its caller has it. */
  onReply?(path: string): Promise<void>
}

/** A URL that passes calls on to the host. */
export async function relay(api: string, { drops, onReply }: Hooks): Promise<string> {
  const server = createServer(async (request, response) => {
    const { url = '', method, headers } = request
    const body = method === 'POST' ? await buffer(request) : undefined
    if (body && (await drops?.(url, headers['idempotency-key']))) return void response.destroy()
    try {
      const reply = await fetch(api + url, { method, headers: headers as Record<string, string>, body })
      const text = await reply.text()
      if (body) await onReply?.(url)
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' }).end(text)
    } catch {
      response.destroy()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}
