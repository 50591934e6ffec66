import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { packagePath } from '../../src/cli/manifest.ts'
import { bundleCli } from '../package/bundle-cli.ts'

export type Mcp = Client

const run = promisify(execFile)

/** What an installed copy runs, on the sandbox's account. */
const PROVISO = [packagePath('src/cli/bin.js'), '--sandbox']

/** Gives what it printed. */
export async function node(...args: string[]): Promise<string> {
  return (await run(process.execPath, args)).stdout
}

export function cli(line: string, ...more: string[]): Promise<string> {
  return node(...PROVISO, ...line.split(' '), ...more)
}

/** Bundles a program into the folder, and gives a way to run it as the CLI is run, with its compiled code kept. */
export async function bundled(entry: string, folder: string): Promise<(...args: string[]) => Promise<string>> {
  await bundleCli(entry, folder)
  const options = { env: { ...process.env, NODE_COMPILE_CACHE: folder } }
  return async (...args) => (await run(process.execPath, [join(folder, 'main.cjs'), ...args], options)).stdout
}

export async function connectMcp(...options: string[]): Promise<Mcp> {
  const client = new Client({ name: 'bench', version: '1' })
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [...PROVISO, 'mcp', ...options] }))
  return client
}

export async function callTool(mcp: Mcp, name: string, input: Record<string, unknown> = {}): Promise<unknown> {
  const reply = await mcp.callTool({ name, arguments: input })
  assert(!reply.isError, JSON.stringify(reply))
  return reply.structuredContent
}
