import type { IncomingMessage } from 'node:http'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { SECOND_MS } from '../../intents/time.ts'
import { ProvisoError } from '../client/errors.ts'
import type { FetchInit, FetchResponse } from '../client/transport.ts'
import { plain } from './terminal.ts'

/** As long as the global `fetch` waits for a connection. */
const CONNECT_TIMEOUT_MS = 10 * SECOND_MS
const MAX_LOCATION_LENGTH = 200

/**
 * As much of `fetch` as the SDK uses, on Node's own client, since the global one takes longer to load than a payment
 * takes. It follows no redirect, and the host sends none.
 */
export async function lightFetch(url: string, { headers, body, ...init }: FetchInit): Promise<FetchResponse> {
  const { request } = process.getBuiltinModule(new URL(url).protocol === 'https:' ? 'node:https' : 'node:http')
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    // Firewalls turn away a request that names no user agent, and Node does not count the body of a DELETE.
    const usual = { 'user-agent': 'node', 'content-length': Buffer.byteLength(body ?? '') }
    const outgoing = request(url, { ...init, headers: { ...usual, ...headers } }, resolve)
    const connecting = setTimeout(() => outgoing.destroy(new Error('No connection in time.')), CONNECT_TIMEOUT_MS)
    // An empty write ends once the headers have left, however long the body then takes.
    outgoing.on('error', reject).write('', () => clearTimeout(connecting))
    outgoing.end(body)
    connecting.unref()
  })
  const status = incoming.statusCode as number
  const { location } = incoming.headers
  if (status >= 300 && status < 400 && location) {
    incoming.destroy()
    // It is quoted, so that the remote's words cannot pass for ours.
    const target = JSON.stringify(plain(location).slice(0, MAX_LOCATION_LENGTH))
    const detail =
      `${new URL(url).origin} redirects to ${target}, which is not followed. If that is your host, use that address. ` +
      'After a change of PROVISO_URL, carry your pins over: see `proviso store --help`.'
    // The SDK gives any other reply that is not the host's this code, and works out from it what may still be paid.
    throw new ProvisoError('bad_reply', detail, { status })
  }
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name) => incoming.headersDistinct[name]?.join(', ') ?? null },
    text: () => text(incoming),
    body: { getReader: () => Readable.toWeb(incoming).getReader() },
  }
}
