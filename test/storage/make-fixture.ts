// Run with `node test/storage/make-fixture.ts`. It writes the fixture of the present format, and leaves earlier ones.
import { randomBytes } from 'node:crypto'
import { cpSync, globSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { accountIdOfKey } from '../../src/protocol/api-key.ts'
import { ControlClient } from '../../src/sandbox/control-client.ts'
import { serve } from '../../src/sandbox/loopback.ts'
import { startSandbox } from '../../src/sandbox/sandbox.ts'
import { TestUser } from '../support/user.ts'
import { FIXTURES_DIR, formatOf, type Recording, schemaOf, TOTP_ENCRYPTION_KEYS, tablesOf } from './fixture.ts'
import { useWell } from './well-used-account.ts'

const WHOLE_READS = ['getAccount', 'getPolicy', 'getLimits', 'getRefusals'] as const
const PAGED_READS = ['listIntents', 'listContacts', 'listKeys', 'listChanges', 'listAudit'] as const

async function record(user: TestUser, conversation: string) {
  const query = { limit: 200 }
  const calls = [
    ...WHOLE_READS.map((name) => ({ name, input: {} })),
    ...PAGED_READS.map((name) => ({ name, input: { query } })),
    { name: 'getConversation' as const, input: { params: { id: conversation }, query } },
  ]
  return Promise.all(calls.map(async ({ name, input }) => ({ name, input, reply: await user.call(name, input) })))
}

function dump(database: DatabaseSync) {
  const inserts = tablesOf(database).flatMap((table) => {
    const columns = database.prepare('SELECT name FROM pragma_table_info(?)').all(table)
    const values = columns.map(({ name }) => `quote(${name})`).join(" || ', ' || ")
    const rows = database.prepare(`SELECT ${values} AS row FROM ${table}`).all()
    return rows.map(({ row }) => `INSERT INTO ${table} VALUES (${row})`)
  })
  return [...schemaOf(database).map(({ sql }) => sql), ...inserts].map((statement) => `${statement};\n`).join('')
}

// As the webhook it leaves events in the queue, and as the model it leaves a day's use on the books.
const refuser = await serve(() => new Response(null, { status: 400 }))
const sandbox = await startSandbox({
  settings: { webhookUrl: refuser.url },
  secrets: {
    TOTP_ENCRYPTION_KEYS,
    WEBHOOK_SECRET: randomBytes(32).toString('base64'),
    ANTHROPIC_API_KEY: 'stand-in',
    ANTHROPIC_BASE_URL: refuser.url,
  },
  onLog() {},
})
const copyDir = mkdtempSync(path.join(tmpdir(), 'proviso-fixture-'))
try {
  const controls = new ControlClient(sandbox.control)
  const user = new TestUser(sandbox.api, controls, await controls.createUser())
  const { apiKey, paid, conversation } = await useWell(user, controls)
  const { userId, totpSecret, recoveryCodes } = user.profile
  const accountId = accountIdOfKey(apiKey) as string
  // With the nodes out of reach, nothing changes between the reads and the dump.
  await controls.setFaults({ down: Object.keys(sandbox.rpc) as never })
  await controls.advance(1)
  const [reads, nowMs] = [await record(user, conversation), await controls.now()]
  const recoveryCode = recoveryCodes[1] as string
  const recording: Recording = { nowMs, accountId, userId, totpSecret, recoveryCode, apiKey, paid, reads }

  // A copy, since workerd locks its files.
  cpSync(sandbox.storageDir, copyDir, { recursive: true })
  const database = new DatabaseSync(globSync(path.join(copyDir, `**/${accountId}.sqlite`))[0] as string)
  const stem = path.join(FIXTURES_DIR, `format-${formatOf(database)}`)
  mkdirSync(FIXTURES_DIR, { recursive: true })
  writeFileSync(`${stem}.sql`, dump(database))
  writeFileSync(`${stem}.recording`, `${JSON.stringify(recording)}\n`)
  database.close()
  console.log(`Wrote ${path.relative('.', stem)}.sql and its recording.`)
} finally {
  await Promise.all([sandbox.stop(), refuser.stop()])
  rmSync(copyDir, { recursive: true })
}
