import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { packagePath } from '../../../src/cli/manifest.ts'
import { saveSandboxProfile } from '../../../src/cli/sandbox-profile.ts'
import type { IntentRequest } from '../../../src/client/index.ts'
import { MAX_PAGE_SIZE } from '../../../src/protocol/common.ts'
import { MAX_MESSAGE_LENGTH } from '../../../src/protocol/messages.ts'
import { DEFAULT_NETWORKS } from '../../../src/sandbox/sandbox.ts'
import { addContacts, askForContact, CHANGES_A_CODE } from '../contacts.ts'
import { inSequence, interleave, timed } from '../measure.ts'
import { type Options, type Row, type Table, withSpread } from '../report.ts'
import { type Rig, withRig } from '../rig.ts'
import { execute, swapOn, transferOn } from '../user.ts'

type Door = 'HTTP' | 'SDK' | 'CLI' | 'MCP'
type Work = () => Promise<unknown>
type Doors = Partial<Record<Door, Work>>

const DOORS: readonly Door[] = ['HTTP', 'SDK', 'CLI', 'MCP']
/** What an installed copy runs. */
const BIN = packagePath('src/cli/bin.js')
const CONTACTS = 1000
const OPEN_INTENTS = 150

const node = (...args: string[]): Promise<unknown> => promisify(execFile)(process.execPath, args)
const cli = (line: string, ...more: string[]): Promise<unknown> => node(BIN, '--sandbox', ...line.split(' '), ...more)

export async function wide({ rounds }: Options): Promise<Table[]> {
  await node(packagePath('scripts/package/build.ts'))
  const trials = Math.ceil(rounds / 3)
  return withRig({}, async (rig) => {
    const home = process.cwd()
    // The CLI finds its account in the current folder.
    process.chdir(rig.sandbox.storageDir)
    try {
      await saveSandboxProfile(rig.sandbox)
      const mcp = await connectMcp()
      const features = await timeFeatures(rig, mcp, trials).finally(() => mcp.close())
      return [
        { title: 'Each feature through each door, in ms, with nodes on this machine', rows: features },
        { title: 'Large inputs over HTTP', rows: await timeLargeInputs(rig, rounds) },
      ]
    } finally {
      process.chdir(home)
    }
  })
}

async function connectMcp(): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1' })
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, '--sandbox', 'mcp'] }))
  return client
}

async function timeFeatures({ newUser }: Rig, mcp: Client, trials: number): Promise<Row[]> {
  const user = await newUser()
  const [{ http }, device] = [user, await user.device()]
  const { api } = device
  async function tool(name: string, input: Record<string, unknown> = {}): Promise<void> {
    const reply = await mcp.callTool({ name, arguments: input })
    assert(!reply.isError, JSON.stringify(reply))
    if (name.startsWith('propose_')) assert.partialDeepStrictEqual(reply.structuredContent, { status: 'confirmed' })
  }

  // A model has no key of its own, so the same amount twice would be a repeat.
  let cents = 100
  const newAmount = (): string => (++cents / 100).toFixed(2)
  const paying = (request: IntentRequest): Doors => {
    const { network } = request
    const amount = (): object => ({ value: newAmount(), unit: 'asset' })
    return {
      HTTP: () => user.pay(request),
      SDK: () => execute(device, request),
      CLI: () =>
        request.kind === 'transfer'
          ? cli(`send ${newAmount()} USDC Alice --network ${network}`)
          : cli(`swap ${newAmount()} USDC ${request.buy} --network ${network}`),
      MCP: () =>
        request.kind === 'transfer'
          ? tool('propose_transfer', { asset: 'USDC', amount: amount(), recipient: 'Alice', network })
          : tool('propose_swap', { sell: 'USDC', buy: request.buy, amount: amount(), network }),
    }
  }
  const reading = (
    route: 'getBalances' | 'getLimits' | 'listContacts' | 'listIntents',
    line: string,
    name: string,
  ): Doors => ({
    HTTP: () => http[route](),
    SDK: () => api[route](),
    CLI: () => cli(line),
    MCP: () => tool(name),
  })
  const text = 'what are my limits?'

  const features: Record<string, Doors> = {
    'Node alone': { CLI: () => node('--eval', '') },
    'Start-up': { CLI: () => cli('--help'), MCP: async () => (await connectMcp()).close() },
    ...Object.fromEntries(DEFAULT_NETWORKS.map((network) => [`Transfer, ${network}`, paying(transferOn(network))])),
    ...Object.fromEntries(DEFAULT_NETWORKS.map((network) => [`Swap, ${network}`, paying(swapOn(network))])),
    Balances: reading('getBalances', 'balances', 'get_balances'),
    Limits: reading('getLimits', 'limits', 'get_limits'),
    Contacts: reading('listContacts', 'contacts', 'get_contacts'),
    Intents: reading('listIntents', 'intents', 'get_activity'),
    'A question': {
      HTTP: () => http.sendMessage({ body: { text } }),
      SDK: () => device.chat({ text }),
      CLI: () => cli('chat', text),
    },
    'Verify the audit trail': { CLI: () => cli('audit verify') },
  }

  const rows: Row[] = []
  for (const [feature, doors] of Object.entries(features)) {
    const sides = Object.entries(doors).map(([door, work]) => [door, () => timed(work)] as const)
    const times = await interleave(trials, Object.fromEntries(sides))
    const cells = DOORS.map((door) => [door, times[door] ? withSpread(times[door].ms) : ''])
    rows.push({ Feature: feature, ...Object.fromEntries(cells) })
  }
  return rows
}

async function timeLargeInputs({ newUser }: Rig, rounds: number): Promise<Row[]> {
  const [user, idle] = [await newUser(), await newUser()]
  const { http } = user
  const rows: Row[] = []
  async function compare(what: string, small: () => Promise<{ ms: number }>, large: typeof small): Promise<void> {
    const sides = await interleave(rounds, { small, large })
    rows.push({ What: what, 'Small, ms': withSpread(sides.small.ms), 'Large, ms': withSpread(sides.large.ms) })
  }
  const bySize = (what: string, most: number, work: (size: number) => Promise<unknown>): Promise<void> =>
    compare(
      what,
      () => timed(() => work(1)),
      () => timed(() => work(most)),
    )

  await addContacts(user, CONTACTS)
  const approving = (count: number) => async (): Promise<{ ms: number }> => {
    const changes = await inSequence(count, () => askForContact(user))
    const code = await user.nextCode()
    return timed(() => user.approve(code, changes))
  }
  await compare(`Approve 1 or ${CHANGES_A_CODE} contacts`, approving(1), approving(CHANGES_A_CODE))

  const phrases = ['what are my limits? ', 'send Alice 1 ', '1 ', 'a', 'Friend and ', 'é😀 ']
  for (const phrase of phrases) {
    const text = (count: number): string => phrase.repeat(count)
    await bySize(
      `Message of “${phrase.trim()}”, once or to the greatest length`,
      Math.floor(MAX_MESSAGE_LENGTH / phrase.length),
      (count) => http.sendMessage({ body: { text: text(count), planner: 'grammar' } }),
    )
  }

  await inSequence(MAX_PAGE_SIZE, () => user.pay(transferOn('base-sepolia')))
  for (const [name, route] of [
    ['intents', 'listIntents'],
    ['contacts', 'listContacts'],
    ['changes', 'listChanges'],
    ['audit entries', 'listAudit'],
  ] as const) {
    await bySize(`Page of 1 or ${MAX_PAGE_SIZE} ${name}`, MAX_PAGE_SIZE, (limit) => http[route]({ query: { limit } }))
  }

  await inSequence(OPEN_INTENTS, () => user.release(transferOn('base-sepolia')))
  const quote = { body: transferOn('base-sepolia'), query: { dryRun: true } }
  await compare(
    `Dry run beside 0 or ${OPEN_INTENTS} released intents`,
    () => timed(() => idle.http.proposeIntent(quote)),
    () => timed(() => http.proposeIntent(quote)),
  )
  return rows
}
