import { globSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { describe, expect, test } from 'vitest'
import { EMPTY_TRAIL, followsHead } from '../../intents/audit-chain.ts'
import { digestOf, sha256Hex } from '../../intents/digest.ts'
import { DAY_MS, MINUTE_MS } from '../../intents/time.ts'
import type { AccountCall } from '../../src/account/account.ts'
import { migrate } from '../../src/account/store/migrations.ts'
import { CONTRACTS } from '../../src/protocol/contracts.ts'
import { codeAt } from '../../src/sandbox/codes.ts'
import { approval } from '../account/helpers.ts'
import { sqlOn } from '../support/sqlite.ts'
import { ENGLISH_WORD, sentencesIn } from '../words/leaks.ts'
import { FIXTURES_DIR, formatOf, schemaOf, tablesOf } from './fixture.ts'
import { load, open } from './open-fixture.ts'

const fixtures = globSync('*.sql', { cwd: FIXTURES_DIR }).map((file) => path.basename(file, '.sql'))
const WHOLE_PAGE = { query: { limit: 200 } }

const fresh = new DatabaseSync(':memory:')
migrate(sqlOn(fresh))

describe.each(fixtures)('an account stored in %s', (fixture) => {
  test('migrates to the schema of a new account, with rows in every table that it had', () => {
    const stored = load(fixture)
    // Only an account that was migrated from format 1 has a backfill.
    const filled = tablesOf(stored).filter((table) => table !== 'activity_backfill')
    expect(filled.filter((table) => !stored.prepare(`SELECT 1 FROM ${table}`).get())).toEqual([])
    const shapeOf = (database: DatabaseSync) => schemaOf(database).map(({ sql }) => sql.replace(/\s+/g, ' '))
    expect(shapeOf(open(fixture).database)).toEqual(shapeOf(fresh))
  })

  test('reads back as it was written', async () => {
    const { recording, run } = open(fixture)
    for (const { name, input, reply } of recording.reads) {
      const now = await run(name, input as never)
      // A change's summary is worded anew from what is stored.
      const items = name === 'listChanges' && reply.items.map((change) => ({ ...change, summary: expect.any(String) }))
      expect(now, name).toMatchObject({ ...reply, ...(items && { items }), ...('next' in reply && { next: null }) })
      CONTRACTS[name as keyof typeof CONTRACTS].reply.parse(now)
    }
    const statuses = (await run('listIntents', WHOLE_PAGE)).items.map(({ status }) => status)
    expect([...new Set(statuses)].sort().join(' ')).toBe(
      'abandoned approved awaiting_approval awaiting_signature cancelled confirmed expired refused',
    )
  })

  test.each(['es', 'pt-BR'])('reads in %s, and gives every audit entry a sentence', async (locale) => {
    const { run } = open(fixture)
    const lists = ['listIntents', 'listChanges', 'listAudit', 'getRefusals'] as const
    const said = sentencesIn(await Promise.all(lists.map((name) => run(name, WHOLE_PAGE, { locales: [locale] }))))
    expect(said.length).toBeGreaterThan(50)
    expect(said.filter((text) => ENGLISH_WORD.test(text))).toEqual([])
  })

  test('lists its payments in the history', async () => {
    const { run } = open(fixture)
    const paid = (await run('listIntents', WHOLE_PAGE)).items.filter(({ status }) => status === 'confirmed')
    const { items } = await run('listActivity', { query: { limit: 200 } })
    const listed = items.filter(({ intent, status }) => intent && status === 'confirmed')
    expect(listed.map(({ intent, hash }) => [intent, hash]).sort()).toEqual(
      paid.map(({ id, outcome }) => [id, outcome?.hash]).sort(),
    )
  })

  test('still knows its codes, keys, receipts, names and addresses', async () => {
    const { recording, run } = open(fixture)
    const { apiKey, paid, totpSecret, recoveryCode, nowMs } = recording
    const asBot: Partial<AccountCall> = {
      credential: { type: 'key', secretHash: sha256Hex(apiKey) },
      idempotency: { route: '/v1/intents', key: paid.key, inputDigest: digestOf({ body: paid.request }) },
    }
    expect((await run('proposeIntent', { query: {}, body: paid.request }, asBot)).id).toBe(paid.id)

    const waiting = (await run('listChanges', WHOLE_PAGE)).items.filter(({ status }) => status === 'awaiting_approval')
    const { items } = await run('approve', approval(codeAt(totpSecret, nowMs), ...waiting))
    expect(items).toMatchObject([{ status: 'applied', result: { name: 'Carol' } }])
    expect((await run('replaceTotp', { body: { recoveryCode } })).status).toBe('scheduled')

    const alice = (await run('listContacts', WHOLE_PAGE)).items.find(({ name }) => name === 'Alice')
    await expect(run('addContact', { body: { name: 'AIice', addresses: {} } })).rejects.toThrow('name_taken')
    const mentions = { phrases: [], addresses: Object.values(alice?.addresses ?? {}) }
    expect(await run('openMessage', { conversation: undefined, mentions })).toMatchObject({
      briefing: { owners: Array(3).fill({ name: 'Alice' }) },
    })
  })

  test('keeps its spending and holds when it is given a swap budget', async () => {
    const { recording, run } = open(fixture)
    const { day, month, swap } = (await run('getLimits', undefined)).testnet
    expect(swap).toBeNull()
    const change = await run('patchPolicy', { params: { realm: 'testnet' }, body: { swapPerDayUsd: '7' } })
    await run('approve', approval(codeAt(recording.totpSecret, recording.nowMs), change))
    expect((await run('getLimits', undefined)).testnet).toMatchObject({ day, month, swap: { limitUsd: '7.00' } })
  })

  test('still lists and revokes keys that share a name', async () => {
    const { database, run } = open(fixture)
    database.exec("UPDATE api_keys SET record = json_set(record, '$.name', 'Twin')")
    const twins = (await run('listKeys', WHOLE_PAGE)).items.filter(({ name }) => name === 'Twin')
    expect(twins.length).toBeGreaterThan(1)
    for (const { id } of twins) expect((await run('revokeKey', { params: { id } })).result.status).toBe('revoked')
  })

  test('carries on: what waits falls due, spending ages out, holds stay and the audit trail grows whole', async () => {
    const { clock, run } = open(fixture)
    const before = (await run('getLimits', undefined)).testnet
    clock.nowMs += DAY_MS + MINUTE_MS
    expect((await run('getPolicy', undefined)).mainnet).toMatchObject({ perDayUsd: '9000', maxFeeUsd: '5' })
    expect((await run('getAccount', undefined)).totp.recoveryCodesLeft).toBe(8)
    expect([before.day.spentUsd, before.day.heldUsd]).not.toContain('0.00')
    const { day, month } = (await run('getLimits', undefined)).testnet
    expect([day.spentUsd, day.heldUsd, month]).toEqual(['0.00', before.day.heldUsd, before.month])

    const { items, next } = await run('listAudit', WHOLE_PAGE)
    expect(next).toBeNull()
    expect(items.filter((entry, index) => !followsHead(items[index - 1] ?? EMPTY_TRAIL, entry))).toEqual([])
  })
})

test.each(['format-1', 'format-2', 'format-3'])(
  'a message that %s had planned and not answered is not planned again',
  async (fixture) => {
    const stored = load(fixture)
    const {
      scope,
      input_digest: inputDigest,
      proposed,
    } = stored
      .prepare(
        `SELECT scope, input_digest, receipt ->> '$.value.intents[0]' AS proposed FROM receipts WHERE proposed IS NOT NULL`,
      )
      .get() as Record<string, string>
    stored.prepare('DELETE FROM receipts WHERE scope = ?').run(scope)
    const idempotency = { route: '/v1/messages', key: scope.split(' ').at(-1), inputDigest }
    const message = { conversation: undefined, mentions: { phrases: [], addresses: [] } }
    expect(await open(fixture, {}, stored).run('openMessage', message, { idempotency })).toMatchObject({
      reply: { intents: [{ id: proposed }] },
    })
  },
)

test('every format has a fixture', () => {
  const formats = Array.from({ length: formatOf(fresh) }, (_, index) => `format-${index + 1}`)
  expect(fixtures.toSorted()).toEqual(formats.sort())
})

test('storage of a later format is refused and left alone', () => {
  const database = new DatabaseSync(':memory:')
  database.exec('CREATE TABLE formats (version INTEGER PRIMARY KEY); INSERT INTO formats VALUES (999)')
  expect(() => migrate(sqlOn(database))).toThrow(/newer than this Worker/)
  expect(tablesOf(database)).toEqual(['formats'])
})

test('the manual describes every table', () => {
  const described = [...readFileSync('docs/storage.md', 'utf8').matchAll(/^### `(\w+)`/gm)].map(([, table]) => table)
  expect(described.sort()).toEqual(tablesOf(fresh).sort())
})
