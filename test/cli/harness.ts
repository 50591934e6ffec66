import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { parseEnv } from 'node:util'
import { afterAll } from 'vitest'
import { ControlClient } from '../../src/sandbox/control-client.ts'

export const ROOT = join(import.meta.dirname, '../..')
export const MAIN = join(ROOT, 'src/cli/main.ts')

/** Without the developer's own credentials, model or colours. */
export const CLEAN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(PROVISO_|ANTHROPIC_|FORCE_COLOR|npm_(?!config_)|npm_config_loglevel)/.test(name),
  ),
) as Record<string, string>

interface RunOptions {
  readonly env?: Record<string, string>
  readonly input?: string
}

const folders: string[] = []
const children: ChildProcess[] = []

afterAll(async () => {
  await Promise.all(children.map((child) => stop(child)))
  for (const folder of folders) rmSync(folder, { recursive: true, force: true })
}, 120_000)

export function scratchFolder(): string {
  folders.push(mkdtempSync(join(tmpdir(), 'proviso-cli-')))
  return folders.at(-1) as string
}

function launch(cwd: string, [command, ...args]: readonly string[], { env }: RunOptions) {
  const child = spawn(command as string, args, { cwd, env: { ...CLEAN_ENV, ...env } })
  children.push(child)
  return child
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return
  child.kill(signal)
  await once(child, 'exit')
}

export async function run(cwd: string, command: readonly string[], options: RunOptions = {}) {
  const child = launch(cwd, command, options)
  child.stdin.end(options.input)
  const [stdout, stderr, [exitCode]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  return {
    stdout,
    stderr,
    exitCode: exitCode as number,
    get json() {
      return JSON.parse(stdout)
    },
  }
}

/** A process that runs on, with the lines that it has printed so far. */
export function start(cwd: string, command: readonly string[], options: RunOptions = {}) {
  const child = launch(cwd, command, options)
  const lines: string[] = []
  const reader = createInterface({ input: child.stdout }).on('line', (line) => lines.push(line))
  const ended = text(child.stderr).then((stderr) => new Error(`It ended:\n${lines.join('\n')}\n${stderr}`))

  async function line(pattern: RegExp): Promise<string> {
    for (;;) {
      const found = lines.find((printed) => pattern.test(printed))
      if (found) return found
      const event = await Promise.race([once(reader, 'line'), ended])
      if (event instanceof Error) throw event
    }
  }
  return { child, lines, line }
}

/** Words are split at spaces; give a list where one holds a space. */
export function cliIn(folder: string) {
  return (words: string | readonly string[], options?: RunOptions) =>
    run(folder, [process.execPath, MAIN, ...(typeof words === 'string' ? words.split(' ') : words)], options)
}

/** `proviso sandbox --json`, in a folder of its own. */
export async function startCliSandbox(folder = scratchFolder(), main = MAIN) {
  const running = start(folder, [process.execPath, main, 'sandbox', '--json'])
  const urls = JSON.parse(await running.line(/^\{/))
  const envOf = (file: string) =>
    parseEnv(readFileSync(join(folder, '.proviso/sandbox', file), 'utf8')) as Record<string, string>
  return { ...running, folder, urls, envOf, control: new ControlClient(urls.control), cli: cliIn(folder) }
}
