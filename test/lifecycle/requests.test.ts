import { createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import type { Intent } from '../../src/protocol/intents.ts'
import { transfer } from '../support/index.ts'
import {
  atOnce,
  broadcastByWallet,
  budgetOf,
  countOf,
  DAY,
  drive,
  EVM,
  MINUTE,
  pay,
  USDC,
  useChains,
  userWithoutCodes,
} from './harness.ts'

const sandbox = await useChains()
const { controls } = sandbox
const local = sandbox.chains[EVM]

const body = transfer(EVM, '25', 'USDC')
const isRepeat = ({ warnings }: Intent) => warnings.some(({ code }) => code === 'repeat')

test("an intent's digest is the SHA-256 of its id and terms with sorted keys", async () => {
  const { id, terms, digest, summary } = await (await sandbox.user()).propose(body)
  const keys = [...Object.keys({ id, terms, ...terms }), 'contact', 'version', 'name', 'address'].sort()
  expect(digest).toBe(createHash('sha256').update(JSON.stringify({ id, terms }, keys)).digest('hex'))
  expect(summary).toMatch(/^Send 25 USDC \(\$25\.00\) to Alice on Base Sepolia\. Fee at most \$\d+\.\d\d\.$/)
})

describe('an idempotency key', () => {
  test('is the same quoted or bare, refuses another body, and lasts as long as its intent', async () => {
    const user = await userWithoutCodes(sandbox)
    const { id } = await drive(user, await user.propose(body, 'invoice 7'))
    const other = { body: transfer(EVM, '26', 'USDC'), idempotencyKey: 'invoice 7' }
    expect(await user.refused('proposeIntent', other)).toMatchObject({ status: 422, code: 'idempotency_key_reused' })
    await controls.advance(100 * DAY)
    await user.propose(transfer(EVM, '1', 'USDC', 'Bob'))
    await controls.setFaults({ down: [EVM, 'prices'] })
    expect(await user.propose(body, '"invoice 7"')).toMatchObject({ id, status: 'confirmed' })
    expect(await user.balance(EVM, 'USDC', 'Alice')).toBe(25n * USDC)
  })

  test('raced with two bodies goes to one of them', async () => {
    const user = await userWithoutCodes(sandbox)
    const replies = await atOnce(10, (index) =>
      user.send('proposeIntent', { body: transfer(EVM, `${1 + (index % 2)}`, 'USDC'), idempotencyKey: 'key' }),
    )
    expect(countOf(replies.map(({ ok, body }) => (ok ? body.next : body.code)))).toEqual({
      sign: 5,
      idempotency_key_reused: 5,
    })
    expect((await user.call('listIntents')).items).toHaveLength(1)
  })

  test('belongs to one caller and one route', async () => {
    const user = await userWithoutCodes(sandbox)
    const intents = [await user.propose(body, 'key'), await (await user.bot()).propose(body, 'key')]
    expect(intents[0]?.id).not.toBe(intents[1]?.id)
    for (const { id } of intents) {
      expect(await user.call('cancelIntent', { id, idempotencyKey: 'key' })).toMatchObject({ id, status: 'abandoned' })
    }
  })

  test('replays a refusal, even once the request would pass', async () => {
    const user = await userWithoutCodes(sandbox, { perTransactionUsd: '10' })
    const first = await user.send('proposeIntent', { body, idempotencyKey: 'key' })
    await user.setPolicy({ perTransactionUsd: '100' })
    const again = await user.send('proposeIntent', { body, idempotencyKey: 'key' })
    expect([again.status, again.headers.get('idempotent-replayed')]).toEqual([422, 'true'])
    expect(again.body.intent).toEqual(first.body.intent)
  })

  test('keeps its refusal through a flood of later ones', async () => {
    const user = await userWithoutCodes(sandbox, { perTransactionUsd: '1' })
    const first = await user.refused('proposeIntent', { body, idempotencyKey: 'key' })
    await atOnce(60, () => user.refused('proposeIntent', { body }))
    await user.refused('proposeIntent', { body, idempotencyKey: 'only counted' })
    await user.setPolicy({ perTransactionUsd: '1000' })
    const counted = await user.refused('proposeIntent', { body, idempotencyKey: 'only counted' })
    expect(counted.code).toBe('over_transaction_limit')
    const again = await user.refused('proposeIntent', { body, idempotencyKey: 'key' })
    expect([again.code, again.intent?.id]).toEqual(['over_transaction_limit', first.intent?.id])
  })

  test('lets an approval be retried with its used code', async () => {
    const user = await sandbox.user()
    const { id, digest } = await user.propose(body)
    const call = { body: { code: await user.nextCode(), items: [{ id, digest }] }, idempotencyKey: 'key' }
    const [first, ...others] = await atOnce(3, () => user.call('approve', call))
    expect(first?.items).toMatchObject([{ status: 'awaiting_signature' }])
    expect(others).toEqual([first, first])
  })
})

describe('a repeat without a key', () => {
  test('needs a code, also when the two race', async () => {
    const user = await userWithoutCodes(sandbox)
    const intents = await atOnce(5, () => user.call('proposeIntent', { body }))
    expect(countOf(intents.map((intent) => `${intent.next} ${isRepeat(intent)}`))).toEqual({
      'sign false': 1,
      'approve true': 4,
    })
  })

  test('is known however it is typed, and for as long as the first could land', async () => {
    const user = await userWithoutCodes(sandbox)
    await user.propose(body)
    await controls.advance(DAY)
    const retyped = transfer(EVM, ' 25.00', 'usdc', user.profile.contacts.Alice.id)
    expect(isRepeat(await user.call('proposeIntent', { body: retyped }))).toBe(true)
    expect(isRepeat(await user.call('proposeIntent', { body: transfer(EVM, '25', 'USDC', 'Bob') }))).toBe(false)
  })

  test('stops being one 10 minutes after the first is confirmed, or when it is cancelled', async () => {
    const user = await userWithoutCodes(sandbox)
    await pay(user, body)
    await controls.advance(9 * MINUTE)
    const repeat = await user.call('proposeIntent', { body })
    expect(isRepeat(repeat)).toBe(true)
    await user.call('cancelIntent', { id: repeat.id })
    await controls.advance(MINUTE)
    expect(await user.call('proposeIntent', { body })).toMatchObject({ next: 'sign', warnings: [] })
  })
})

describe('a dry run', () => {
  const query = { dryRun: true }

  test('gives the terms, and stores, holds and releases nothing', async () => {
    const user = await userWithoutCodes(sandbox)
    const audit = await user.call('listAudit')
    const { status, body: quote } = await user.send('proposeIntent', { body, query, idempotencyKey: 'key' })
    expect([status, quote.terms.amount, quote.transactions]).toEqual([200, '25000000', []])
    expect(await user.refused('getIntent', { id: quote.id })).toMatchObject({ status: 404 })
    expect(await budgetOf(user)).toEqual({ spent: 0, held: 0 })
    expect(await user.call('listAudit')).toEqual(audit)
    expect(await user.propose(body, 'key')).toMatchObject({
      next: 'sign',
      transactions: [{ request: { nonce: expect.stringMatching(/^(0x)?0$/) } }],
    })
  })

  test('is refused as the real one would be', async () => {
    const user = await userWithoutCodes(sandbox, { perDayUsd: '40' })
    await user.propose(body)
    expect(await user.refused('proposeIntent', { body, query })).toMatchObject({
      status: 422,
      code: 'over_daily_limit',
    })
    expect((await user.call('listIntents')).items).toHaveLength(1)
  })
})

describe('waiting', () => {
  test("holds every caller while the turn is the chain's, and answers all when it lands", async () => {
    const user = await userWithoutCodes(sandbox)
    await local.setMining('manual')
    const submitted = await user.submit(await user.propose(body))
    const waiters = atOnce(10, () => user.wait(submitted))
    expect((await user.call('getIntent', { id: submitted.id, query: { wait: 1 } })).status).toBe('submitted')
    await local.setMining('automatic')
    expect(countOf((await waiters).map(({ status }) => status))).toEqual({ confirmed: 10 })
  })

  test("does not happen on anyone else's turn", async () => {
    const user = await sandbox.user()
    const { id } = await user.propose(body)
    const response = await user.fetch(`/v1/intents/${id}?wait=60`, { signal: AbortSignal.timeout(30_000) })
    expect(await response.json()).toMatchObject({ next: 'approve' })
  })

  test('starts a look for an abandoned intent, as a plain read does', async () => {
    const user = await userWithoutCodes(sandbox)
    const released = await user.propose(body)
    await controls.advance(DAY)
    await broadcastByWallet(local.url, user, released)
    await expect.poll(() => user.wait(released)).toMatchObject({ status: 'confirmed' })
  })

  test('ends when the intent is cancelled', async () => {
    const user = await userWithoutCodes(sandbox)
    await local.setMining('manual')
    const submitted = await user.submit(await user.propose(body))
    const waiter = user.wait(submitted)
    await user.call('cancelIntent', { id: submitted.id })
    expect((await waiter).status).toBe('abandoned')
  })
})

test('lists filter by status and by being open, newest first, in pages', async () => {
  const user = await userWithoutCodes(sandbox, { noCodePerDayUsd: '60' })
  const [paid, released, asked] = [await pay(user, body), await user.propose(body), await user.propose(body)]
  const idsOf = async (query: Record<string, string | number | boolean>) =>
    (await user.call('listIntents', { query })).items.map(({ id }) => id)
  expect(await idsOf({ open: true })).toEqual([asked.id, released.id])
  expect(await idsOf({ open: false })).toEqual([paid.id])
  expect(await idsOf({ status: 'awaiting_signature' })).toEqual([released.id])
  const { next } = await user.call('listIntents', { query: { limit: 2 } })
  expect(await idsOf({ cursor: next ?? '' })).toEqual([paid.id])
})

test('an amount that is not one is refused by name, and leaves no intent', async () => {
  const user = await sandbox.user()
  for (const value of ['0', '-1', '1e3', '1,5', '1.2.3', '', '0.0000001', '1'.repeat(19), '$0.001', '100.01%', '0%']) {
    const problem = await user.refused('proposeIntent', { body: transfer(EVM, value, 'USDC') })
    expect([value, problem.code]).toEqual([value, 'invalid_amount'])
  }
  expect((await user.call('listIntents')).items).toEqual([])
})
