import { json } from 'node:stream/consumers'
import { RpcError } from '../../../chains/nodes/json-rpc.ts'
import { type LoopbackServer, listen } from '../loopback.ts'
import type { Methods } from './methods.ts'

interface RpcRequest {
  readonly id?: unknown
  readonly method?: string
  readonly params?: never[]
}

const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown }

/** Serves JSON-RPC 2.0, batches included, on loopback. A bigint goes out as a JSON number with all its digits. */
export function serveJsonRpc(methods: Methods): Promise<LoopbackServer> {
  return listen(async (request, response) => {
    const reply = await json(request).then(
      (body) => (Array.isArray(body) ? body.map((call) => answer(methods, call)) : answer(methods, body as RpcRequest)),
      () => ({ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'Parse error' } }),
    )
    response.writeHead(200, { 'content-type': 'application/json' })
    response.end(
      JSON.stringify(reply, (_key, value) => (typeof value === 'bigint' ? rawJSON(value.toString()) : value)),
    )
  })
}

function answer(methods: Methods, call: RpcRequest | null): object {
  const { id = null, method = '', params } = call ?? {}
  if (!Object.hasOwn(methods, method)) {
    return { jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } }
  }
  try {
    return { jsonrpc: '2.0', id, result: methods[method]?.(...(params ?? [])) }
  } catch (error) {
    const { code, message, data } =
      error instanceof RpcError
        ? error
        : { code: -32602, message: `Invalid param: ${(error as Error).message}`, data: undefined }
    return { jsonrpc: '2.0', id, error: { code, message, data } }
  }
}
