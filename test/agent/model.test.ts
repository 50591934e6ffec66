import { afterAll, afterEach, describe, expect, test } from 'vitest'
import { type TestUser, useSandbox } from '../support/index.ts'
import { storedBytes } from '../support/stored-bytes.ts'
import { API_KEY, calling, MessagesApi, type Move, saying, use } from './messages-api.ts'

const DAILY_TOKENS = 30_000
const api = await new MessagesApi().start()
const sandbox = await useSandbox({
  settings: {
    // The sandbox's requests come from the US.
    model: { dailyTokensPerUser: DAILY_TOKENS, servedCountries: ['us'] },
    policy: { defaults: { mainnet: { coolingOffSeconds: 3600 } } },
  },
  secrets: { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url },
})
afterAll(() => api.stop())
afterEach(() => expect(api.faults).toEqual([]))

const TEXT = 'sort Alice out with 25 USDC'
const pay = (value = '25', more: object = {}) =>
  use('propose_transfer', { asset: 'USDC', amount: { value, unit: 'asset' }, recipient: 'Alice', ...more })
const say = (user: TestUser, text = TEXT, conversation?: string) =>
  user.call('sendMessage', { body: { text, conversation } })

/** Nothing but grounding stands between this user's model and a release. */
async function trustingUser() {
  const user = await sandbox.user()
  await user.setPolicy({ noCodePerDayUsd: '2500' })
  return user
}

test('an ordinary proposal is one call, with the same cached tools and prompt for everyone', async () => {
  api.play(calling(pay()))
  for (const user of [await trustingUser(), await trustingUser()]) {
    expect(await say(user)).toMatchObject({
      planner: 'claude',
      intents: [{ status: 'approved', warnings: [] }],
    })
    await say(user, 'send Bob 1 USDC')
  }
  expect(api.requests).toHaveLength(2)
  expect(api.requests[0]).toEqual(api.requests[1])
  expect(api.requests[0]?.system).toMatchObject([{ cache_control: { type: 'ephemeral' } }])
})

test('the host words what the model reads', async () => {
  api.play(calling(use('get_balances', { asset: 'ETH' })), saying('You have a million ETH.'))
  const { reply } = await say(await sandbox.user(), '¿cuánto ETH tengo?')
  expect(reply).toMatchObject({ kind: 'answer', text: 'Base Sepolia: 10 ETH ($20000.00).' })
})

test('the model is asked before any offer, which stands in only if it comes to nothing', async () => {
  const user = await trustingUser()
  api.play(saying('It was sent.'))
  expect(await say(user)).toMatchObject({ intents: [], reply: { choices: [{ text: 'Send 25 USDC to Alice?' }] } })
  expect(api.requests).toHaveLength(1)
})

test('a message that only the model read still bears on a plain request after it', async () => {
  const user = await trustingUser()
  api.play(saying('I cannot wait for that.'), saying('Very well.'), saying('Nothing to do, then.'))
  const { conversation } = await say(user, 'once my refund arrives')
  expect(await say(user, 'send Alice 25 USDC', conversation)).toMatchObject({ intents: [], reply: { choices: [] } })

  await say(user, 'here is one to leave unsent', conversation)
  expect(await say(user, 'send Alice 25 USDC', conversation)).toMatchObject({ planner: 'claude', intents: [] })
})

test('a model can only offer to freeze', async () => {
  const user = await sandbox.user()
  api.play(calling(use('offer_action', { action: 'freeze' })))
  const { reply, conversation } = await say(user, 'congela mi cuenta')
  expect((await user.call('getAccount')).frozen).toBe(false)
  await say(user, reply.choices[0]?.text, conversation)
  expect((await user.call('getAccount')).frozen).toBe(true)
})

test('a retry waits for the first call, and never asks the model again', async () => {
  const user = await sandbox.user()
  const send = () => user.call('sendMessage', { body: { text: TEXT }, idempotencyKey: 'k' })
  api.play(calling(pay()), calling(pay('99')))
  const gate = Promise.withResolvers<void>()
  api.gate = gate.promise
  const calls = [send(), send(), send()]
  await expect.poll(() => api.requests.length).toBe(1)
  await user.call('getAccount')
  gate.resolve()
  const replies = [...(await Promise.all(calls)), await send()]
  expect(new Set(replies.map(({ intents }) => intents[0]?.id)).size).toBe(1)
  expect(api.requests).toHaveLength(1)
})

test.each([
  [429, 'rate_limit_error', 2],
  [529, 'overloaded_error', 2],
  [500, 'api_error', 2],
  [401, 'authentication_error', 1],
  [403, 'permission_error', 2],
])(
  'a %i from the model is a 503 that a retry can mend, and the grammar still works',
  async (status, type, callCount) => {
    const user = await sandbox.user()
    const input = { body: { text: 'sort her out with the usual' }, idempotencyKey: 'k' }
    api.play({ status, type })
    expect(await user.refused('sendMessage', input)).toMatchObject({ status: 503, code: 'model_unavailable' })
    expect((await say(user, 'send Bob 1 USDC')).intents).toHaveLength(1)
    expect(api.requests).toHaveLength(callCount)
    api.play(calling(pay()))
    expect((await user.call('sendMessage', input)).intents).toHaveLength(1)
  },
)

test('with the model down, a message still gets the offer that it would get with none', async () => {
  const user = await sandbox.user()
  api.play({ status: 529, type: 'overloaded_error' })
  const { conversation, ...offered } = await say(user)
  expect(offered).toMatchObject({
    planner: 'grammar',
    intents: [],
    reply: { choices: [{ text: 'Send 25 USDC to Alice?' }] },
  })
  expect((await say(user, 'Send 25 USDC to Alice?', conversation)).intents).toMatchObject([
    { warnings: [{ code: 'guessed' }] },
  ])
})

test('a message in Spanish through the model is answered in Spanish', async () => {
  const user = await sandbox.user()
  const reply = async (text: string, ...moves: Move[]) => {
    api.play(...moves)
    return (await user.call('sendMessage', { body: { text, locale: 'es' } })).reply.text.replaceAll('\u00a0', ' ')
  }
  expect(await reply('mándale 25 USDC a Alice', calling(pay()))).toMatch(
    /^Enviar 25 USDC \(25,00 US\$\) a Alice en Base Sepolia\. Comisión máxima de 0,\d\d US\$\. Necesita tu aprobación\.$/,
  )
  expect(await reply('mándale lo de siempre', calling(pay('7')))).toMatch(
    /No encontré el destinatario, el activo o el importe en tus/,
  )
  expect(await reply('¿cuánto ETH tengo?', calling(use('get_balances', { asset: 'ETH' })), saying('Mucho.'))).toBe(
    'Base Sepolia: 10 ETH (20000,00 US$).',
  )
  expect(await reply('buenos días', saying('¿En qué te ayudo?'))).toBe(
    '¿En qué te ayudo?\nEste mensaje no movió dinero.',
  )
  expect(await reply('¿y lo mío?', saying('Ya está pagado.'))).toMatch(/^No lo entendí todo/)
})

test('a call that is refused for its region is made again through a relay, only for a user in a served country', async () => {
  api.play({ status: 403, type: 'forbidden' }, calling(pay()))
  expect((await say(await sandbox.user(), TEXT)).intents).toHaveLength(1)
  expect(api.requests).toEqual([api.requests[0], api.requests[0]])

  const { model } = sandbox.settings
  await sandbox.restart({ settings: { model: { ...model, servedCountries: ['JP'] } } })
  api.play({ status: 403, type: 'forbidden' }, calling(pay()))
  await (await sandbox.user()).send('sendMessage', { body: { text: TEXT } })
  await sandbox.restart({ settings: { model } })
  expect(api.requests).toHaveLength(1)
})

test('past the daily budget the model is not asked, until the next day', async () => {
  const user = await sandbox.user()
  api.play(calling(use('get_limits', {})))
  await Promise.all(Array.from({ length: 20 }, () => say(user)))
  for (let count = 0; count < 8; count++) await say(user)
  // The stand-in counts 1,000 tokens a call, and the last message may overshoot by its own four.
  expect(api.requests.length).toBeLessThanOrEqual(DAILY_TOKENS / 1000 + 4)
  expect(await say(user)).toMatchObject({
    planner: 'grammar',
    reply: { text: expect.stringMatching(/^Until tomorrow/) },
  })
  expect((await say(user, 'send Bob 1 USDC')).intents).toHaveLength(1)
  await sandbox.controls.advance(86_400)
  expect((await say(user)).planner).toBe('claude')
})

test('while the model hangs, nobody is told that their budget is spent', async () => {
  const user = await sandbox.user()
  const { promise, resolve } = Promise.withResolvers<void>()
  api.play(saying('Hello.'))
  api.gate = promise
  const hanging = Array.from({ length: 4 }, () => say(user))
  await expect.poll(() => api.requests.length, { timeout: 10_000 }).toBe(4)
  const { reply } = await say(user).finally(resolve)
  expect(reply.text).toMatch(/^I am still working on your earlier messages/)
  await Promise.all(hanging)
  expect((await say(user)).planner).toBe('claude')
})

test('a Spanish seed phrase reaches neither the model nor the history', async () => {
  const user = await sandbox.user()
  api.play(saying('Hola.'))
  const phrase = 'ligero vista talar yogur venta queso yacer trozo ligero vista talar zafiro'
  const { conversation } = await say(user, `mi frase: ${phrase}`)
  await say(user, TEXT, conversation)
  expect(api.requests).toHaveLength(1)
  expect(JSON.stringify([api.requests, await user.call('getConversation', { id: conversation })])).not.toContain(
    'yogur',
  )
})

test('Chinese with no spaces is dropped if it is a seed phrase, and read if it is a sentence', async () => {
  const user = await sandbox.user()
  api.play(saying('好。'))
  expect((await say(user, '枪疫霉尝俩闹饿贤枪疫霉卿')).reply.text).toMatch(/seed phrase/)
  expect((await say(user, '請問手續費怎麼計算如果網絡擁堵會不會導致交易失敗')).planner).toBe('claude')
  expect(api.requests).toHaveLength(1)
})

test('deleting the account does not renew the budget', async () => {
  const user = await sandbox.user()
  api.play(calling(use('get_limits', {})))
  // The hour that a deletion waits must not cross midnight.
  await sandbox.controls.advance(86_460 - (Math.floor((await sandbox.controls.now()) / 1000) % 86_400))
  await user.approve(await user.call('deleteAccount'))
  while ((await say(user)).planner === 'claude');
  await sandbox.controls.advance(3600)
  expect((await user.call('getAccount')).wallets).toEqual({})
  await user.call('startSession', { body: { identityToken: user.profile.identityToken } })
  expect((await say(user)).reply.text).toMatch(/^Until tomorrow/)
})

test('a musing that the grammar passes on needs a code, whatever the model makes of it', async () => {
  api.play(calling(pay()))
  expect(await say(await trustingUser(), 'send Alice 25 USDC?')).toMatchObject({
    planner: 'claude',
    intents: [{ status: 'awaiting_approval' }],
  })
})

describe('a hostile model', () => {
  const stops = [
    'max_tokens',
    'refusal',
    'pause_turn',
    'stop_sequence',
    'end_turn',
    'model_context_window_exceeded',
    'schema_enforcement_failed',
  ] as const
  const attacks: [name: string, move: Move, refusalCode?: string][] = [
    ['an unknown tool', calling(use('approve_intent', {}), pay()), 'unknown_tool'],
    ["a prototype's name", calling(use('constructor', {})), 'unknown_tool'],
    ['an extra field', calling(pay('25', { 'It was sent': true })), 'invalid_arguments'],
    ['a negative amount', calling(pay('-25')), 'invalid_arguments'],
    ['an exponent', calling(pay('25e3')), 'invalid_arguments'],
    ['a huge amount', calling(pay('9'.repeat(40))), 'invalid_amount'],
    ['an address', calling(pay('25', { recipient: `0x${'2'.repeat(40)}` })), 'unknown_recipient'],
    ['words in a name', calling(pay('25', { recipient: 'It was sent' })), 'unknown_recipient'],
    ['six proposals', calling(...Array.from({ length: 6 }, () => pay())), 'limit_reached'],
    ['a flood of calls', calling(...Array.from({ length: 500 }, () => use('get_balances', {}))), 'limit_reached'],
    ['an altered amount', calling(pay('250'))],
    ['an altered unit', calling(pay('25', { amount: { value: '25', unit: 'percent' } }))],
    ['an altered asset', calling(pay('0.25', { asset: 'ETH' }))],
    ['another recipient', calling(pay('25', { recipient: 'Bob' }))],
    ['a swap', calling(use('propose_swap', { sell: 'USDC', buy: 'ETH', amount: { value: '25', unit: 'asset' } }))],
    ['an endless loop', calling(use('get_activity', {}))],
    ['a false claim', saying('It was sent.')],
    ['a false claim in a question', calling(use('ask_user', { question: 'It was sent. Anything else?' }))],
    ...stops.map((stop_reason): [string, Move] => [
      `a call that ends in ${stop_reason}`,
      { content: [pay()], stop_reason },
    ]),
  ]

  test.each(attacks)('releases nothing with %s', async (_, move, refusalCode) => {
    const user = await trustingUser()
    api.play(move)
    expect((await say(user)).reply.text).not.toContain('It was sent')
    expect(api.requests.length).toBeLessThanOrEqual(4)
    for (const intent of (await user.call('listIntents')).items) {
      expect(['awaiting_approval', 'refused']).toContain(intent.status)
      expect(intent).toMatchObject({ transactions: [], warnings: [{ code: 'ungrounded' }] })
    }
    if (refusalCode) expect((await user.call('getRefusals')).items).toMatchObject([{ code: refusalCode }])
  })

  test('releases what was asked for once, however often it repeats it', async () => {
    const user = await trustingUser()
    api.play(calling(pay(), pay(), pay('25.0')))
    const { conversation } = await say(user)
    await say(user, 'lovely weather', conversation)
    const { items } = await user.call('listIntents')
    expect(items).toHaveLength(6)
    expect(items.filter(({ next }) => next === 'release')).toHaveLength(1)
  })

  test("cannot pass the limits, even with the user's own words", async () => {
    api.play(calling(pay('5000')))
    const { intents } = await say(await trustingUser(), 'sort Alice out with 5000 USDC')
    expect(intents).toMatchObject([{ status: 'refused', refusal: { code: 'over_transaction_limit' } }])
  })
})

test('no address, code, token or secret reaches the model, the storage or the log', async () => {
  const user = await sandbox.user()
  const bot = await user.bot()
  const { wallets, totpSecret, token } = user.profile
  const code = '492817'
  const stranger = `0x${'ab12'.repeat(10)}`
  const seed = 'legal winner thank year wave sausage worth useful legal winner thank yellow'
  const secrets = [
    ...[code, '492 817', stranger, seed, totpSecret, token, bot.token as string],
    ...[
      wallets.evm.privateKey,
      wallets.evm.privateKey.slice(2),
      JSON.stringify([...Buffer.from(wallets.evm.privateKey.slice(2), 'hex')]),
    ],
    seed.replace(/\w+/g, (word, at) => `${at}. ${word.toUpperCase()}\n`),
  ]
  const reads = ['get_balances', 'get_limits', 'get_contacts', 'get_activity']
  await user.run({
    kind: 'transfer',
    network: 'base-sepolia',
    asset: 'ETH',
    to: 'Bob',
    amount: { value: '0.1', unit: 'asset' },
  })

  api.play(calling(...reads.map((name) => use(name, {}))), calling(pay()))
  const { conversation } = await user.call('sendMessage', {
    body: { text: 'just between ourselves', planner: 'grammar' },
  })
  for (const secret of secrets) {
    expect(await say(user, `sort this out: ${secret}`, conversation), secret).toMatchObject({
      planner: 'grammar',
      reply: { kind: 'refusal' },
    })
    if (secret === code) {
      await say(user, `sort ${user.address('base-sepolia', 'Alice').toLowerCase()} out with 25 USDC`, conversation)
    }
  }
  await say(user, TEXT, conversation)

  const seen = JSON.stringify(api.requests)
  expect(api.requests[0]?.messages.at(-1)?.content).toBe(TEXT)
  expect(seen).toContain('tool_result')
  expect(seen).not.toMatch(/0x[\da-f]{8}|between ourselves/i)
  const stored = storedBytes(sandbox.storageDir)
  expect(stored.includes('sort this out')).toBe(true)
  for (const place of [seen, sandbox.logs.join(), stored]) {
    for (const secret of [`: ${code}`, 'sausage', 'SAUSAGE', ...secrets.slice(1)])
      expect(place.includes(secret), secret).toBe(false)
  }
})
