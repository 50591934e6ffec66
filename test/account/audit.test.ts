import { createHash } from 'node:crypto'
import canonicalize from 'canonicalize'
import { expect, test } from 'vitest'
import { useSandbox } from '../support/index.ts'
import { approval, auditOf, newContact, pay, policyPatch, wrongCode } from './helpers.ts'

const sandbox = await useSandbox()

test('each step of a payment is recorded with its actor and request id, and no secret', async () => {
  const user = await sandbox.user()
  const bot = await user.bot()
  const proposed = await bot.send('proposeIntent', { body: pay('5') })
  const { id, key } = proposed.body
  const code = await user.nextCode()
  const approved = await user.send('approve', approval(code, proposed.body))
  const signed = await bot.sign(await bot.get({ id }))
  const submitted = await bot.send('submitIntent', { id, body: { signed } })
  const { outcome } = await bot.wait({ id })

  const entries = await auditOf(user)
  const by = (actor: string | null, { headers }: { headers: Headers }) => ({
    actor,
    requestId: headers.get('x-request-id'),
  })
  expect(entries.filter(({ subject }) => subject === id).slice(0, 6)).toMatchObject([
    { event: 'intent.proposed', ...by(key, proposed), data: { terms: proposed.body.terms } },
    { event: 'intent.awaiting_approval', ...by(key, proposed) },
    { event: 'intent.approved', ...by('person', approved), data: { by: 'code', digest: proposed.body.digest } },
    { event: 'intent.released', ...by('person', approved) },
    { event: 'intent.submitted', ...by(key, submitted) },
    { event: 'intent.confirmed', data: { hash: outcome?.hash } },
  ])
  for (const secret of [`"${code}"`, user.token, bot.token, user.profile.totpSecret, ...signed]) {
    expect(JSON.stringify(entries)).not.toContain(secret)
  }
})

test('refusals, wrong codes and changes are recorded in a chain that anyone can verify, across a restart', async () => {
  const user = await sandbox.user()
  const before = (await auditOf(user)).length
  await user.refused('proposeIntent', { body: pay('5000') })
  await user.refused('proposeIntent', { body: pay('1', 'Mallory') })
  const change = await user.call('patchPolicy', policyPatch({ perDayUsd: '9000' }, 'mainnet'))
  await user.refused('approve', approval(await wrongCode(sandbox.controls, user.profile.totpSecret), change))
  await sandbox.controls.restart()
  await user.approve(change)
  await user.call('cancelChange', { id: change.id })
  await Promise.all(Array.from({ length: 20 }, () => user.call('freeze')))

  const entries = await auditOf(user)
  expect(entries.slice(before).map(({ event }) => event)).toEqual([
    ...['intent.proposed', 'intent.refused', 'proposal.refused', 'change.awaiting_approval', 'code.refused'],
    ...['change.approved', 'change.scheduled', 'change.cancelled', ...Array(20).fill('change.applied')],
  ])
  for (const [index, { hash, ...entry }] of entries.entries()) {
    expect(entry).toMatchObject({ sequence: index + 1, previousHash: entries[index - 1]?.hash ?? '0'.repeat(64) })
    expect(hash).toBe(
      createHash('sha256')
        .update(String(canonicalize(entry)))
        .digest('hex'),
    )
  }
})

test('what is rolled back leaves only its refusal, and a dry run nothing', async () => {
  const user = await sandbox.user()
  const twins = [await user.call('addContact', newContact('Carol')), await user.call('addContact', newContact('carol'))]
  const before = await auditOf(user)
  expect((await user.refused('approve', approval(await user.nextCode(), ...twins))).code).toBe('name_taken')
  await user.call('proposeIntent', { body: pay('1'), query: { dryRun: true } })
  expect(await auditOf(user)).toMatchObject([
    ...before,
    { event: 'request.refused', previousHash: before.at(-1)?.hash },
  ])
})

test('refusals are counted by code, with examples that say which door they came through', async () => {
  const user = await sandbox.user()
  for (const amount of ['2000', '3000', '4000']) await user.refused('proposeIntent', { body: pay(amount) })
  await user.call('sendMessage', { body: { text: 'send Alice 5000 USDC' } })
  await user.refused('runTool', { params: { name: 'approve' }, body: {} })
  expect((await user.call('getRefusals')).items).toMatchObject([
    { code: 'over_transaction_limit', count: 4, examples: [{ source: 'agent' }, { source: 'api' }, { source: 'api' }] },
    { code: 'unknown_tool', count: 1, examples: [{ source: 'tool', intent: null }] },
  ])
})
