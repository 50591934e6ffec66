import { randomBytes } from 'node:crypto'
import { afterAll, expect, test } from 'vitest'
import { serve } from '../../src/sandbox/loopback.ts'
import { approval, NETWORK, pay, wrongCode } from '../account/helpers.ts'
import { useSandbox } from '../support/index.ts'

const random = () => randomBytes(24).toString('hex')
const secrets = {
  NODE_KEY: random(),
  HOOK_KEY: random(),
  SUPPORT_TOKEN: random(),
  ANTHROPIC_API_KEY: `sk-ant-${random()}`,
  WEBHOOK_SECRET: randomBytes(32).toString('base64'),
}
/** Stands in for a node, a webhook and the model, and fails by quoting the request, as real services do. */
const tattler = await serve((request) =>
  Response.json(
    { error: { message: `No access for ${request.url} ${request.headers.get('x-api-key')}` } },
    { status: 401 },
  ),
)
afterAll(() => tattler.stop())

const lines: string[] = []
const sandbox = await useSandbox({
  settings: { webhookUrl: `${tattler.url}/{HOOK_KEY}` },
  secrets: { ...secrets, ANTHROPIC_BASE_URL: tattler.url },
  onLog: ({ message }) => lines.push(message),
})

async function lineOf({ headers }: { headers: Headers }) {
  const find = () =>
    lines.find((line) => line.includes(`${headers.get('x-request-id')}`) && line.includes('durationMs'))
  await expect.poll(find).toBeDefined()
  return JSON.parse(find() as string)
}

test('each request is one line of JSON with its id, route, outcome and time', async () => {
  const user = await sandbox.user()
  expect(await lineOf(await user.send('proposeIntent', { body: pay('5000') }))).toEqual({
    level: 'info',
    requestId: expect.any(String),
    route: 'proposeIntent',
    caller: 'person',
    account: expect.stringMatching(/^[0-9a-f]{64}$/),
    status: 422,
    code: 'over_transaction_limit',
    intent: expect.stringMatching(/^in_/),
    durationMs: expect.any(Number),
  })
})

test("no line or problem holds a secret, a code, a message or a node's key, even when everything fails", async () => {
  const user = await sandbox.user()
  const { profile } = user
  const bot = await user.bot()
  const intent = await bot.propose(pay('5'))
  const [wrong, code] = [await wrongCode(sandbox.controls, profile.totpSecret), await user.nextCode()]
  await user.refused('approve', approval(wrong, intent))
  await user.call('approve', approval(code, intent))
  const signed = await bot.sign(await bot.get(intent))
  const replacement = await user.call('replaceTotp', { body: { recoveryCode: profile.recoveryCodes[0] } })

  await sandbox.restart({ settings: { networks: { [NETWORK]: { nodes: [`${tattler.url}/v2/{NODE_KEY}`] } } } })
  const replies = [
    await bot.send('submitIntent', { id: intent.id, body: { signed } }),
    await user.send('proposeIntent', { body: pay('6') }),
    await user.send('getBalances'),
    await user.send('sendMessage', { body: { text: 'what would my grandmother make of this?' } }),
    await user.send('getIntent', { id: profile.totpSecret, query: { token: profile.token } }),
    await sandbox.caller(`${profile.token}x`).send('getAccount'),
    await sandbox.caller(secrets.SUPPORT_TOKEN).send('freezeUser', { params: { user: profile.userId } }),
  ]
  await sandbox.controls.advance(10)
  await Promise.all(replies.map(lineOf))
  await expect.poll(() => lines.join()).toContain('The webhook answered HTTP 401')

  expect(replies[1]?.status).toBe(503)
  const hidden = [
    ...Object.values(secrets),
    ...[sandbox.env.TOTP_ENCRYPTION_KEYS, profile.token, profile.identityToken, bot.token?.slice(-48)],
    ...[profile.totpSecret, replacement.result?.secret, ...profile.recoveryCodes, ...signed, 'grandmother'],
  ]
  const told = [...lines, ...replies.filter(({ ok }) => !ok).map(({ body }) => JSON.stringify(body))].join('\n')
  expect(hidden.filter((text) => told.includes(text as string))).toEqual([])
  expect(told).not.toMatch(new RegExp(`\\b(${code}|${wrong})\\b`))
  for (const line of lines) expect(JSON.parse(line)).toHaveProperty('level')
})
