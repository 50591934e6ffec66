import { randomBytes } from 'node:crypto'
import { privateKeyToAccount } from 'viem/accounts'
import { describe, expect, test } from 'vitest'
import { verifyPasskeyApprovals } from '../../src/cli/audit-passkeys.ts'
import { viemSigner } from '../../src/client/evm.ts'
import { memoryStore, Proviso } from '../../src/client/index.ts'
import { Passkeys } from '../../src/client/passkeys.ts'
import { payRun } from '../../src/client/payroll.ts'
import { Table } from '../../src/client/store.ts'
import type { ApprovalItem } from '../../src/protocol/changes.ts'
import { SoftPasskey } from '../../src/sandbox/soft-passkey.ts'
import { deviceOf } from '../client/device.ts'
import { useSandbox } from '../support/index.ts'
import { storedBytes } from '../support/stored-bytes.ts'
import { approval, auditOf, DAY, NETWORK, newAddress, newContact, pay, statusOfChange } from './helpers.ts'

const ANDROID = `android:apk-key-hash:${randomBytes(32).toString('base64url')}`
const sandbox = await useSandbox({ settings: { passkeys: { origins: ['http://localhost:*', ANDROID] } } })
const { controls } = sandbox
const newToken = () => randomBytes(16).toString('hex')
const refusedAs = (code: string, call: Promise<unknown>) => expect(call).rejects.toMatchObject({ code })

async function newcomer() {
  const { token, identityToken, wallets } = await controls.createNewcomer()
  const store = memoryStore()
  const phone = (ownStore = memoryStore(), send = fetch) => {
    const signers = [viemSigner(privateKeyToAccount(wallets.evm.privateKey))]
    return new Proviso({ baseUrl: sandbox.api, token, store: ownStore, signers, fetch: send })
  }
  const proviso = phone(store)
  await proviso.api.startSession({ body: { identityToken } })
  return { proviso, phone, store, caller: sandbox.caller(token) }
}

async function owner(key = new SoftPasskey()) {
  const person = await newcomer()
  const { proviso } = person
  const passkeys = new Passkeys(proviso, key)
  const { result } = await passkeys.enrol('Phone')
  const propose = async (usdc: string, to = 'Carol') =>
    proviso.review(await proviso.api.proposeIntent({ body: pay(usdc, to) }))
  const addCarol = async () => {
    const change = await proviso.contacts.add(newContact('Carol').body)
    await proviso.approve(passkeys, [change])
    return change.result
  }
  return { ...person, key, passkeys, enrolled: result, propose, addCarol }
}

describe('a passkey', () => {
  test('alone is enough: a contact and its first payment take one prompt, and so do several payments', async () => {
    const { proviso, passkeys, key, enrolled, propose, caller } = await owner()
    expect(enrolled.recoveryCodes).toHaveLength(8)
    expect(await proviso.api.getAccount()).toMatchObject({ passkeyCount: 1, totp: { recoveryCodesLeft: 8 } })
    const contact = await proviso.contacts.add(newContact('Carol').body)
    const first = await propose('1', contact.result.id)
    expect(first.pin?.status).toBe('typed')
    await proviso.approve(passkeys, [first, contact])
    const outcomes = [await proviso.complete(first, { passkeys })]
    const pair = [await propose('2'), await propose('3')]
    await proviso.approve(passkeys, pair)
    for (const review of [...pair, await propose('4')]) outcomes.push(await proviso.complete(review, { passkeys }))
    expect(outcomes.map(({ status }) => status)).toEqual(Array(4).fill('confirmed'))
    expect(await controls.balance(NETWORK, 'USDC', contact.result.addresses[NETWORK] as string)).toBe(10_000_000n)
    expect(key.prompts).toBe(4)

    const trail = await auditOf(caller)
    expect(await verifyPasskeyApprovals(trail)).toBe(3)
    const forge = (from: string, to: string) => JSON.parse(JSON.stringify(trail).replaceAll(from, to))
    await expect(verifyPasskeyApprovals(forge(first.digest, '0'.repeat(64)))).rejects.toThrow('signed something other')
    await expect(verifyPasskeyApprovals(forge('"1000000"', '"9000000"'))).rejects.toThrow('No passkey signed')
    await expect(verifyPasskeyApprovals(forge('passkey.used', 'other'))).rejects.toThrow('No passkey signed')
  })

  test('approves a whole run with one prompt, and the trail proves each of its payments', async () => {
    const { proviso, passkeys, key, caller, addCarol } = await owner()
    await addCarol()
    const rows = ['1', '2'].map((amount) => ({ to: 'Carol', amount, asset: 'USDC', network: NETWORK }))
    const prompts = key.prompts
    const run = await payRun(
      proviso,
      { name: 'May', rows },
      { approve: ({ approval }) => proviso.approve(passkeys, approval.items) },
    )
    expect([run.status, key.prompts - prompts]).toEqual(['paid', 1])
    const trail = await auditOf(caller)
    expect(await verifyPasskeyApprovals(trail)).toBe(2)
    const forged = JSON.parse(JSON.stringify(trail).replaceAll('"1000000"', '"9000000"'))
    await expect(verifyPasskeyApprovals(forged)).rejects.toThrow('No passkey signed')
  })

  test('pays no contact whose change it did not approve, even within the no-code budget', async () => {
    const { proviso, passkeys, propose, caller } = await owner()
    const patch = { params: { realm: 'testnet' }, body: { noCodePerDayUsd: '500' } }
    await proviso.approve(passkeys, [await caller.call('patchPolicy', patch)])
    const review = await propose('1', (await proviso.contacts.add(newContact('Carol').body)).result.id)
    expect(review.intent).toMatchObject({ status: 'awaiting_approval', transactions: [] })
    expect(await proviso.approve(passkeys, [review])).toMatchObject([{ refusal: { code: 'contact_changed' } }])
  })

  test("is refused for a replay, other terms, another origin, another's key and no verification", async () => {
    const [{ proviso, passkeys, key, caller }, stranger] = [await owner(), await owner()]
    const ask = async (name: string) => {
      const { id, digest } = await caller.call('addContact', newContact(name))
      return [{ id, digest }]
    }
    const [items, others] = [await ask('Carol'), await ask('Dave')]
    const signAs = async (quirks: object) => {
      const before = { ...key }
      Object.assign(key, quirks)
      return passkeys.sign(items).finally(() => Object.assign(key, before))
    }
    const stale = await signAs({})
    await controls.advance(301)
    const byStranger = await new Passkeys(proviso, stranger.key).sign(items)
    const proofs = [
      stale,
      await passkeys.sign(others),
      await signAs({ origin: 'https://evil.example' }),
      await signAs({ crossOrigin: true }),
      await signAs({ isVerified: false }),
      byStranger,
      { ...byStranger, assertion: { ...byStranger.assertion, id: key.id } },
      await new Passkeys(stranger.proviso, key).sign(items),
      { ...stale, assertion: { id: key.id, response: { ...stale.assertion.response, clientDataJSON: 'AAAA' } } },
    ]
    const invalid = { status: 403, code: 'invalid_passkey' }
    for (const passkey of proofs)
      expect(await caller.refused('approve', { body: { passkey, items } })).toMatchObject(invalid)

    const body = { passkey: await signAs({ origin: ANDROID }), items }
    const keys = ['one', 'two']
    const replies = await Promise.all(keys.map((idempotencyKey) => caller.send('approve', { body, idempotencyKey })))
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 403])
    expect(await caller.refused('approve', { body })).toMatchObject(invalid)
    const again = await caller.call('approve', { body, idempotencyKey: keys[replies.findIndex(({ ok }) => ok)] })
    expect(again.items).toMatchObject([{ status: 'applied' }])
  })

  test('that cannot sync must count upwards', async () => {
    const { key, addCarol, proviso, passkeys, propose } = await owner(
      Object.assign(new SoftPasskey(), { isSynced: false }),
    )
    await addCarol()
    key.counter--
    await refusedAs('invalid_passkey', proviso.approve(passkeys, [await propose('1')]))
  })

  test('whose prompt is closed pays nothing, and the payment can be accepted again', async () => {
    const { proviso, passkeys, addCarol, propose } = await owner()
    await addCarol()
    const review = await propose('1')
    const closings = [
      async () => null,
      () => Promise.reject(new DOMException('It timed out or was not allowed.', 'NotAllowedError')),
      // As `react-native-passkeys` does on iOS, and on Android.
      () => Promise.reject(new Error('User cancelled the passkey interaction')),
      () => Promise.reject(new Error('UserCancelled')),
    ]
    for (const close of closings) {
      const closed = new Passkeys(proviso, { create: close, get: close })
      const failure = { code: 'passkey_dismissed', mayStillBePaid: false }
      await expect(proviso.complete(review, { passkeys: closed })).rejects.toMatchObject(failure)
      await refusedAs('passkey_dismissed', closed.enrol('Tablet'))
    }
    expect((await proviso.complete(review, { passkeys })).status).toBe('confirmed')
  })

  test('is not asked for a retry that nobody was shown, which would pay twice', async () => {
    const { proviso, passkeys, key, addCarol, propose } = await owner()
    const carol = await addCarol()
    const { id } = (await proviso.approve(passkeys, [await propose('1')]))[0]
    await controls.advance(600)
    const stalled = await proviso.review(await proviso.api.getIntent({ params: { id } }))
    expect(stalled.intent.status).toBe('abandoned')
    await proviso.approve(passkeys, [await propose('1')])
    const { prompts } = key
    const retry = await proviso.complete(stalled, { passkeys })
    expect(retry).toMatchObject({ status: 'awaiting_approval', replaces: id })
    expect(retry.warnings.map(({ code }) => code)).toContain('repeat')
    expect(key.prompts).toBe(prompts)
    expect(await controls.balance(NETWORK, 'USDC', carol.addresses[NETWORK] as string)).toBe(0n)
  })
})

describe('factors', () => {
  test('a stolen session adds none, and a further one waits after approval', async () => {
    const { proviso, passkeys, caller } = await owner()
    const second = new Passkeys(proviso, new SoftPasskey())
    const added = await second.enrol('Tablet')
    expect([added.status, added.result.recoveryCodes]).toEqual(['awaiting_approval', undefined])
    await refusedAs('invalid_passkey', proviso.approve(second, [added]))

    const { secret } = await proviso.enrolTotp()
    await refusedAs('forbidden', proviso.confirmTotp(await controls.nextCode(secret), [added]))
    const { change, recoveryCodes } = await proviso.confirmTotp(await controls.nextCode(secret))
    expect(recoveryCodes).toEqual([])
    await refusedAs('totp_not_enrolled', proviso.approve(await controls.nextCode(secret), [added]))

    const renewal = await proviso.api.renewRecoveryCodes()
    const approved = await proviso.approve(passkeys, [added, change as ApprovalItem, renewal])
    expect(approved).toMatchObject(Array(3).fill({ status: 'scheduled' }))
    await refusedAs('invalid_passkey', proviso.approve(second, [await caller.call('unfreeze')]))
    await controls.advance(DAY)
    for (const factor of [second, await controls.nextCode(secret)]) {
      expect(await proviso.approve(factor, [await caller.call('unfreeze')])).toMatchObject([{ status: 'applied' }])
    }
    const recovery = await caller.call('replaceTotp', { body: { recoveryCode: renewal.result?.recoveryCodes[0] } })
    expect(recovery.wait).toMatchObject({ seconds: DAY, reason: 'recovery_code' })
  })

  test('another factor removes a lost passkey at once, with what its finder approved', async () => {
    const user = await sandbox.user()
    const { proviso } = await deviceOf(user, { signers: [] })
    const lost = new Passkeys(proviso, new SoftPasskey())
    const { result } = await user.approve(await lost.enrol('Phone'))
    await controls.advance(DAY)
    const finders = [await new Passkeys(proviso, new SoftPasskey()).enrol('Finder'), await user.call('removeTotp')]
    const bySelf = await user.call('removePasskey', { id: result.id })
    expect(await proviso.approve(lost, [...finders, bySelf])).toMatchObject(Array(3).fill({ status: 'scheduled' }))
    expect((await user.approve(await user.call('removePasskey', { id: result.id }))).status).toBe('applied')
    await controls.advance(DAY)
    expect(await user.call('getAccount')).toMatchObject({ passkeyCount: 0, totp: { enrolled: true } })
  })

  test('a replaced authenticator takes with it the passkey that its finder approved', async () => {
    const user = await sandbox.user()
    const { proviso } = await deviceOf(user, { signers: [] })
    await user.approve(await user.call('replaceTotp', { body: {} }))
    await controls.advance(DAY / 2)
    const finders = await user.approve(await new Passkeys(proviso, new SoftPasskey()).enrol('Finder'))
    await controls.advance(DAY)
    expect(await statusOfChange(user, finders)).toBe('cancelled')
  })

  test("a recovery cancels the limit that a lost passkey's finder raised", async () => {
    const { proviso, passkeys, caller, enrolled } = await owner()
    await new Passkeys(proviso, new SoftPasskey()).recover('New phone', enrolled.recoveryCodes?.[0])
    await controls.advance(DAY / 2)
    const raise = await caller.call('patchPolicy', { params: { realm: 'mainnet' }, body: { noCodePerDayUsd: '50' } })
    expect(await proviso.approve(passkeys, [raise])).toMatchObject([{ status: 'scheduled' }])
    await controls.advance(DAY)
    expect(await statusOfChange(caller, raise)).toBe('cancelled')
  })

  test('the last one stays, even when two removals wait side by side', async () => {
    const { proviso, passkeys, caller, enrolled } = await owner()
    expect((await caller.refused('removePasskey', { id: enrolled.id })).code).toBe('last_factor')
    const { secret } = await proviso.enrolTotp()
    await proviso.approve(passkeys, [
      (await proviso.confirmTotp(await controls.nextCode(secret))).change as ApprovalItem,
    ])
    await controls.advance(DAY)
    const [totp, passkey] = [await caller.call('removeTotp'), await caller.call('removePasskey', { id: enrolled.id })]
    await proviso.approve(await controls.nextCode(secret), [totp, passkey])
    await controls.advance(DAY)
    expect([await statusOfChange(caller, totp), await statusOfChange(caller, passkey)]).toEqual([
      'cancelled',
      'applied',
    ])
  })

  test.each([
    ['recovery_code', DAY],
    ['no_proof', 7 * DAY],
  ])('recovery by %s replaces them all after its wait', async (reason, seconds) => {
    const { proviso, passkeys, caller, enrolled } = await owner()
    const fresh = new Passkeys(proviso, new SoftPasskey())
    await refusedAs('invalid_code', fresh.recover('New phone', 'WRONG'))
    const change = await fresh.recover('New phone', reason === 'no_proof' ? undefined : enrolled.recoveryCodes?.[0])
    expect(change).toMatchObject({ status: 'scheduled', wait: { reason, seconds } })
    await controls.advance(seconds - 60)
    await refusedAs('invalid_passkey', proviso.approve(fresh, [await caller.call('unfreeze')]))
    await controls.advance(60)
    await refusedAs('invalid_passkey', proviso.approve(passkeys, [await caller.call('unfreeze')]))
    expect(await proviso.approve(fresh, [await caller.call('unfreeze')])).toMatchObject([{ status: 'applied' }])
    expect(await verifyPasskeyApprovals(await auditOf(caller))).toBe(1)
  })

  test('go with a deleted account', async () => {
    const { proviso, passkeys, caller } = await owner()
    await proviso.approve(passkeys, [await caller.call('deleteAccount')])
    await controls.advance(DAY)
    expect(await caller.call('getAccount')).toMatchObject({ passkeyCount: 0, totp: { recoveryCodesLeft: 0 } })
  })
})

describe('enrolment', () => {
  test('gives the same secret and codes again to its token alone, for ten minutes, and stores none readable', async () => {
    const { proviso, phone, store, caller } = await newcomer()
    const { secret } = await proviso.enrolTotp()
    expect((await phone(store).enrolTotp()).secret).toBe(secret)
    const code = await controls.nextCode(secret)
    const { recoveryCodes } = await proviso.confirmTotp(code)
    expect((await phone(store).confirmTotp(code)).recoveryCodes).toEqual(recoveryCodes)
    await refusedAs('totp_already_enrolled', phone().confirmTotp(code))
    await refusedAs('totp_already_enrolled', proviso.enrolTotp())
    expect((await caller.refused('confirmTotp', approval(code))).code).toBe('totp_already_enrolled')

    const enrolmentToken = (await proviso.enrolmentToken()) as string
    const recall = (token: string) => proviso.api.recallRecoveryCodes({ body: { enrolmentToken: token } })
    expect(await recall(enrolmentToken)).toEqual({ recoveryCodes })
    await refusedAs('not_found', recall(newToken()))
    const stored = storedBytes(sandbox.storageDir)
    expect([secret, enrolmentToken, ...recoveryCodes].filter((text) => stored.includes(text))).toEqual([])
    await controls.advance(601)
    await refusedAs('not_found', recall(enrolmentToken))
  })

  test("of a passkey gives its recovery codes though the host's reply was lost", async () => {
    let lostReplies = 0
    const proviso = (await newcomer()).phone(memoryStore(), async (url, init) => {
      const response = await fetch(url, init)
      if (String(url).endsWith('/v1/passkeys') && lostReplies++ === 0) throw new TypeError('fetch failed')
      return response
    })
    expect((await new Passkeys(proviso, new SoftPasskey()).enrol('Phone')).result.recoveryCodes).toHaveLength(8)
    expect(lostReplies).toBe(2)
  })
})

test('a new phone says what it has not seen, is louder about a change, and survives a rename', async () => {
  const { proviso, passkeys, key, phone, addCarol } = await owner()
  const carol = await addCarol()
  const other = phone()
  const options = { passkeys: new Passkeys(other, key) }
  const review = async (usdc: string) => other.review(await other.api.proposeIntent({ body: pay(usdc, carol.id) }))
  const edit = async (patch: object) => proviso.approve(passkeys, [await proviso.contacts.edit(carol.id, patch)])

  const unseen = await review('1')
  expect(unseen.pin).toEqual({ status: 'unseen', name: 'Carol', address: carol.addresses[NETWORK] })
  const { prompts } = key
  await refusedAs('contact_not_pinned', other.complete(unseen, options))
  expect(key.prompts).toBe(prompts)
  await other.contacts.confirmAddress(unseen)
  expect((await other.complete(unseen, options)).status).toBe('confirmed')

  await edit({ name: 'Caz' })
  const renamed = await review('2')
  expect(renamed).toMatchObject({ pin: { status: 'renamed' }, summary: expect.stringContaining('to Carol') })
  expect((await other.complete(renamed, options)).status).toBe('confirmed')
  await refusedAs('contact_not_pinned', other.execute(pay('3', 'Caz')))

  const address = newAddress()
  await edit({ addresses: { [NETWORK]: address } })
  const changed = await review('4')
  const pinnedAddress = carol.addresses[NETWORK]?.toLowerCase()
  expect(changed.pin).toEqual({ status: 'changed', name: 'Carol', address, pinnedAddress })
  await refusedAs('contact_not_pinned', other.contacts.confirmAddress(changed))
  await other.contacts.confirmAddress(changed, { replaces: pinnedAddress })
  expect((await other.complete(changed, options)).status).toBe('confirmed')
})

test("a pin from before the index of names, once read, makes a namesake's address a change", async () => {
  const { proviso, passkeys, phone, addCarol } = await owner()
  const { id, name, addresses } = await addCarol()
  const pinnedAddress = addresses[NETWORK]?.toLowerCase()
  const store = memoryStore()
  await new Table(store, 'contact').update(id, () => ({ id, name, addresses: { [NETWORK]: pinnedAddress } }))
  const upgraded = phone(store)
  const pinOf = async (usdc: string) =>
    (await upgraded.review(await upgraded.api.proposeIntent({ body: pay(usdc, 'Carol') }))).pin
  expect((await pinOf('1'))?.status).toBe('pinned')

  await proviso.contacts.remove(id)
  await proviso.approve(passkeys, [await proviso.contacts.add(newContact('Carol').body)])
  expect(await pinOf('2')).toMatchObject({ status: 'changed', pinnedAddress })
})

test('a contact that was typed here and approved elsewhere can be confirmed and paid', async () => {
  const { proviso, passkeys, phone, propose } = await owner()
  await phone().approve(passkeys, [await proviso.contacts.add(newContact('Carol').body)])
  const review = await propose('1')
  expect(review.pin?.status).toBe('unseen')
  await proviso.contacts.confirmAddress(review)
  expect((await proviso.complete(review, { passkeys })).status).toBe('confirmed')
})
