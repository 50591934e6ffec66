import { once } from 'node:events'
import { renameSync } from 'node:fs'
import { expect, test } from 'vitest'
import { raiseBaseFee } from './base-fee.ts'
import { cliIn, MAIN, scratchFolder, start, startCliSandbox } from './harness.ts'
import { relay } from './relay.ts'

const { cli, control, envOf, folder, urls } = await startCliSandbox()
const contacts = (await cli('contacts --json')).json.items
const alice = contacts.find(({ name }: { name: string }) => name === 'Alice').addresses
const paid = () => control.balance('base-sepolia', 'USDC', alice['base-sepolia'])

/** A bot's machine of its own, where a command can be stopped as it makes a call. */
async function machine() {
  const home = scratchFolder()
  let intercept: (path: string) => boolean = () => false
  const env = { ...envOf('bot.env'), PROVISO_URL: await relay(urls.api, { drops: (path) => intercept(path) }) }
  const bot = (words: string) => cliIn(home)(words, { env })
  await bot(`contacts pin alice base-sepolia=${alice['base-sepolia']}`)
  async function stopAtSubmit(words: string, signal: NodeJS.Signals = 'SIGKILL') {
    const { child, lines } = start(home, [process.execPath, MAIN, ...words.split(' ')], { env })
    intercept = (path) => path.includes('/submit') && (child.killed || child.kill(signal))
    const [exitCode] = await once(child, 'close')
    intercept = () => false
    return { exitCode, lines }
  }
  return { bot, stopAtSubmit }
}

test('resume finishes a payment that timed out after Ctrl-C, and another machine is told of it', async () => {
  const [{ bot, stopAtSubmit }, other] = await Promise.all([machine(), machine()])
  const { exitCode, lines } = await stopAtSubmit('send 2 USDC Alice -n base-sepolia --json', 'SIGINT')
  expect([exitCode, JSON.parse(lines[0] ?? '').error.mayStillBePaid]).toEqual([130, true])
  await control.advance(180)
  expect(await other.bot('intents resume')).toMatchObject({
    exitCode: 4,
    stdout: expect.stringMatching(/need your review[\s\S]*proviso intents retry in_/),
  })
  expect(await bot('intents resume --json')).toMatchObject({ exitCode: 0, json: { items: [{ status: 'confirmed' }] } })
  expect(await paid()).toBe(2_000_000n)
  expect((await bot('intents resume')).stdout).toMatch(/Nothing was left/)
})

test('with a node down it says that it waits, and then that nothing was paid', async () => {
  await control.setFaults({ down: ['sui-testnet'] })
  const { exitCode, json, stderr } = await cli('send 1 SUI Alice -n sui-testnet --json')
  await control.setFaults({})
  expect(stderr).toMatch(/Waiting for the host or its nodes/)
  expect([exitCode, json.error]).toMatchObject([5, { code: 'chain_unavailable', mayStillBePaid: false }])
})

test('bounds reach the host, in a dry run too', async () => {
  const commands = ['send 1 SOL Alice --max-fee 0.000000001', 'swap 10 USDC SOL --min-received 1 --dry-run']
  for (const { exitCode, json } of await Promise.all(commands.map((words) => cli(`${words} --json`)))) {
    expect([exitCode, json.error.code]).toEqual([3, 'outside_bounds'])
  }
})

test('a retry at a higher fee is shown, and paid only once it is accepted', async () => {
  const { bot, stopAtSubmit } = await machine()
  const before = await paid()
  await stopAtSubmit('send 3 USDC Alice -n base-sepolia')
  await control.advance(180)
  await raiseBaseFee(urls.rpc['base-sepolia'], 20)
  const [{ id }] = (await bot('intents --json')).json.items
  const asked = await bot(`intents retry ${id} --json`)
  expect(asked).toMatchObject({ exitCode: 4, json: { replaces: id }, stderr: expect.stringContaining('A retry of') })
  expect(await paid()).toBe(before)
  expect(await bot(`intents retry ${asked.json.id} --json`)).toMatchObject({
    exitCode: 0,
    json: { status: 'confirmed' },
  })
  expect(await paid()).toBe(before + 3_000_000n)
})

test('the owner writes a hold off, after which it cannot be retried and is not called failed', async () => {
  const { bot, stopAtSubmit } = await machine()
  await stopAtSubmit('send 4 USDC Alice -n base-sepolia')
  await control.advance(180)
  const [{ id }] = (await bot('intents --json')).json.items
  expect((await cli(`intents show ${id}`)).stdout).toMatch(/intents retry[\s\S]*intents cancel[\s\S]*intents write-off/)
  expect((await bot(`intents write-off ${id}`)).exitCode).toBe(2)
  expect((await cli(`intents write-off ${id} --json`)).json.status).toBe('applied')
  expect(await bot(`intents retry ${id} --json`)).toMatchObject({
    exitCode: 4,
    json: { error: { mayStillBePaid: true } },
  })
})

test.runIf(process.platform === 'linux')('on a terminal, saying no to a proposal releases nothing', async () => {
  expect((await cli('limits set --allowance 100')).exitCode).toBe(0)
  const chat = `stty cols 120 rows 40; '${process.execPath}' '${MAIN}' chat 'send Bob 0.1 SOL'`
  const { child, line } = start(folder, ['script', '--quiet', '--command', chat, '/dev/null'])
  await line(/Go ahead\?/)
  child.stdin?.write('n')
  await once(child, 'exit')
  expect((await cli('intents --json')).json.items[0]).toMatchObject({ status: 'cancelled', transactions: [] })
})

test("a host's new URL has no pins until its store is moved, and then a key still pays once", async () => {
  const elsewhere = cliIn(scratchFolder())
  const newUrl = await relay(urls.api, {})
  const at = (PROVISO_URL: string, words: string) => elsewhere(words, { env: { ...envOf('bot.env'), PROVISO_URL } })
  const bob = contacts.find(({ name }: { name: string }) => name === 'Bob').addresses['base-sepolia']
  const send = 'send 1 USDC Bob -n base-sepolia --json --idempotency-key moved'
  expect((await at(urls.api, `${send}-0`)).json.error.detail).toMatch(/^(?!.*proviso store).*not pinned/)
  await at(urls.api, `contacts pin Bob base-sepolia=${bob}`)
  const { id } = (await at(urls.api, send)).json
  expect((await at(newUrl, `${send}-2`)).json.error.detail).toMatch(/not pinned.*proviso store --help/)

  const [from, to] = await Promise.all([at(newUrl, `store ${urls.api}/`), at(newUrl, 'store')])
  renameSync(from.stdout.trim(), to.stdout.trim())
  expect((await at(newUrl, send)).json).toMatchObject({ id, status: 'confirmed' })
  expect((await at(newUrl, `${send}-3`)).json.status).toBe('confirmed')
  expect(await control.balance('base-sepolia', 'USDC', bob)).toBe(2_000_000n)
})
