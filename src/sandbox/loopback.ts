import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'

export const LOOPBACK = '127.0.0.1'

export interface LoopbackServer {
  readonly url: string
  stop(): Promise<void>
}

/** Serves on loopback and a free port. */
export async function listen(listener: RequestListener): Promise<LoopbackServer> {
  // Closing an idle connection would race with a caller reusing it, and look like a fault that nobody asked for.
  const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, LOOPBACK)
  await once(server, 'listening')
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}

/** As `listen`, for a handler of web requests. */
export function serve(handler: (request: Request) => Response | Promise<Response>): Promise<LoopbackServer> {
  return listen(getRequestListener(handler, { overrideGlobalObjects: false }))
}
