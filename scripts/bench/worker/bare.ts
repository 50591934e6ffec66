// The least that a Worker of Proviso's shape can do: check a token, call an object and write a row. For a POST it does
// what no release can do without, and none of the checks.
import { DurableObject, env } from 'cloudflare:workers'
import { importSPKI, jwtVerify } from 'jose'
import { HOUR_MS } from '../../../intents/time.ts'

/** What a real release asked of the node, and what it answered. */
interface BareRelease {
  readonly calls: object
  readonly intent: object
}

const { ACCOUNTS, PROVISO } = env as { ACCOUNTS: DurableObjectNamespace<AccountObject>; PROVISO: string }
const { issuer, networks } = JSON.parse(PROVISO)
let verificationKey: CryptoKey | undefined

export class AccountObject extends DurableObject {
  constructor(state: DurableObjectState, bindings: Cloudflare.Env) {
    super(state, bindings)
    state.storage.sql.exec('CREATE TABLE IF NOT EXISTS calls (at_ms INTEGER)')
    state.storage.sql.exec('CREATE TABLE IF NOT EXISTS releases (key TEXT PRIMARY KEY, record TEXT)')
  }

  write(): void {
    this.ctx.storage.sql.exec('INSERT INTO calls VALUES (?)', Date.now())
  }

  /** Looks for the key, makes one request to the node, stores the result and sets the alarm. */
  async release(key: string | null, { calls, intent }: BareRelease): Promise<object> {
    const { storage } = this.ctx
    storage.sql.exec('SELECT record FROM releases WHERE key = ?', key).toArray()
    const answers = await fetch(networks['base-sepolia'].nodes[0], {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(calls),
    })
    await answers.json()
    storage.sql.exec('INSERT INTO releases VALUES (?, ?)', key, JSON.stringify(intent))
    void storage.setAlarm(Date.now() + HOUR_MS)
    return intent
  }

  override alarm(): void {}
}

export default {
  async fetch(request: Request): Promise<Response> {
    verificationKey ??= await importSPKI(issuer.verificationKey, 'ES256')
    const token = request.headers.get('authorization')?.replace('Bearer ', '') ?? ''
    const { payload } = await jwtVerify(token, verificationKey)
    const account = ACCOUNTS.getByName(payload.sub as string)
    if (request.method === 'POST')
      return Response.json(await account.release(request.headers.get('idempotency-key'), await request.json()))
    await account.write()
    return Response.json({})
  },
}
