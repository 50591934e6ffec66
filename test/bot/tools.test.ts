import { fakeModel } from '@langchain/core/testing'
import { convertToOpenAITool } from '@langchain/core/utils/function_calling'
import { MockLanguageModelV4 } from 'ai/test'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ask } from '../../examples/bot/ai-sdk.ts'
import { langChainTools } from '../../examples/bot/langchain.ts'
import type { KeyPolicy } from '../../policies/policy.ts'
import { type ToolCallOptions, tools } from '../../src/bot/index.ts'
import { type DeviceOptions, deviceOf, NETWORKS, ONE_USDC } from '../client/device.ts'
import { transfer, useSandbox } from '../support/index.ts'

vi.mock('proviso/bot', () => import('../../src/bot/index.ts'))
for (const name of ['LANGSMITH_TRACING', 'LANGSMITH_TRACING_V2', 'LANGCHAIN_TRACING', 'LANGCHAIN_TRACING_V2'])
  vi.stubEnv(name, 'false')

const NETWORK = 'base-sepolia'
const sandbox = await useSandbox({ networks: NETWORKS })

/** As models send it: a number, a display name, and null for what is left out. */
const PAY = {
  asset: 'usdc',
  amount: { value: 7.5, unit: 'asset' },
  recipient: 'alice',
  network: 'Base Sepolia',
  again: null,
}
const BUY = { sell: 'USDC', buy: 'ETH', amount: { value: 20, unit: 'usd', of: null }, network: null }

async function agent(options: DeviceOptions = {}, policy: KeyPolicy = { noCodePerDayUsd: '500' }) {
  const user = await sandbox.user()
  const bot = await user.bot(policy)
  const device = await deviceOf(bot, options)
  const stopper = new AbortController()
  onTestFinished(() => stopper.abort())
  const offered = await tools(device, { signal: stopper.signal })
  const call = (name: string, input: unknown, how?: ToolCallOptions) =>
    offered.find((tool) => tool.name === name)?.execute(input, how)
  const statuses = async () => (await user.call('listIntents')).items.map(({ status }) => status)
  return { user, bot, device, offered, call, statuses, paidToAlice: () => user.balance(NETWORK, 'USDC', 'Alice') }
}

describe('under a framework, with a scripted model', () => {
  test('the Vercel AI SDK shows the model each schema, pays, and hands back a readable fault', async () => {
    const { device, offered, paidToAlice } = await agent()
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } }
    const turn = (unified: string, part: object) => ({
      content: [part],
      finishReason: { unified },
      usage,
      warnings: [],
    })
    const calling = (toolCallId: string, input: object) =>
      turn('tool-calls', { type: 'tool-call', toolCallId, toolName: 'propose_transfer', input: JSON.stringify(input) })
    const script = [
      calling('1', { ...PAY, amount: 7.5 }),
      calling('2', PAY),
      turn('stop', { type: 'text', text: 'Paid.' }),
    ]
    const model = new MockLanguageModelV4({ doGenerate: script })

    expect(await ask(device, model, 'Pay Alice 7.50')).toBe('Paid.')
    expect(await paidToAlice()).toBe(7_500_000n)
    const last = model.doGenerateCalls.at(-1)
    expect(last?.tools).toMatchObject(
      offered.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    )
    const results = last?.prompt.flatMap(({ role, content }) => (role === 'tool' ? content : []))
    expect(results).toMatchObject([
      {
        output: { value: { code: 'invalid_arguments', detail: expect.stringContaining('amount: Expected an object') } },
      },
      { output: { value: { status: 'confirmed' } } },
    ])
    expect(JSON.stringify(last?.prompt)).not.toMatch(/0x[\da-f]{8}/i)
  })

  test('LangChain does the same, and a swap reports its real fill and fee', async () => {
    const { device, offered, paidToAlice } = await agent()
    const bound = await langChainTools(device)
    expect(bound.map((tool) => convertToOpenAITool(tool).function)).toMatchObject(
      offered.map(({ name, inputSchema }) => ({ name, parameters: inputSchema })),
    )
    const model = fakeModel().respondWithTools([
      { name: 'propose_transfer', args: PAY },
      { name: 'propose_swap', args: { ...BUY, minReceived: 0.009 } },
    ])
    const results = []
    for (const call of (await model.bindTools(bound).invoke('Pay and trade')).tool_calls ?? []) {
      results.push(JSON.parse((await bound.find(({ name }) => name === call.name)?.invoke(call))?.content))
    }
    expect(results).toMatchObject([
      { status: 'confirmed' },
      { status: 'confirmed', outcome: expect.stringMatching(/^Received 0\.0099\d+ ETH\. The fee was/) },
    ])
    expect(await paidToAlice()).toBe(7_500_000n)
  })
})

describe('a repeated call', () => {
  test('gives the first payment, whether that is still being read, or has landed', async () => {
    const { call, statuses, paidToAlice } = await agent()
    await sandbox.controls.setFaults({ rpcDelayMs: 200 })
    const racing = await Promise.all([call('propose_transfer', PAY), call('propose_transfer', PAY)])
    const late = await call('propose_transfer', {
      ...PAY,
      recipient: 'Alice',
      amount: { value: '7.50', unit: 'asset' },
    })
    const first = { id: racing[0]?.id, status: 'confirmed' }
    expect([...racing, late]).toMatchObject([first, first, { ...first, repeated: true, note: expect.any(String) }])
    expect([await statuses(), await paidToAlice()]).toEqual([['confirmed'], 7_500_000n])
  })

  test('finishes a payment whose process was killed', async () => {
    const { bot, device, call, statuses, paidToAlice } = await agent({ killedIn: 'submitting' })
    void call('propose_transfer', PAY)
    await device.killed
    const restarted = await tools(await deviceOf(bot, { store: device.store }))
    const again = await restarted.find(({ name }) => name === 'propose_transfer')?.execute(PAY)
    expect([again?.status, await statuses(), await paidToAlice()]).toEqual(['confirmed', ['confirmed'], 7_500_000n])
  })

  test('pays once after a time-out that aborted the first while it was on its way', async () => {
    const timeOut = new AbortController()
    const { call, paidToAlice } = await agent({ onSubmit: async () => void setTimeout(() => timeOut.abort()) })
    await call('propose_transfer', PAY, { abortSignal: timeOut.signal })
    expect((await call('propose_transfer', PAY))?.status).toBe('confirmed')
    expect(await paidToAlice()).toBe(7_500_000n)
  })

  test('that is meant waits for the owner, and an abort after the answer does not cancel it', async () => {
    const { user, call, paidToAlice } = await agent()
    await call('propose_transfer', PAY)
    const runEnded = new AbortController()
    const second = await call('propose_transfer', { ...PAY, again: true }, { signal: runEnded.signal })
    expect(second).toMatchObject({ status: 'awaiting_approval', mayStillBePaid: true })
    runEnded.abort()
    expect(await call('propose_transfer', PAY)).toMatchObject({ id: second?.id, repeated: true })
    await user.approve(await user.get(second as { id: string }))
    await expect.poll(paidToAlice).toBe(15n * ONE_USDC)
  })
})

describe('a least return', () => {
  test('that the market misses moves nothing', async () => {
    const { call, device } = await agent()
    expect(await call('propose_swap', { ...BUY, minReceived: '0.02' })).toMatchObject({ code: 'outside_bounds' })
    expect(device.seen.signatures).toBe(0)
  })

  test('binds the device, even if the host drops it', async () => {
    const { device, call } = await agent()
    const { runTool } = device.proviso.api
    vi.spyOn(device.proviso.api, 'runTool').mockImplementation((sent) => runTool({ ...sent, body: BUY }))
    expect(await call('propose_swap', { ...BUY, minReceived: '0.02' })).toMatchObject({
      code: 'transaction_mismatch',
      mayStillBePaid: false,
    })
  })
})

test("cancelling ends the model's own open payment, and no other", async () => {
  const { bot, call, statuses } = await agent({}, { noCodePerDayUsd: '10' })
  const paid = await call('propose_transfer', PAY)
  const waiting = await call('propose_swap', BUY)
  const strategys = await bot.propose(transfer(NETWORK, '50', 'USDC'))
  const pending = await call('get_activity', { only: 'pending' })
  expect(pending?.activity).toMatchObject([{ id: strategys.id }, { id: waiting?.id }])

  const results = []
  for (const id of [waiting?.id, waiting?.id, paid?.id, strategys.id, null])
    results.push(await call('cancel_payment', { id }))
  expect(results).toMatchObject([
    { status: 'cancelled', mayStillBePaid: false },
    { status: 'cancelled' },
    { status: 'refused', payment: { status: 'confirmed' } },
    { status: 'refused', payment: { status: 'awaiting_approval' } },
    { code: 'invalid_arguments', detail: expect.stringContaining('id: ') },
  ])
  expect(await statuses()).toEqual(['awaiting_approval', 'cancelled', 'confirmed'])
})

test('near misses are taken, and what is wrong is named', async () => {
  const { call, statuses } = await agent()
  const quote = await call('get_quote', { asset: 'ETH', amount: '{"value": 1e-7, "unit": "ASSET"}', network: '' })
  expect(quote?.quotes).toMatchObject([{ amount: '0.0000001' }])
  expect(await call('get_limits', undefined)).toHaveProperty('testnet')
  for (const [wrong, field] of [
    [{ network: 'Base' }, 'network: '],
    [{ recipient: null }, 'recipient: '],
    [{ amount: { value: -1, unit: 'asset' } }, 'amount.value: '],
    [{ amount: { value: 1, unit: 'USDC' } }, 'amount.unit: '],
    [{ memo: 'rent' }, 'memo: There is no such field'],
  ] as const) {
    expect((await call('propose_transfer', { ...PAY, ...wrong }))?.detail).toContain(field)
  }
  expect(await statuses()).toEqual([])
})

test('a tool that is marked read-only changes nothing, and one that pays says so', async () => {
  const { offered, call, statuses, user } = await agent()
  const known = { kind: 'transfer', asset: 'USDC', amount: PAY.amount, recipient: 'Alice' }
  await call('ask_user', { question: 'Sure?', known })
  await call('offer_action', { action: 'freeze' })
  await call('get_quote', { asset: 'USDC', amount: PAY.amount, recipient: 'Alice' })
  expect([await statuses(), (await user.call('getAccount')).frozen]).toEqual([[], false])
  const writers = offered.filter(({ readOnly }) => !readOnly)
  expect(writers.map(({ name, description }) => [name, /can move real money/.test(description)])).toEqual([
    ['propose_transfer', true],
    ['propose_swap', true],
    ['hand_off', false],
    ['cancel_payment', false],
  ])
})

test("a payment behind a killed process's says why it waits, and both are then paid", async () => {
  const { bot, device, call, statuses, paidToAlice } = await agent()
  const other = await deviceOf(bot, { store: device.store, killedIn: 'signing' })
  void other.proviso.execute(transfer(NETWORK, '1', 'USDC'), { idempotencyKey: 'job' })
  await other.killed
  const answer = call('propose_transfer', PAY)
  await expect.poll(statuses).toContain('submitted')
  await sandbox.controls.advance(240)
  expect(await answer).toMatchObject({ status: 'submitted', code: 'behind_stuck_payment', mayStillBePaid: true })
  await expect.poll(paidToAlice, { timeout: 60_000 }).toBe(8_500_000n)
})
