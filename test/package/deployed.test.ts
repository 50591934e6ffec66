// Runs what Wrangler would upload. The sandbox's Worker is one file, so only this shows that the chunks load.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { convertV4MiniflareOptions, Miniflare } from 'miniflare'
import { parse, stringify } from 'smol-toml'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { projectFiles } from '../../src/cli/project/files.ts'
import { planSponsor } from '../../src/cli/project/sponsor.ts'
import { codeAt } from '../../src/sandbox/codes.ts'
import { inRealTime } from '../../src/sandbox/prices.ts'
import { approval } from '../account/helpers.ts'
import { ROOT, run, scratchFolder } from '../cli/harness.ts'
import { NETWORKS } from '../client/device.ts'
import { drive } from '../lifecycle/harness.ts'
import { sharedBundle } from '../support/bundle.ts'
import { TestUser, transfer, useSandbox } from '../support/index.ts'
import { QUIET_WRANGLER, succeed } from './commands.ts'

const DRY_RUN = [process.execPath, join(ROOT, 'node_modules/wrangler/bin/wrangler.js'), 'deploy', '--dry-run']
const INSTALLED = 'node_modules/proviso'
const BEFORE_CHUNKS = { find_additional_modules: undefined, base_dir: undefined, rules: undefined }
const OWN_ENTRY = `
  import { SPANISH } from 'proviso/words'
  import proviso, { addLanguage } from 'proviso/worker'
  export { AccountObject } from 'proviso/worker'
  addLanguage({ ...SPANISH, tag: 'gl' })
  export default {
    fetch: (request, ...rest) => (request.url.endsWith('/own') ? new Response('own') : proviso.fetch(request, ...rest)),
  }`

const sandbox = await useSandbox({ networks: NETWORKS, sponsor: false })
const { script: _, ...runtime } = await sharedBundle()
beforeAll(() => succeed(ROOT, 'npm', 'run', 'build'))

/** Each module's text by its name, with the main module first. */
type Upload = Record<string, string>

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}

/** What `init` writes, with these changes to its `wrangler.toml`, and with nothing installed. */
async function newProject(changes: object = {}, folder = scratchFolder()): Promise<string> {
  const plan = { name: 'wallet', settings: sandbox.settings, sponsor: planSponsor(), account: null }
  for (const { path, text } of await projectFiles(plan)) {
    write(join(folder, path), path === 'wrangler.toml' ? stringify({ ...parse(text), ...changes }) : text)
  }
  return folder
}

function install(folder: string): string {
  for (const path of ['package.json', 'dist/worker', 'dist/words', 'dist/intents']) {
    cpSync(join(ROOT, path), join(folder, INSTALLED, path), { recursive: true })
  }
  return folder
}

async function uploadOf(project: string, main = 'worker.js'): Promise<Upload> {
  const outdir = scratchFolder()
  await succeed(project, ...DRY_RUN, '--outdir', outdir)
  const names = readdirSync(outdir, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.js'))
  return Object.fromEntries([main, ...names].map((name) => [name, readFileSync(join(outdir, name), 'utf8')]))
}

function chunksOf(upload: Upload): string[] {
  return Object.keys(upload).slice(1)
}

async function serve(upload: Upload): Promise<string> {
  const settings = { ...sandbox.settings, prices: inRealTime(sandbox.settings.prices) }
  const worker = new Miniflare(
    convertV4MiniflareOptions({
      ...runtime,
      modulesRoot: '/',
      modules: Object.entries(upload).map(([name, contents]) => ({ type: 'ESModule', path: `/${name}`, contents })),
      bindings: { ...sandbox.env, PROVISO: JSON.stringify(settings) },
      host: '127.0.0.1',
      cf: false,
      telemetry: { enabled: false },
      logRequests: false,
      handleStructuredLogs() {},
    }),
  )
  onTestFinished(async () => void (await Promise.allSettled([worker.dispose()])))
  return (await worker.ready).origin
}

async function enrol(url: string): Promise<TestUser> {
  const newcomer = await sandbox.controls.createNewcomer()
  const user = new TestUser(url, sandbox.controls, newcomer)
  await user.call('startSession', { body: { identityToken: newcomer.identityToken } })
  const { secret } = await user.call('enrolTotp')
  const allowance = await user.call('patchPolicy', { params: { realm: 'testnet' }, body: { noCodePerDayUsd: '500' } })
  const contact = await user.call('addContact', { body: { name: 'Alice', addresses: ALICE } })
  await user.call('confirmTotp', approval(codeAt(secret, Date.now()), allowance, contact))
  return user
}

const { contacts } = await sandbox.controls.createUser()
const ALICE = contacts.Alice.addresses

/** Two accounts pay at once, so that both are waiting for a chunk when it first loads. */
async function expectPayments(url: string): Promise<void> {
  const users = await Promise.all([enrol(url), enrol(url)])
  for (const network of NETWORKS) {
    const received = () => sandbox.controls.balance(network, 'USDC', ALICE[network] as string)
    const before = await received()
    const request = transfer(network, '1', 'USDC')
    const paid = await Promise.all(users.map(async (user) => drive(user, await user.propose(request))))
    expect([network, ...paid.map(({ status }) => status)]).toEqual([network, 'confirmed', 'confirmed'])
    expect((await received()) - before).toBe(2_000_000n)
  }
}

test("init's project uploads the chunks beside a small entry, and pays on each family", async () => {
  const upload = await uploadOf(install(await newProject()))
  expect(upload['worker.js']?.length).toBeLessThan(Object.values(upload).join('').length / 4)
  await expectPayments(await serve(upload))
})

test('the checkout builds itself and pays, and every chunk loads inside a request', async () => {
  write(join(ROOT, 'dist/worker/STALE.chunk.js'), 'throw new Error("left by an earlier build")')
  const upload = await uploadOf(ROOT)
  await expectPayments(await serve(upload))

  // A chunk's top level runs as global scope, where randomness, timers and I/O throw.
  const loader = `
    export { AccountObject } from './worker.js'
    export default {
      async fetch() {
        const loaded = await Promise.allSettled(${JSON.stringify(chunksOf(upload))}.map((name) => import('./' + name)))
        return Response.json(loaded.map(({ status, reason }) => reason?.stack ?? status))
      },
    }`
  const response = await fetch(await serve({ 'loader.js': loader, ...upload }))
  expect(new Set((await response.json()) as string[])).toEqual(new Set(['fulfilled']))
  // A project's entry has another name and other exports, so no chunk can import it.
  expect(chunksOf(upload).filter((name) => upload[name]?.includes('./worker.js'))).toEqual([])
})

test("an entry's own code runs, and the language that it adds reaches the agent's chunk", async () => {
  const project = install(await newProject({ main: 'src/index.ts' }))
  write(join(project, 'src/index.ts'), OWN_ENTRY)
  const url = await serve(await uploadOf(project, 'index.js'))
  expect(await (await fetch(`${url}/own`)).text()).toBe('own')

  const user = await enrol(url)
  const replyIn = async (locale: string) =>
    (await user.call('sendMessage', { body: { text: 'help', locale } })).reply.text
  expect(await replyIn('gl')).toBe(await replyIn('es'))
  expect(await replyIn('gl')).not.toBe(await replyIn('en'))
})

test('a wrangler.toml that names no chunks gets one file, which pays', async () => {
  const upload = await uploadOf(install(await newProject(BEFORE_CHUNKS)))
  expect(chunksOf(upload)).toEqual([])
  await expectPayments(await serve(upload))
})

test('a linked package, as pnpm makes, is merged whole into the entry, which pays without the chunks', async () => {
  const project = await newProject()
  mkdirSync(join(project, 'node_modules'))
  symlinkSync(join(install(scratchFolder()), INSTALLED), join(project, INSTALLED), 'junction')
  const { 'worker.js': entry = '' } = await uploadOf(project)
  await expectPayments(await serve({ 'worker.js': entry }))
})

test('a hoisted package stops the deployment, until base_dir leads to it', async () => {
  const member = join(install(scratchFolder()), 'wallet')
  const { exitCode, stderr } = await run(await newProject({}, member), DRY_RUN, { env: QUIET_WRANGLER })
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(join(INSTALLED, 'dist/worker'))])

  const upload = await uploadOf(await newProject({ base_dir: `../${INSTALLED}/dist/worker` }, member))
  expect(upload['worker.js']).toContain('.chunk.js')
  await enrol(await serve(upload))
})

test('a base_dir above the chunks gives a Worker that does not start, and not one that fails later', async () => {
  const upload = await uploadOf(install(await newProject({ base_dir: INSTALLED })))
  await expect(serve(upload)).rejects.toThrow(/chunk\.js|failed to start/)
})
