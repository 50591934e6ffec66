import type * as z from 'zod'
import { digestOf } from '../../intents/digest.ts'
import { Problem } from '../../intents/problem.ts'
import type { Idempotency } from '../account/common/context.ts'
import type { Contract } from '../protocol/contracts.ts'
import type { Http } from './handler.ts'

const MAX_JSON_DEPTH = 16
const MAX_ECHOED_LENGTH = 200
const IDEMPOTENCY_KEY = /^(?:"([ !#-~]{1,255})"|([!#-~][ -~]{0,254}))$/

export type Input = { readonly params?: unknown; readonly query?: unknown; readonly body?: unknown }

/** A route's parameters, query and body, checked against its contract. Whatever it does not take is refused. */
export async function readInput(http: Http, { params, query, body }: Contract): Promise<Input> {
  const [queries, json] = [http.req.queries(), http.req.method === 'GET' ? {} : await readJson(http)]
  const repeated = Object.keys(queries).find((name) => queries[name]?.length !== 1)
  if (repeated) throw invalid(repeated, 'It is given more than once.')
  const [stray] = [...(query ? [] : Object.keys(queries)), ...(body ? [] : Object.keys(json))]
  if (stray !== undefined) throw invalid(stray, 'This route does not take it.')
  return {
    ...(params && { params: parse(params, http.req.param()) }),
    ...(query && { query: parse(query, http.req.query()) }),
    ...(body && { body: parse(body, json) }),
  }
}

/** How long a caller waits is no part of what it asks for, so the query stays out of the digest. */
export function readIdempotency(http: Http, { identity }: Contract, { body }: Input): Idempotency | null {
  const header = http.req.header('idempotency-key')
  if (header === undefined || http.req.method !== 'POST') return null
  const [, quoted, bare] = IDEMPOTENCY_KEY.exec(header.trim()) ?? []
  const key = quoted ?? bare
  if (!key) throw invalid('Idempotency-Key', 'Expected 1 to 255 printable ASCII characters.')
  return { route: http.req.path, key, inputDigest: digestOf({ body: identity?.(body as never) ?? body ?? null }) }
}

/** No body at all counts as an empty object. */
async function readJson(http: Http): Promise<object> {
  const text = decodeUtf8(await http.req.arrayBuffer()).trim() || '{}'
  let json: unknown
  try {
    json = JSON.parse(text)
  } catch (error) {
    // The rest of the parser's message quotes the body, which may hold a secret.
    const [place, character] = /at position \d+|^Unexpected token ('.')/.exec((error as Error).message) ?? []
    throw invalid(
      'body',
      place ? `It is not JSON ${character ? `at the first stray ${character}` : place}.` : 'It is not JSON.',
    )
  }
  if (typeof json !== 'object' || json === null || Array.isArray(json)) throw invalid('body', 'Expected a JSON object.')
  assertWellFormed(json, 1)
  return json
}

/** Drops a byte-order mark. Anything but UTF-8 is refused, since it would silently garble a name. */
function decodeUtf8(bytes: ArrayBuffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: false }).decode(bytes)
  } catch {
    throw invalid('body', 'It is not UTF-8.')
  }
}

function assertWellFormed(value: unknown, depth: number): void {
  if (typeof value === 'string' && !value.isWellFormed()) throw invalid('body', 'It holds half of a Unicode character.')
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw invalid('body', 'It holds a number that is too large.')
  }
  if (typeof value !== 'object' || value === null) return
  if (depth > MAX_JSON_DEPTH) throw invalid('body', `It is nested more than ${MAX_JSON_DEPTH} deep.`)
  // Schemas skip `__proto__`, so without this check it would be ignored rather than refused.
  if (Object.hasOwn(value, '__proto__')) throw invalid('__proto__', 'There is no such field.')
  for (const part of Object.entries(value).flat()) assertWellFormed(part, depth + 1)
}

function parse(schema: z.ZodType, value: unknown): unknown {
  const result = schema.safeParse(value, { error: ({ input }) => (input === undefined ? 'It is missing.' : undefined) })
  if (result.success) return result.data
  // A misspelt field is also a missing one, and the misspelling is the better clue.
  const { issues } = result.error
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue)
  if (issue.code === 'unrecognized_keys') {
    throw invalid([...issue.path, issue.keys[0]].join('.'), 'There is no such field.')
  }
  const cause = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue
  throw invalid(issue.path.join('.') || 'body', cause.message)
}

function invalid(typedField: string, cause: string): Problem {
  const field = typedField.slice(0, MAX_ECHOED_LENGTH)
  return new Problem('invalid_request', `${field}: ${cause}`, { field })
}
