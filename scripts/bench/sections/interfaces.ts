import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { DAY_MS, SECOND_MS } from '../../../intents/time.ts'
import { packagePath } from '../../../src/cli/manifest.ts'
import { saveSandboxProfile } from '../../../src/cli/sandbox-profile.ts'
import type { IntentRequest, Proviso } from '../../../src/client/index.ts'
import { Passkeys } from '../../../src/client/passkeys.ts'
import { payRun } from '../../../src/client/payroll.ts'
import { payingFetch } from '../../../src/client/x402.ts'
import { DEFAULT_NETWORKS, type DefaultNetwork } from '../../../src/sandbox/sandbox.ts'
import { SoftPasskey } from '../../../src/sandbox/soft-passkey.ts'
import { interleave, timed } from '../measure.ts'
import { bundled, callTool, cli, connectMcp, type Mcp, node } from '../programs.ts'
import { type Options, type Row, type Table, withSpread } from '../report.ts'
import { type Rig, withRig } from '../rig.ts'
import { startSeller } from '../seller.ts'
import { execute, expectStatus, swapOn, transferOn, type User } from '../user.ts'

const INTERFACES = ['HTTP', 'SDK', 'CLI', 'MCP'] as const
/** The same work through each interface that offers it. */
type Feature = Partial<Record<(typeof INTERFACES)[number], () => Promise<unknown>>>
type Features = Record<string, Feature>

/** `user` and `device` are one account. The CLI and `mcp` use another, which is saved in the current folder. */
interface Callers {
  readonly user: User
  readonly device: Proviso
  readonly mcp: Mcp
}

const EVM = 'base-sepolia'
const PAYROLL_SIZES = [5, 200]

export async function interfaces({ rounds }: Options): Promise<Table[]> {
  await node(packagePath('scripts/package/build.ts'))
  const trials = Math.ceil(rounds / 3)
  const rows = await withRig({}, async (rig) => {
    const home = process.cwd()
    // The CLI finds its account in the current folder.
    process.chdir(rig.sandbox.storageDir)
    return timeAll(rig, trials).finally(() => process.chdir(home))
  })
  return [{ title: 'Each feature through each interface, in ms, with nodes on this machine', rows }]
}

async function timeAll(rig: Rig, trials: number): Promise<Row[]> {
  const { sandbox, newUser } = rig
  await saveSandboxProfile(sandbox)
  const user = await newUser()
  const seller = await startSeller(EVM)
  const callers = { user, device: await user.device(), mcp: await connectMcp('--paid-fetch', seller.url) }
  const transfers = (name: string): Features => onEachNetwork(name, (network) => paying(callers, transferOn(network)))
  try {
    const rows = await timeEach(trials, {
      'Node alone': { CLI: () => node('--eval', '') },
      'Start-up': { CLI: () => cli('--help'), MCP: async () => (await connectMcp()).close() },
      [`Bare transfer with no checks, ${EVM}`]: await barePayment(rig, user),
      ...transfers('Transfer'),
      ...onEachNetwork('Swap', (network) => paying(callers, swapOn(network))),
      ...reads(callers),
      'x402 purchase': purchase(callers, seller.url),
      'Transfer with a passkey': await withPasskey(rig),
    })
    await sandbox.restart({ settings: { sponsor: { always: true } } })
    rows.push(...(await timeEach(trials, transfers('Transfer without gas'))))
    await sandbox.restart({ settings: { sponsor: { always: false } } })
    // A run is the mean of many payments already.
    for (const size of PAYROLL_SIZES) {
      const runs = onEachNetwork(`Payroll of ${size}`, (network) => payroll(callers, network, size))
      rows.push(...(await timeEach(1, runs)))
    }
    return rows
  } finally {
    await Promise.all([callers.mcp.close(), seller.stop()])
  }
}

async function timeEach(trials: number, features: Features): Promise<Row[]> {
  const rows: Row[] = []
  for (const [name, feature] of Object.entries(features)) {
    const sides = Object.entries(feature).map(([through, work]) => [through, () => timed(work)] as const)
    const times = await interleave(trials, Object.fromEntries(sides))
    const cells = INTERFACES.map((through) => [through, times[through] ? withSpread(times[through].ms) : ''])
    rows.push({ Feature: name, ...Object.fromEntries(cells) })
  }
  return rows
}

function onEachNetwork(name: string, featureOn: (network: DefaultNetwork) => Feature): Features {
  return Object.fromEntries(DEFAULT_NETWORKS.map((network) => [`${name}, ${network}`, featureOn(network)]))
}

let cents = 100
/** A model has no idempotency key of its own, so the same amount twice would be a repeat. */
function newAmount(): string {
  return (++cents / 100).toFixed(2)
}

function paying({ user, device, mcp }: Callers, request: IntentRequest): Feature {
  const { network } = request
  const propose = async (name: string, input: object): Promise<void> => {
    const amount = { value: newAmount(), unit: 'asset' }
    assert.partialDeepStrictEqual(await callTool(mcp, name, { ...input, amount, network }), { status: 'confirmed' })
  }
  const inCode = { HTTP: () => user.pay(request), SDK: () => execute(device, request) }
  if (request.kind === 'transfer') {
    return {
      ...inCode,
      CLI: () => cli(`send ${newAmount()} USDC Alice --network ${network}`),
      MCP: () => propose('propose_transfer', { asset: 'USDC', recipient: 'Alice' }),
    }
  }
  return {
    ...inCode,
    CLI: () => cli(`swap ${newAmount()} USDC ${request.buy} --network ${network}`),
    MCP: () => propose('propose_swap', { sell: 'USDC', buy: request.buy }),
  }
}

async function barePayment({ sandbox }: Rig, { profile }: User): Promise<Feature> {
  const pay = await bundled(packagePath('scripts/bench/bare-payment.ts'), join(sandbox.storageDir, 'bare-payment'))
  const args = [sandbox.api, profile.token, profile.wallets.evm.privateKey, JSON.stringify(transferOn(EVM))]
  return { CLI: async () => assert.equal(await pay(...args), 'confirmed') }
}

function reads({ user: { http }, device, mcp }: Callers): Features {
  const reading = (
    route: 'getBalances' | 'getLimits' | 'listContacts' | 'listActivity',
    line: string,
    tool: string,
  ): Feature => ({
    HTTP: () => http[route](),
    SDK: () => device.api[route](),
    CLI: () => cli(line),
    MCP: () => callTool(mcp, tool),
  })
  const text = 'what did I spend this week?'
  return {
    Balances: reading('getBalances', 'balances', 'get_balances'),
    Limits: reading('getLimits', 'limits', 'get_limits'),
    Contacts: reading('listContacts', 'contacts', 'get_contacts'),
    Activity: reading('listActivity', 'activity', 'get_activity'),
    'A question': {
      HTTP: () => http.sendMessage({ body: { text } }),
      SDK: () => device.chat({ text }),
      CLI: () => cli('chat', text),
      MCP: () => callTool(mcp, 'get_totals', { measure: 'spent', period: 'this week' }),
    },
    'Verify the audit trail': { CLI: () => cli('audit verify') },
  }
}

function purchase({ user, device, mcp }: Callers, origin: string): Feature {
  const buy = payingFetch(device, { maxAmount: '0.01' })
  const payTo = user.profile.contacts.Alice.addresses[EVM]
  let ofSavedAccount: Promise<string> | undefined
  return {
    SDK: async () => assert.equal((await buy(`${origin}/${payTo}`)).status, 200),
    MCP: async () => {
      ofSavedAccount ??= cli('contacts --json').then((json) => JSON.parse(json).items[0].addresses[EVM])
      const result = await callTool(mcp, 'paid_fetch', { url: `${origin}/${await ofSavedAccount}` })
      assert.partialDeepStrictEqual(result, { status: 'fetched' })
    },
  }
}

async function withPasskey({ control, newUser }: Rig): Promise<Feature> {
  const user = await newUser()
  const device = await user.device()
  const passkeys = new Passkeys(device, new SoftPasskey())
  await user.approve(await user.nextCode(), [await passkeys.enrol('Phone')])
  // A second factor is in force after the cooling-off.
  await control.advance(DAY_MS / SECOND_MS)
  await user.http.patchPolicy({ params: { realm: 'testnet' }, body: { noCodePerDayUsd: '0' } })
  return {
    async SDK() {
      const proposed = expectStatus(await device.api.proposeIntent({ body: transferOn(EVM) }), 'awaiting_approval')
      expectStatus(await device.complete(await device.review(proposed), { passkeys }), 'confirmed')
    },
  }
}

function payroll({ device }: Callers, network: DefaultNetwork, size: number): Feature {
  const amounts = Array.from({ length: size }, (_, index) => (0.01 + index / 10_000).toFixed(4))
  return {
    async SDK() {
      const rows = amounts.map((amount) => ({ to: 'Alice', amount, asset: 'USDC', network }))
      assert.equal((await payRun(device, { name: randomUUID(), rows })).status, 'paid')
    },
    async CLI() {
      await writeFile('payroll.csv', ['name,amount', ...amounts.map((amount) => `Alice,${amount}`)].join('\n'))
      await cli(`pay payroll.csv --run ${randomUUID()} --network ${network}`)
    },
  }
}
