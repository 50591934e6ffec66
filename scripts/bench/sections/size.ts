import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { mkdtempDisposable } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'
import { FAMILIES, type Family } from '../../../intents/network.ts'
import { packagePath } from '../../../src/cli/manifest.ts'
import { startSandbox } from '../../../src/sandbox/sandbox.ts'
import { inSequence, spreadOf, timed } from '../measure.ts'
import { figure, type Options, type Row, type Table, verdict, withSpread } from '../report.ts'

const MOST_START_UP_MS = 100
const MOST_WORKER_KIB = 800
const MOST_SDK_KIB = 65
const SANDBOX_STARTS = 5
const WRANGLER_OFFLINE = {
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_SEND_ERROR_REPORTS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
}

export async function size({ rounds }: Options): Promise<Table[]> {
  const rows = [...(await measureWorker(Math.ceil(rounds / 2))), ...(await Promise.all(FAMILIES.map(measureSdk)))]
  return [{ title: 'Start-up and size', rows: [...rows, await measureSandbox()] }]
}

async function measureSandbox(): Promise<Row> {
  const times = await inSequence(SANDBOX_STARTS, async () => {
    const starting = startSandbox()
    const { ms } = await timed(() => starting)
    await (await starting).stop()
    return ms
  })
  return { What: '`startSandbox()`, ms', Figure: withSpread(spreadOf(times)) }
}

/** Wrangler's own figures, for the entry and chunks that it would upload. A project uploads the same ones. */
async function measureWorker(rounds: number): Promise<Row[]> {
  const folder = await mkdtempDisposable(join(tmpdir(), 'proviso-bench-'))
  try {
    const [bundle, profile] = [join(folder.path, 'worker.bundle'), join(folder.path, 'start.cpuprofile')]
    const kib = await askWrangler(/gzip: ([\d.]+) KiB/, 'deploy', '--dry-run', '--outfile', bundle)
    const startUp = spreadOf(
      await inSequence(rounds, () =>
        askWrangler(/Active: ([\d.]+) ms/, 'check', 'startup', '--worker', bundle, '--outfile', profile),
      ),
    )
    return [
      rowOf('Worker start-up CPU, ms', withSpread(startUp), startUp.median, MOST_START_UP_MS),
      rowOf('Worker, KiB gzipped', figure(kib), kib, MOST_WORKER_KIB),
    ]
  } finally {
    await folder.remove()
  }
}

async function askWrangler(pattern: RegExp, ...args: string[]): Promise<number> {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [packagePath('node_modules/wrangler/bin/wrangler.js'), ...args],
    { cwd: packagePath('.'), env: { ...process.env, ...WRANGLER_OFFLINE } },
  )
  const found = pattern.exec(stdout)?.[1]
  assert(found, `Wrangler printed no figure:\n${stdout}`)
  return Number(found)
}

async function measureSdk(family: Family): Promise<Row> {
  const { outputFiles } = await build({
    stdin: {
      contents: `export * from './index.ts'; export * from './${family}.ts'`,
      resolveDir: packagePath('src/client'),
    },
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  })
  const kib = gzipSync(outputFiles.map(({ text }) => text).join('')).length / 1024
  return rowOf(`SDK with \`${family}\`, KiB gzipped`, figure(kib), kib, MOST_SDK_KIB)
}

function rowOf(what: string, shown: string, value: number, most: number): Row {
  return { What: what, Figure: shown, Target: verdict(`under ${most}`, value < most) }
}
