import { SECOND_MS } from '../../intents/time.ts'
import { DEVICE_ERRORS } from '../../words/en/device-errors.ts'
import { say } from '../../words/say.ts'
import type { OptionalForm } from '../protocol/accept.ts'
import { OPTIONAL_FORMS } from '../protocol/accept.ts'
import type { ProblemBody } from '../protocol/intents.ts'
import { type ApiRoute, AUTOMATIC_KEY_PREFIX, ROUTES, type RouteName } from '../protocol/routes.ts'
import { pause, throwIfAborted, withDeadline } from './abort.ts'
import { ProvisoError } from './errors.ts'

export interface TransportOptions {
  /** Where the Worker is, like `https://wallet.example.com`. */
  readonly baseUrl: string
  /** An API key, or a function that gives the access token. It is asked for every request, with `refresh` after a 401. */
  readonly token: string | ((options: { refresh: boolean }) => string | null | Promise<string | null>)
  /** A BCP 47 tag. It chooses the language and the figures of the host's sentences, and of the device's. */
  readonly locale?: string
  /** The forms of payment that the host may choose. By default, all that the SDK and its signers can handle. */
  readonly accepts?: readonly OptionalForm[]
  /** Defaults to the global one. In Expo, `expo/fetch` streams. */
  readonly fetch?: (url: string, init: FetchInit) => Promise<FetchResponse>
}

export interface FetchInit {
  readonly method: string
  readonly headers: Record<string, string>
  readonly body?: string
  readonly signal: AbortSignal
}

/** What the SDK reads of a `Response`. It asks for headers by their names in lower case. */
export interface FetchResponse extends Pick<Response, 'ok' | 'status' | 'text'> {
  readonly headers: Pick<Headers, 'get'>
  readonly body?: { getReader(): Pick<ReadableStreamDefaultReader<Uint8Array>, 'read'> } | null
}

export interface CallOptions {
  readonly signal?: AbortSignal
  /** For a POST that must happen once across restarts. Without one, the call's own retries still share a key. */
  readonly idempotencyKey?: string
  /** How long to keep trying while the host, its nodes or the network are down, beyond the first few tries. */
  readonly patienceMs?: number
}

export interface RouteRequest extends CallOptions {
  readonly params?: Readonly<Record<string, string>>
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>
  readonly body?: unknown
}

/** How a successful response becomes a reply. */
export interface Reader<Reply> {
  readonly accept: string
  read(response: FetchResponse): Promise<Reply>
}

const MIN_ATTEMPTS = 4
const FIRST_BACKOFF_MS = 250
/** A `Retry-After` longer than this, and than the call's patience, is the caller's to wait out. */
const MAX_RETRY_AFTER_MS = 10 * SECOND_MS
/** Longer than the longest `?wait=`, and than a model's turn. */
const TIMEOUT_MS = 90 * SECOND_MS

const JSON_READER: Reader<unknown> = { accept: 'application/json', read: readJson }

/** Calls a route, refreshing the token once and retrying what is safe to retry. */
export async function send<Reply>(
  transport: TransportOptions,
  name: RouteName,
  call: RouteRequest,
  reader = JSON_READER as Reader<Reply>,
): Promise<Reply> {
  const route: ApiRoute = ROUTES[name]
  const url = urlOf(transport.baseUrl, route, call)
  const body = JSON.stringify(call.body)
  const headers: Record<string, string> = {
    accept: reader.accept,
    'proviso-accept': (transport.accepts ?? OPTIONAL_FORMS).join(', '),
  }
  if (transport.locale) headers['accept-language'] = transport.locale.replace(/_/g, '-')
  if (body) headers['content-type'] = 'application/json'
  if (route.method === 'POST') headers['idempotency-key'] = checkedKey(call.idempotencyKey ?? automaticKey())

  const { fetch: request = fetch } = transport
  let retryAfterMs = 0
  let failingSinceMs: number | undefined
  let hasRefreshed = false
  let refresh = false
  for (let attempt = 1; ; attempt++) {
    const login = route.role === 'public' ? null : { authorization: `Bearer ${await tokenOf(transport, refresh)}` }
    retryAfterMs = 0
    try {
      return await withDeadline(TIMEOUT_MS, call.signal, async (signal) => {
        const response = await request(url, { method: route.method, headers: { ...headers, ...login }, body, signal })
        if (response.ok) return reader.read(response)
        retryAfterMs = Number(response.headers.get('retry-after')) * SECOND_MS || 0
        throw errorOf((await readJson(response)) as ProblemBody, response)
      })
    } catch (cause) {
      throwIfAborted(call.signal)
      const error =
        cause instanceof ProvisoError ? cause : new ProvisoError('unreachable', DEVICE_ERRORS.noAnswer, { cause })
      refresh = error.status === 401 && !hasRefreshed && typeof transport.token === 'function'
      hasRefreshed ||= refresh
      if (refresh) continue
      failingSinceMs ??= Date.now()
      const failingMs = Date.now() - failingSinceMs
      // A second try that hangs has used up the time of the others.
      const hasTriesLeft = attempt < MIN_ATTEMPTS && retryAfterMs <= MAX_RETRY_AFTER_MS && failingMs < TIMEOUT_MS
      const hasPatienceLeft = failingMs + retryAfterMs < (call.patienceMs ?? 0)
      if (!isWorthRetrying(route, error) || !(hasTriesLeft || hasPatienceLeft)) throw error
      const backoffMs = FIRST_BACKOFF_MS * 2 ** Math.min(attempt, MIN_ATTEMPTS - 1) * Math.random()
      await pause(Math.max(retryAfterMs, backoffMs), call.signal)
    }
  }
}

export function errorOf(problem: ProblemBody, response: FetchResponse): ProvisoError {
  if (typeof problem?.code !== 'string') return badReply(response)
  const { code, detail, params, status, intent } = problem
  return new ProvisoError(code, detail, { params, status, intent, requestId: response.headers.get('x-request-id') })
}

export async function readJson(response: FetchResponse): Promise<unknown> {
  const text = await response.text()
  try {
    return JSON.parse(text)
  } catch {
    throw badReply(response)
  }
}

function badReply({ status }: FetchResponse): ProvisoError {
  const code = status >= 500 ? 'unreachable' : 'bad_reply'
  return new ProvisoError(code, say(DEVICE_ERRORS.notFromHost, { status }), { status })
}

function isWorthRetrying({ method }: ApiRoute, { code, status }: ProvisoError): boolean {
  // A PATCH or DELETE has no idempotency key, so it is repeated only when the host says that nothing changed.
  // An account's object is reset by each deployment, which a call that is under way sees as an internal error.
  if (code === 'unreachable' || code === 'internal_error') return method === 'GET' || method === 'POST'
  return status === 503 || code === 'rate_limited'
}

async function tokenOf({ token }: TransportOptions, refresh: boolean): Promise<string> {
  const value = (typeof token === 'function' ? await token({ refresh }) : token)?.trim()
  if (!value) throw new ProvisoError('unauthenticated', DEVICE_ERRORS.signedOut)
  return value
}

function urlOf(baseUrl: string, route: ApiRoute, { params = {}, query = {} }: RouteRequest): string {
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ''))
  const search = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  )
  return baseUrl.trim().replace(/\/+$/, '') + path + (search.length > 0 ? `?${search.join('&')}` : '')
}

function checkedKey(key: string): string {
  if (/^[ -~]+$/.test(key)) return key
  throw new ProvisoError('invalid_request', 'An idempotency key is printable ASCII, and not empty.')
}

/** Unique, not secret, so it needs no WebCrypto. The prefix tells the host that the caller did not choose it. */
function automaticKey(): string {
  const random = (): string => Math.random().toString(36).slice(2)
  return `${AUTOMATIC_KEY_PREFIX}${Date.now().toString(36)}-${random()}${random()}`
}
