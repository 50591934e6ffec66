// The floor for a payment from the CLI: Node's start, two requests, one signature and one synced write. It reads no
// settings and checks nothing. Its arguments are the host's URL, a token, an EVM key and the request as JSON.
import { type Hex, parseTransaction } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { lightFetch } from '../../src/cli/http-client.ts'
import { sqliteStore } from '../../src/cli/sqlite-store.ts'
import type { Intent } from '../../src/client/index.ts'

const [baseUrl, token, key, request] = process.argv.slice(2) as [string, string, Hex, string]

async function post(path: string, body: string): Promise<Intent> {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    'idempotency-key': String(Math.random()),
  }
  const response = await lightFetch(baseUrl + path, {
    method: 'POST',
    headers,
    body,
    signal: new AbortController().signal,
  })
  return JSON.parse(await response.text())
}

post('/v1/intents', request).then(async ({ id, transactions }) => {
  const signed = await privateKeyToAccount(key).signTransaction(parseTransaction(transactions[0]?.unsigned as Hex))
  sqliteStore('bare-payment.sqlite').setItem(id, signed)
  const { status } = await post(`/v1/intents/${id}/submit?wait=25`, JSON.stringify({ signed: [signed] }))
  process.stdout.write(status)
})
