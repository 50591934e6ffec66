import { randomBytes } from 'node:crypto'
import { Webhook } from 'standardwebhooks'
import { afterAll, expect, test } from 'vitest'
import { withBuiltInSources } from '../../chains/prices/sources.ts'
import { readConfig } from '../../src/config.ts'
import { diagnose } from '../../src/doctor/diagnose.ts'
import { serve } from '../../src/sandbox/loopback.ts'
import type { PriceFaults } from '../../src/sandbox/prices.ts'
import { DEFAULT_NETWORKS } from '../../src/sandbox/sandbox.ts'
import { applyOverrides, type Overrides, toEnv } from '../../src/sandbox/settings.ts'
import { useSandbox } from '../support/index.ts'

const sandbox = await useSandbox({ networks: DEFAULT_NETWORKS })
const WEBHOOK_SECRET = `whsec_${randomBytes(32).toString('base64')}`
const ANTHROPIC_API_KEY = 'sk-ant-right'

/** Stands in for Anthropic's model look-up and for an operator's webhook endpoints. */
const outside = await serve(async (request) => {
  const { pathname } = new URL(request.url)
  if (pathname === '/careless') return new Response()
  if (pathname === '/moved') return Response.redirect(new URL('/careless', request.url), 307)
  if (pathname === '/careful') {
    try {
      new Webhook(WEBHOOK_SECRET).verify(await request.text(), Object.fromEntries(request.headers))
      return new Response()
    } catch {
      return new Response(null, { status: 401 })
    }
  }
  if (request.headers.get('authorization') !== `Bearer ${ANTHROPIC_API_KEY}`) return Response.json({}, { status: 401 })
  return Response.json({ type: 'model' }, { status: pathname === '/v1/models/claude-haiku-5-5' ? 200 : 404 })
})
afterAll(() => outside.stop())

function examine(overrides: Overrides = {}) {
  const whole = {
    settings: { ...sandbox.settings, webhookUrl: `${outside.url}/careful` },
    secrets: { ...sandbox.env, WEBHOOK_SECRET, ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL: outside.url },
  }
  return diagnose(readConfig(toEnv(applyOverrides(whole, overrides))))
}

async function problems(overrides?: Overrides): Promise<string[]> {
  const findings = await examine(overrides)
  return findings.flatMap(({ subject, problems }) => problems.map((text) => `${subject.replace(/ \(.*/, '')}: ${text}`))
}

test('a sound configuration has nothing to fix', async () => {
  const findings = await examine()
  expect(findings.map(({ subject }) => subject.split(' ')[0])).toEqual([
    'Base',
    'Solana',
    'Sui',
    'Chainlink',
    'DefiLlama',
    'Prices',
    'Model',
    'Webhook',
  ])
  expect(findings.flatMap((finding) => finding.problems)).toEqual([])
})

test.each(DEFAULT_NETWORKS)('a %s node that is down is the only thing named', async (network) => {
  await sandbox.controls.setFaults({ down: [network] })
  const failing = (await examine()).filter((finding) => finding.problems.length > 0)
  expect(failing.map(({ subject }) => subject.toLowerCase())).toEqual([
    expect.stringContaining(network.replace('-', ' ')),
  ])
})

test('a spare node on the wrong chain is found, and its key is not shown', async () => {
  const nodes = [sandbox.rpc['base-sepolia'], `${sandbox.prices.url}/?key={NODE_KEY}`]
  const findings = await examine({
    settings: { networks: { 'base-sepolia': { nodes } } },
    secrets: { NODE_KEY: 'hunter2' },
  })
  expect(findings.filter((finding) => finding.problems.length > 0)).toEqual([
    { subject: expect.stringContaining('Base Sepolia node 2'), problems: [expect.stringContaining('42161')] },
  ])
  expect(JSON.stringify(findings)).not.toContain('hunter2')
})

test.each<[PriceFaults, RegExp]>([
  [{ chainlink: { down: true } }, /^Chainlink through node 1: It did not answer/],
  [{ chainlink: { chainId: 1 } }, /^Chainlink.*not on Arbitrum One/],
  [{ chainlink: { lagSeconds: 900 } }, /^Chainlink.*behind the chain/],
  [{ chainlink: { ageSeconds: 7200 } }, /^Chainlink.*(ETH|USDC) cannot be used: the price is 72\d\d seconds old/],
  [{ sequencer: { down: true } }, /^Chainlink.*sequencer is down/],
  [{ defiLlama: { down: true } }, /^DefiLlama: DefiLlama answered HTTP 503|^Prices: PYUSD has no fresh price/],
])('%j is found', async (faults, expected) => {
  sandbox.prices.faults = faults
  const found = await problems()
  expect(found).not.toEqual([])
  expect(found.filter((problem) => !expected.test(problem))).toEqual([])
})

test('with both price sources down, it says what that stops', async () => {
  await sandbox.controls.setFaults({ down: ['prices'] })
  expect(await problems()).toContain('Prices: ETH has no fresh price, so nothing that needs it will be released.')
})

test.each<[Overrides, string]>([
  [
    { settings: { prices: { sources: { ETH: { chainlinkFeed: withBuiltInSources({}).SOL?.chainlinkFeed } } } } },
    'the feed is not named "ETH / USD"',
  ],
  [{ settings: { prices: { sources: { ETH: { defiLlamaId: 'coingecko:solana' } } } } }, 'The sources of ETH differ'],
  [{ secrets: { ANTHROPIC_API_KEY: 'sk-ant-wrong' } }, 'The API refuses ANTHROPIC_API_KEY'],
  [{ settings: { model: { name: 'claude-hiaku' } } }, 'The API has no such model'],
  [{ secrets: { WEBHOOK_SECRET: randomBytes(32).toString('base64') } }, 'HTTP 401, not 2xx'],
  [{ settings: { webhookUrl: `${outside.url}/moved` } }, 'HTTP 307, not 2xx'],
  [{ settings: { webhookUrl: `${outside.url}/careless` } }, 'It accepts an event with a wrong signature'],
])('a wrong setting: $1', async (overrides, expected) => {
  expect(await problems(overrides)).toEqual([expect.stringContaining(expected)])
})
