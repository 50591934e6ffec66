import { createHmac, randomBytes } from 'node:crypto'
import { base32nopad } from '@scure/base'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { DAY_MS } from '../../intents/time.ts'
import { afterWrongCode, NO_LOCKOUT } from '../../policies/lockout.ts'
import { codeAt } from '../../src/sandbox/codes.ts'
import { type TestUser, useSandbox } from '../support/index.ts'
import { storedBytes } from '../support/stored-bytes.ts'
import { approval, auditOf, DAY, HOUR, newContact, pay, policyPatch, statusOfChange, wrongCode } from './helpers.ts'

const sandbox = await useSandbox()
const { controls } = sandbox

async function guess(user: TestUser, times: number) {
  const change = await user.call('unfreeze')
  const wrong = approval(await wrongCode(controls, user.profile.totpSecret), change)
  const replies = await Promise.all(Array.from({ length: times }, () => user.refused('approve', wrong)))
  return replies.map(({ code }) => code).sort()
}

async function lockMinutes(user: TestUser) {
  const { lockedUntil } = (await user.call('getAccount')).totp
  return lockedUntil && Math.round((Date.parse(lockedUntil) - (await controls.now())) / 60_000)
}

describe('a code', () => {
  test('is what any RFC 6238 app makes of the enrolment link, and approves a first contact', async () => {
    const newcomer = sandbox.caller((await controls.createNewcomer()).token)
    const link = new URL((await newcomer.call('enrolTotp')).uri)
    expect([link.protocol, link.host, link.searchParams.get('issuer')]).toEqual(['otpauth:', 'totp', 'Proviso'])
    const key = base32nopad.decode(link.searchParams.get('secret') as string)
    expect(key).toHaveLength(20)
    const counter = Buffer.alloc(8)
    counter.writeBigUInt64BE(BigInt(Math.floor((await controls.now()) / 30_000)))
    const mac = createHmac('sha1', key).update(counter).digest()
    const code = String((mac.readUInt32BE(mac.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, '0')

    const contact = await newcomer.call('addContact', newContact('Carol'))
    const { recoveryCodes, items } = await newcomer.call('confirmTotp', approval(code, contact))
    expect(new Set(recoveryCodes).size).toBe(8)
    expect(items).toMatchObject([{ status: 'applied' }])
  })

  test.each([
    ['a space', (code: string) => ` ${code.slice(0, 3)} ${code.slice(3)}\n`],
    ['a no-break space', (code: string) => `${code.slice(0, 3)}\u00a0${code.slice(3)}`],
    ['full-width digits', (code: string) => code.replace(/\d/g, (digit) => String.fromCharCode(0xff10 + +digit))],
    ['Arabic digits', (code: string) => code.replace(/\d/g, (digit) => String.fromCharCode(0x660 + +digit))],
  ])('works when typed with %s', async (_, type) => {
    const user = await sandbox.user()
    const change = await user.call('addContact', newContact('Carol'))
    const { items } = await user.call('approve', approval(type(await user.nextCode()), change))
    expect(items).toMatchObject([{ status: 'applied' }])
  })

  test('approves one of ten calls made at once, and the nine are not counted as guesses', async () => {
    const user = await sandbox.user()
    const intents = await Promise.all(Array.from({ length: 10 }, (_, index) => user.propose(pay(`${index + 1}`))))
    const code = await user.nextCode()
    const replies = await Promise.all(intents.map((intent) => user.send('approve', approval(code, intent))))
    expect(replies.map(({ status }) => status).sort()).toEqual([200, ...Array(9).fill(403)])
    expect((await user.call('listIntents', { query: { status: 'awaiting_approval' } })).items).toHaveLength(9)
    expect(await lockMinutes(user)).toBeNull()
  })

  test('stays used after a restart, and so does every earlier one', async () => {
    const user = await sandbox.user()
    await controls.advance(90)
    const [first, second] = [await user.propose(pay('1')), await user.propose(pay('2'))]
    const nowMs = await controls.now()
    const [present, next] = [codeAt(user.profile.totpSecret, nowMs), codeAt(user.profile.totpSecret, nowMs + 30_000)]
    await user.call('approve', approval(next, first))
    await controls.restart()
    for (const code of [present, next]) {
      expect(await user.refused('approve', approval(code, second))).toMatchObject({ status: 403, code: 'invalid_code' })
    }
  })

  test('from a clock that is minutes off is refused with the cause and the way on, and never locks', async () => {
    const user = await sandbox.user()
    await controls.advance(1200)
    const intent = await user.propose(pay('1'))
    const refusalAt = async (offsetSeconds: number) =>
      user.refused(
        'approve',
        approval(codeAt(user.profile.totpSecret, (await controls.now()) + offsetSeconds * 1000), intent),
      )
    for (const offsetSeconds of [-540, -180, -120, -60, 90, 120, 300, 540]) {
      const { code, detail, params } = await refusalAt(offsetSeconds)
      expect([code, params?.isUsed]).toEqual(['invalid_code', false])
      expect(detail).toMatch(offsetSeconds < 0 ? /clock is behind.*automatic/ : /clock is about .* ahead.*automatic/)
      expect(Math.abs(Number(params?.clockOffsetSeconds) - offsetSeconds)).toBeLessThanOrEqual(30)
    }
    expect((await refusalAt(900)).detail).toBe('That code is wrong.')
    expect(await lockMinutes(user)).toBeNull()
    expect((await user.approve(intent)).status).toBe('awaiting_signature')
  })

  test('that came early is worth nothing to a guesser who waits for its time', async () => {
    const user = await sandbox.user()
    const intent = await user.propose(pay('1'))
    const early = approval(codeAt(user.profile.totpSecret, (await controls.now()) + 120_000), intent)
    await user.refused('approve', early)
    await controls.advance(120)
    await controls.restart()
    expect(await user.refused('approve', early)).toMatchObject({ params: { isUsed: true } })
    await controls.advance(30)
    expect((await user.approve(intent)).status).toBe('awaiting_signature')
  })

  test('is not used up by a wrong digest, an unknown id or an item out of turn, and approves all or none', async () => {
    const user = await sandbox.user()
    const [intent, cancelled] = [await user.propose(pay('1')), await user.propose(pay('2'))]
    await user.call('cancelIntent', { id: cancelled.id })
    const code = await user.nextCode()
    const refusalWith = async (item: { id: string; digest: string }) =>
      (await user.refused('approve', approval(code, intent, item))).code
    expect(await refusalWith({ id: cancelled.id, digest: intent.digest })).toBe('digest_mismatch')
    expect(await refusalWith({ id: 'in_0', digest: intent.digest })).toBe('not_found')
    expect(await refusalWith(cancelled)).toBe('wrong_status')
    expect((await user.get(intent)).status).toBe('awaiting_approval')
    expect((await user.call('approve', approval(code, intent))).items).toMatchObject([{ status: 'awaiting_signature' }])
  })

  test('is not needed again when its approval is retried under the same key', async () => {
    const user = await sandbox.user()
    const intent = await user.propose(pay('1'))
    const call = { ...approval(await user.nextCode(), intent), idempotencyKey: 'once' }
    const [first, retry] = [await user.send('approve', call), await user.send('approve', call)]
    expect(retry.body).toEqual(first.body)
    expect(retry.headers.get('idempotent-replayed')).toBe('true')
  })
})

describe('wrong codes', () => {
  test('lock approval at the fifth, however many come at once, across a restart and for a growing time', async () => {
    const user = await sandbox.user()
    expect(await guess(user, 12)).toEqual([...Array(5).fill('invalid_code'), ...Array(7).fill('totp_locked')])
    await controls.restart()
    expect(await lockMinutes(user)).toBe(15)
    const locked = await user.send('approve', approval(await user.nextCode(), await user.call('unfreeze')))
    expect(locked.status).toBe(429)
    expect(Number(locked.headers.get('retry-after'))).toBeGreaterThan(800)

    await controls.advance(15 * 60)
    await guess(user, 5)
    expect(await lockMinutes(user)).toBe(30)
    await controls.advance(30 * 60)
    expect((await user.approve(await user.call('unfreeze'))).status).toBe('applied')
    expect((await auditOf(user)).filter(({ event }) => event === 'totp.locked')).toHaveLength(2)
  })

  test('are not forgiven by a right one, but by a quiet day', async () => {
    const user = await sandbox.user()
    await guess(user, 4)
    await user.approve(await user.call('unfreeze'))
    await guess(user, 1)
    expect(await lockMinutes(user)).toBe(15)
    await controls.advance(DAY + HOUR)
    await guess(user, 5)
    expect(await lockMinutes(user)).toBe(15)
  })

  test('keep nobody from tightening', async () => {
    const user = await sandbox.user()
    await user.bot()
    const [key] = (await user.call('listKeys')).items
    const intent = await user.propose(pay('1'))
    const loosening = await user.approve(await user.call('patchPolicy', policyPatch({ maxFeeUsd: '99' }, 'mainnet')))
    await guess(user, 5)
    const replies = [
      await user.call('patchPolicy', policyPatch({ perDayUsd: '10' })),
      await user.call('deleteContact', { id: user.profile.contacts.Bob.id }),
      await user.call('revokeKey', { id: key?.id }),
      await user.call('freeze'),
      await user.call('cancelChange', { id: loosening.id }),
      await user.call('cancelIntent', { id: intent.id }),
    ]
    expect(replies.map(({ status }) => status)).toEqual([...Array(4).fill('applied'), 'cancelled', 'cancelled'])
  })

  test('number under 1,870 in a year, however they are spaced: a chance of 0.56%', async () => {
    function guessesInYear(pausesMs: number[]) {
      let [lockout, nowMs, guesses] = [NO_LOCKOUT, 0, 0]
      while (nowMs < 366 * DAY_MS) {
        lockout = afterWrongCode(lockout, nowMs)
        nowMs = Math.max(nowMs, lockout.lockedUntilMs) + (pausesMs[guesses++ % pausesMs.length] ?? 0)
      }
      return guesses
    }
    const burstsThenRests = fc
      .array(fc.tuple(fc.integer({ min: 1, max: 45 }), fc.nat(9)), { minLength: 1, maxLength: 4 })
      .map((rounds) => rounds.flatMap(([burst, days]) => [...Array(burst - 1).fill(0), days * DAY_MS]))
    expect(guessesInYear([0])).toBeGreaterThan(1850)
    await fc.assert(
      fc.property(burstsThenRests, (pausesMs) => guessesInYear(pausesMs) < 1870),
      { seed: 4, numRuns: 500 },
    )
  })
})

describe('the authenticator', () => {
  test('cannot be enrolled over, even with a secret that was asked for earlier', async () => {
    const newcomer = sandbox.caller((await controls.createNewcomer()).token)
    const [early, late] = [await newcomer.call('enrolTotp'), await newcomer.call('enrolTotp')]
    await newcomer.call('confirmTotp', approval(await controls.nextCode(late.secret)))
    const refusals = [
      await newcomer.refused('enrolTotp'),
      await newcomer.refused('confirmTotp', approval(await controls.nextCode(early.secret))),
    ]
    expect(refusals).toMatchObject(Array(2).fill({ status: 409, code: 'totp_already_enrolled' }))
  })

  test('leaves no secret, recovery code or API key in storage, and a replay shows none', async () => {
    const newcomer = sandbox.caller((await controls.createNewcomer()).token)
    const once = { idempotencyKey: 'once' }
    const { secret } = await newcomer.call('enrolTotp', once)
    const keyCall = { body: { name: 'Findable name' }, ...once }
    const key = await newcomer.call('createKey', keyCall)
    const confirmation = { ...approval(await controls.nextCode(secret), key), ...once }
    const { recoveryCodes } = await newcomer.call('confirmTotp', confirmation)
    const replacement = { body: { recoveryCode: recoveryCodes[0] }, ...once }
    const { result } = await newcomer.call('replaceTotp', replacement)
    const replays = JSON.stringify([
      await newcomer.call('enrolTotp', once),
      await newcomer.call('createKey', keyCall),
      await newcomer.call('confirmTotp', confirmation),
      await newcomer.call('replaceTotp', replacement),
      await newcomer.call('listChanges'),
      await newcomer.call('listKeys'),
      await auditOf(newcomer),
    ])

    const stored = storedBytes(sandbox.storageDir)
    expect(stored.includes('Findable name')).toBe(true)
    const secrets = [secret, result?.secret, key.result.secret, ...recoveryCodes, ...(result?.recoveryCodes ?? [])]
    expect(secrets.filter(Boolean)).toHaveLength(19)
    const spellings = (secrets as string[]).flatMap((text) => [text, text.replaceAll('-', '')])
    expect(spellings.filter((text) => stored.includes(text) || replays.includes(text))).toEqual([])
  })

  test("moves to the operator's new key at its next approval, and one left behind can be recovered", async () => {
    const [active, dormant] = [await sandbox.user(), await sandbox.user()]
    const [oldKey, newKey] = [sandbox.env.TOTP_ENCRYPTION_KEYS, randomBytes(32).toString('base64')]
    await sandbox.restart({ secrets: { TOTP_ENCRYPTION_KEYS: `${newKey},${oldKey}` } })
    expect((await active.release(pay('1'))).status).toBe('awaiting_signature')
    await sandbox.restart({ secrets: { TOTP_ENCRYPTION_KEYS: newKey } })
    expect((await active.release(pay('2'))).status).toBe('awaiting_signature')

    const stuck = await dormant.refused('approve', approval(await dormant.nextCode(), await dormant.propose(pay('1'))))
    expect(stuck).toMatchObject({ code: 'misconfigured', detail: expect.stringContaining('TOTP_ENCRYPTION_KEYS') })
    const recovery = await dormant.call('replaceTotp', { body: { recoveryCode: dormant.profile.recoveryCodes[0] } })
    await controls.advance(DAY)
    expect(await statusOfChange(dormant, recovery)).toBe('applied')
    const code = await controls.nextCode(recovery.result?.secret as string)
    const { items } = await dormant.call('approve', approval(code, await dormant.propose(pay('2'))))
    expect(items).toMatchObject([{ status: 'awaiting_signature' }])
  })
})
