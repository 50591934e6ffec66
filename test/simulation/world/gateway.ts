import { digestOf } from '../../../intents/digest.ts'
import { Problem } from '../../../intents/problem.ts'
import type { Credential } from '../../../src/account/account.ts'
import type { OperationName } from '../../../src/account/operations.ts'
import { CONTRACTS, type Contract } from '../../../src/protocol/contracts.ts'
import { ROUTES, type RouteName } from '../../../src/protocol/routes.ts'
import type { Host } from './host.ts'

export interface HttpRequest {
  readonly method: string
  readonly headers: Readonly<Record<string, string>>
  readonly body?: string
}

const PATTERNS = Object.entries(ROUTES).map(([name, { method, path, role }]) => ({
  name: name as RouteName & OperationName,
  method,
  role,
  pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
}))
const RESET = new Problem('internal_error', 'The account was reset.').toRefusal()

/** Stands in for the Worker: it turns the SDK's request into a call to the account, and the answer into a response. */
export async function serve(host: Host, credential: Credential, url: string, request: HttpRequest): Promise<Response> {
  const { pathname, searchParams } = new URL(url)
  const route = PATTERNS.find(({ method, pattern }) => method === request.method && pattern.test(pathname))
  if (!route) throw new Error(`There is no route for ${request.method} ${pathname}.`)
  const { params, query, body }: Contract = CONTRACTS[route.name]
  const input = {
    params: params?.parse({ ...route.pattern.exec(pathname)?.groups }),
    query: query?.parse(Object.fromEntries(searchParams)),
    body: body?.parse(JSON.parse(request.body ?? '{}')),
  }
  const key = request.headers['idempotency-key']
  const idempotency = key ? { route: pathname, key, inputDigest: digestOf({ body: input.body ?? null }) } : null
  const answer = await host.run(route.name, { credential, role: route.role, idempotency }, input as never)
  if (answer && 'reply' in answer) return responseOf(200, answer.reply)
  const refusal = answer?.refusal ?? RESET
  const { status } = Problem.from(refusal)
  return responseOf(status, { ...refusal, status, intent: answer?.intent }, refusal.params.retryAfterSeconds)
}

/** Only what the SDK reads. A real `Response` has a stream, which is slow and runs on the real clock. */
function responseOf(status: number, body: unknown, retryAfterSeconds?: unknown): Response {
  const text = JSON.stringify(body)
  const headers = { get: (name: string) => (name === 'retry-after' && retryAfterSeconds) || null }
  return { ok: status === 200, status, headers, text: async () => text } as Response
}
