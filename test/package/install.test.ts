import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { readWorkerEnv } from '../../src/cli/worker-config.ts'
import { readConfig } from '../../src/config.ts'
import { generateIssuerKeys } from '../../src/sandbox/issuer.ts'
import { ROOT, run, scratchFolder, start, startCliSandbox, stop } from '../cli/harness.ts'
import { QUIET_WRANGLER, succeed } from './commands.ts'

const NPM_INSTALL = ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline']

async function install(folder: string, spec: string) {
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }')
  await succeed(folder, ...NPM_INSTALL, spec)
}

async function packed(...command: string[]) {
  const folder = scratchFolder()
  await succeed(ROOT, ...command, folder)
  return join(folder, readdirSync(folder)[0] as string)
}

/** The types must be real ones, and the code must load. */
async function expectSdk(folder: string, name: string) {
  const source = `
    import { memoryStore, Proviso } from '${name}'
    import { viemSigner } from '${name}/evm'
    import { kitSigner } from '${name}/solana'
    import { suiKeypairSigner } from '${name}/sui'
    const proviso = new Proviso({ baseUrl: 'http://127.0.0.1', token: 'pv_test', store: memoryStore() })
    export const typed = async (): Promise<string> => (await proviso.api.getLimits()).testnet.day.limitUsd
    // @ts-expect-error: there is no such budget
    export const mistyped = async () => (await proviso.api.getLimits()).testnet.week
    console.log([viemSigner, kitSigner, suiKeypairSigner].map((signer) => typeof signer).join())`
  writeFileSync(join(folder, 'app.ts'), source)
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2024'.split(' ')
  await succeed(folder, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags, 'app.ts')
  expect((await succeed(folder, process.execPath, 'app.ts')).stdout).toBe('function,function,function\n')
}

describe.each([
  ['npm pack', () => packed('npm', 'pack', '--pack-destination')],
  ['a git URL', async () => `git+${pathToFileURL(ROOT).href}`],
])('installed from %s', (_, specOf) => {
  const folder = scratchFolder()
  const bin = join(folder, 'node_modules/proviso/src/cli/bin.js')
  beforeAll(async () => install(folder, await specOf()))

  test('the demo runs, with no GPL package', async () => {
    const { stdout } = await succeed(folder, 'npx', '--no', 'proviso', 'demo')
    expect(stdout.match(/^ {2}(Confirmed|Refused)/gm)).toHaveLength(5)
    expect(readFileSync(join(folder, 'package-lock.json'), 'utf8')).not.toMatch(/"license": "\(?A?GPL/)
  })

  test('the SDK imports with its types', () => expectSdk(folder, 'proviso/client'))

  test("the manual's sandbox example runs", async () => {
    writeFileSync(join(folder, 'sandbox.ts'), readFileSync(join(ROOT, 'examples/sandbox/start.ts')))
    expect((await succeed(folder, process.execPath, 'sandbox.ts')).stdout).toContain('USDC')
  })

  test('a Node that is too old is told which to install', async () => {
    const old = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"22.9.0"})'
    const { exitCode, stderr } = await run(folder, [process.execPath, '--import', old, bin, 'demo'])
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/Install Node 24/)])
  })

  test('a project for Privy gets no issuer or wallets, and keeps the package.json that was there', async () => {
    const before = readFileSync(join(folder, 'package.json'), 'utf8')
    writeFileSync(join(folder, 'privy.pem'), `\uFEFF${generateIssuerKeys().verificationKey.replaceAll('\n', '\r\n')}`)
    await succeed(folder, 'npx', '--no', 'proviso', 'init', '--privy-app-id', 'app', '--privy-key-file', 'privy.pem')
    expect(readFileSync(join(folder, 'package.json'), 'utf8')).toBe(before)
    expect(readConfig(await readWorkerEnv(folder))).toMatchObject({
      issuer: { appId: 'app' },
      supportToken: expect.any(String),
    })
    expect(existsSync(join(folder, '.proviso/bot.env'))).toBe(false)
  })

  test("init's project installs, starts, trades and would deploy", async () => {
    const sandbox = await startCliSandbox(folder, bin)
    const project = join(scratchFolder(), 'My Bot')
    const made = await succeed(folder, 'npx', '--no', 'proviso', 'init', project, '--sandbox', '--json')
    expect(made.stdout + made.stderr).not.toMatch(/pv_|otpauth/)
    await succeed(project, ...NPM_INSTALL)

    await succeed(project, 'git', 'init')
    const tracked = (await succeed(project, 'git', 'ls-files', '--others', '--exclude-standard')).stdout
    for (const secret of [
      '.dev.vars',
      'sponsor/.dev.vars',
      '.proviso/bot.env',
      '.proviso/owner.env',
      made.json.recoveryFile,
    ]) {
      expect([statSync(join(project, secret)).mode & 0o777, tracked.includes(secret)]).toEqual([0o600, false])
    }

    const wrangler = [process.execPath, 'node_modules/wrangler/wrangler-dist/cli.js']
    const dev = [...wrangler, 'dev', '--port', '0', '--inspector-port', '0']
    const worker = start(project, dev, { env: QUIET_WRANGLER })
    const [url = ''] = /http:\/\/[\d.:]+/.exec(await worker.line(/Ready on/)) ?? []
    const bot = start(project, [process.execPath, 'bot.mts'], { env: { PROVISO_URL: url, ROUND_SECONDS: '3600' } })
    await Promise.all([bot.line(/^solana-devnet: confirmed/), bot.line(/^sui-testnet: confirmed/)])
    expect(await sandbox.control.balance('solana-devnet', 'USDC', made.json.wallets.solana)).toBe(99_950_000_000n)
    for (const { child } of [bot, worker]) await stop(child)

    const sponsor = start(project, [...dev, '--config', 'sponsor/wrangler.toml'], { env: QUIET_WRANGLER })
    const [sponsorUrl = ''] = /http:\/\/[\d.:]+/.exec(await sponsor.line(/Ready on/)) ?? []
    const config = readFileSync(join(project, 'wrangler.toml'), 'utf8')
    const turnedOn = config.replace(/# (\[vars.PROVISO.sponsor\])\n.*/, `$1\nurl = "${sponsorUrl}"`)
    writeFileSync(join(project, 'wrangler.toml'), turnedOn)
    // It also finds that Uniswap's contracts are not installed.
    const { items } = (await run(project, ['npx', '--no', 'proviso', 'doctor', '--json'])).json
    expect(made.json.sponsor).toHaveLength(3)
    for (const { address } of made.json.sponsor) {
      expect(items).toContainEqual({ subject: expect.stringContaining(address), problems: [] })
    }
    for (const { child } of [sponsor, sandbox]) await stop(child)

    await succeed(project, 'npm', 'run', 'deploy', '--', '--dry-run')
    await succeed(project, 'npm', 'run', 'deploy:sponsor', '--', '--dry-run')
  })
})

test('proviso-client is the SDK without the Worker or the sandbox', async () => {
  const folder = scratchFolder()
  await install(folder, await packed('npm', 'run', 'pack:client', '--'))
  await expectSdk(folder, 'proviso-client')
  const installed = readdirSync(join(folder, 'node_modules'))
  expect(installed.filter((name) => /wrangler|miniflare|litesvm|hono|anthropic|foundry|privy/.test(name))).toEqual([])
})
