import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { addressesOf, newWalletKeys } from '../../src/cli/wallets.ts'
import type { Intent } from '../../src/client/index.ts'
import { callJson } from '../../src/sandbox/json-call.ts'
import { transfer } from '../support/index.ts'
import { cliIn, scratchFolder, startCliSandbox, stop } from './harness.ts'

const { cli, control, envOf, folder, urls, lines, child } = await startCliSandbox()
const contacts = (await cli('contacts --json')).json.items
const alice = contacts.find(({ name }: { name: string }) => name === 'Alice').addresses

test('the sandbox prints one line, keeps real time, and keeps the bot from the owner', async () => {
  expect(Object.keys(urls)).toEqual(['api', 'control', 'rpc', 'supportToken'])
  expect(lines).toHaveLength(1)
  expect(await control.now()).toBeLessThanOrEqual(Date.now())
  expect(Object.keys(envOf('bot.env')).join()).not.toMatch(/TOKEN|ISSUER|TOTP|CONTROL/)
  for (const file of ['bot.env', 'owner.env']) {
    expect(statSync(join(folder, '.proviso/sandbox', file)).mode & 0o777).toBe(0o600)
  }
})

test('send pays once under one idempotency key, with plain output in a pipe', async () => {
  const command = ['send', '25', 'usdc', 'to', 'alice', '-n', 'Base Sepolia', '--idempotency-key', 'rent']
  const first = await cli(command)
  expect(first.stdout).toMatch(/^confirmed Send 25 USDC/)
  expect(first.stderr).toContain(alice['base-sepolia'])
  expect(first.stdout + first.stderr).not.toContain('\u001b')
  expect(await cli([...command, '--json'])).toMatchObject({ exitCode: 0, json: { status: 'confirmed' } })
  expect(await control.balance('base-sepolia', 'USDC', alice['base-sepolia'])).toBe(25_000_000n)
})

test('a dry run that another option or npm would swallow pays nothing', async () => {
  const send = 'send 2.1 USDC Alice -n base-sepolia --bot --json'
  const before = await control.balance('base-sepolia', 'USDC', alice['base-sepolia'])
  const replies = await Promise.all([
    cli(`${send} --idempotency-key --dry-run`),
    cli(send, { env: { npm_config_dry_run: 'true' } }),
    cli(send, { env: { npm_config_max_fee: '0.1' } }),
  ])
  expect(replies.map(({ exitCode, json }) => [exitCode, json.error.detail])).toEqual([
    [2, expect.stringMatching(/^--idempotency-key needs a value/)],
    [2, expect.stringMatching(/^npm took --dry-run/)],
    [2, expect.stringMatching(/^npm took --max-fee/)],
  ])
  expect(await control.balance('base-sepolia', 'USDC', alice['base-sepolia'])).toBe(before)
})

test('a network is taken only when it is the only one that fits', async () => {
  const [swap, send] = await Promise.all([cli('swap 20 USDC for SOL --bot --json'), cli('send 1 USDC Alice')])
  expect(swap.json).toMatchObject({ status: 'confirmed', terms: { network: 'solana-devnet', amount: '20000000' } })
  expect([send.exitCode, send.stderr]).toEqual([2, expect.stringMatching(/Which network\?.*sui-testnet/)])
})

test('chat takes an answer by its number', async () => {
  const { exitCode, stdout } = await cli('chat', { input: 'send Alice 3 USDC\r\n1\r\n' })
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/1\. Sui[\s\S]*confirmed Send 3 USDC/)])
  expect(await control.balance('sui-testnet', 'USDC', alice['sui-testnet'])).toBe(3_000_000n)
})

test('a refusal, a bound and a node that is down each have their exit code', async () => {
  await control.setFaults({ down: ['sui-testnet'] })
  const replies = await Promise.all([
    cli('send 5000 USDC Alice -n base-sepolia --json'),
    cli('swap 10 USDC SOL --min-received 1 --bot --json'),
    cli('send 1 SUI Alice -n sui-testnet --dry-run --json'),
  ])
  await control.setFaults({})
  expect(replies.map(({ exitCode, json }) => [exitCode, json.error.code])).toEqual([
    [3, 'over_transaction_limit'],
    [3, 'outside_bounds'],
    [5, 'chain_unavailable'],
  ])
})

test("a new key's secret goes to a file; past its allowance it waits for the owner; revoked, it stops", async () => {
  const created = await cli('keys create small --allowance $1 --assets sol --json')
  expect(created.json).toMatchObject({ status: 'applied', result: { policy: { assets: ['SOL'] } } })
  const env = envOf(`${created.json.result.id}.env`)
  expect(created.stdout + created.stderr).not.toContain(env.PROVISO_API_KEY)

  const elsewhere = cliIn(scratchFolder())
  const bot = (words: string) => elsewhere(`${words} --json`, { env })
  expect((await bot('send 0.1 SOL Alice')).json.error.code).toBe('contact_not_pinned')
  await bot(`contacts pin alice solana-devnet=${alice['solana-devnet']}`)
  const waiting = await bot('send 0.1 SOL Alice')
  expect(waiting).toMatchObject({ exitCode: 4, json: { status: 'awaiting_approval' } })
  expect((await bot(`approve ${waiting.json.id}`)).json.error.detail).toMatch(/Only the owner/)

  expect((await cli(`approve ${waiting.json.id}`)).exitCode).toBe(0)
  expect((await bot('intents resume')).json.items).toMatchObject([{ status: 'confirmed' }])
  expect(await control.balance('solana-devnet', 'SOL', alice['solana-devnet'])).toBe(100_000_000n)

  expect((await cli('keys create Small --json')).json.error.code).toBe('name_taken')
  expect((await cli('keys edit small --swap-per-day 70 --assets all --no-any-address --json')).json.status).toBe(
    'applied',
  )
  expect((await elsewhere('limits', { env })).stdout).toMatch(/testnet +swaps +\$70\.00/)
  const mixed = await cli('keys edit small --swap-per-day unset --per-transaction 3')
  expect(mixed.stderr).toContain('In force at once: perTransactionUsd=3.00')
  expect((await bot('limits')).json.testnet.swap).toBeNull()

  await cli('keys revoke SMALL')
  expect((await bot('limits')).json.error.code).toBe('unauthenticated')
})

test('an owner elsewhere gives the code on standard input, and a bot may freeze but not unfreeze', async () => {
  expect((await cli('freeze --bot --json')).json.status).toBe('applied')
  expect((await cli('unfreeze --bot')).exitCode).toBe(2)

  const { PROVISO_TOKEN = '', PROVISO_SANDBOX_TOTP_SECRET = '' } = envOf('owner.env')
  const env = { PROVISO_URL: urls.api, PROVISO_TOKEN }
  const owner = cliIn(scratchFolder())
  const asked = await owner('unfreeze --json', { env })
  expect(asked).toMatchObject({ exitCode: 4, json: { status: 'awaiting_approval' } })
  await control.advance(30)
  const input = `${(await control.currentCode(PROVISO_SANDBOX_TOTP_SECRET)).code}\r\n`
  const approved = await owner(`approve ${asked.json.id} --code-stdin --json`, { env, input })
  expect(approved.json.items).toMatchObject([{ status: 'applied' }])
  await control.advance(30)
})

test('a contact is added, pinned, paid by doctor --send, and removed', async () => {
  const { evm = '', solana = '' } = await addressesOf(newWalletKeys())
  await cli(['contacts', 'add', 'Carol Ann', `Base-Sepolia=${evm}`, `solana-devnet= ${solana}`])
  const { exitCode, json } = await cli(['doctor', '--send', '--to', 'carol ann', '--json'])
  expect(exitCode).toBe(1)
  expect(json.items.filter(({ problems }: { problems: string[] }) => problems.length > 0)).toEqual([
    { subject: 'A payment on Sui Testnet', problems: [expect.stringMatching(/nobody to pay/)] },
  ])
  expect(await control.balance('base-sepolia', 'ETH', evm)).toBe(10n ** 12n)
  expect(await control.balance('solana-devnet', 'SOL', solana)).toBe(10n ** 6n)
  expect((await cli(['contacts', 'remove', 'Carol Ann', '--json'])).json.status).toBe('applied')
})

test('doctor --send names the network that is down, and pays on the others', async () => {
  await control.setFaults({ down: ['solana-devnet'] })
  const { exitCode, stdout } = await cli('doctor --send --to Bob --bot')
  await control.setFaults({})
  expect(exitCode).toBe(1)
  expect(stdout.match(/^.{3} A payment on \w+/gm)).toEqual([
    'ok  A payment on Base',
    'fix A payment on Solana',
    'ok  A payment on Sui',
  ])
})

test('cancelling a released intent signs its void', async () => {
  const body = transfer('base-sepolia', '1', 'USDC')
  const token = envOf('bot.env').PROVISO_API_KEY
  const { id } = await callJson<Intent>(`${urls.api}/v1/intents`, {
    method: 'POST',
    token,
    body: { ...body, to: 'Bob' },
  })
  const cancelling = cli(`intents cancel ${id} --bot --json`)
  const read = () => callJson<Intent>(`${urls.api}/v1/intents/${id}`, { method: 'GET', token })
  await expect
    .poll(async () => (await read()).transactions)
    .toMatchObject([{ purpose: 'void', hash: expect.any(String) }])
  await control.advance(3600)
  expect(await cancelling).toMatchObject({ exitCode: 0, json: { status: 'cancelled' } })
})

test('a lower limit applies at once, and shows', async () => {
  expect((await cli('limits set --per-day 2000 --json')).json.status).toBe('applied')
  const [limits, balances, intents] = await Promise.all([
    cli('limits'),
    cli('balances'),
    cli('intents --status Refused'),
  ])
  expect(limits.stdout).toMatch(/testnet +24 hours +\$2000\.00/)
  expect(balances.stdout).toMatch(/base-sepolia +USDC +99975 +\$99975\.00/)
  expect(intents.stdout).toMatch(/refused +Send 5000 USDC/)
})

test('the exported trail verifies against the head, and an edited one does not', async () => {
  const { head } = (await cli('audit verify --json')).json
  const { stdout } = await cli('audit export')
  writeFileSync(join(folder, 'good.jsonl'), stdout)
  writeFileSync(join(folder, 'bad.jsonl'), stdout.replace('"actor":"person"', '"actor":"host"'))
  const checks = await Promise.all(['good', 'bad'].map((name) => cli(`audit verify ${name}.jsonl --head ${head}`)))
  expect(checks.map(({ exitCode }) => exitCode)).toEqual([0, 1])
})

test('prices and networks are listed', async () => {
  const [prices, networks] = await Promise.all([cli('prices'), cli('networks')])
  expect(prices.stdout).toMatch(/ETH +\$2000\n/)
  expect(networks.stdout).toMatch(/base-sepolia +testnet +ETH .*USDC/)
})

test("a second sandbox in the folder leaves the first one's account alone", async () => {
  const second = await startCliSandbox(folder)
  await stop(second.child)
  expect(envOf('bot.env').PROVISO_URL).toBe(urls.api)
  expect((await cli('limits')).exitCode).toBe(0)
})

test('stopping the sandbox stops its chains and takes its profile away', async () => {
  expect(readFileSync(join(folder, '.proviso/sandbox/.gitignore'), 'utf8')).toBe('*\n')
  await stop(child)
  expect(existsSync(join(folder, '.proviso/sandbox'))).toBe(false)
  const isUp = (url: string) => fetch(url).then(Boolean, () => false)
  await expect.poll(() => Promise.all([urls.api, urls.rpc['base-sepolia']].map(isUp))).toEqual([false, false])
})
