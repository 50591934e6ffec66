import { randomBytes } from 'node:crypto'
import { globSync, readFileSync } from 'node:fs'
import type { Command } from 'commander'
import { expect, onTestFinished, test } from 'vitest'
import { readEvent } from '../../examples/webhook/read-event.ts'
import { sendWebhook } from '../../src/account/webhooks/send.ts'
import { createProgram } from '../../src/cli/program/index.ts'
import { CONTRACTS, type Contract } from '../../src/protocol/contracts.ts'
import { ROUTES, type RouteName } from '../../src/protocol/routes.ts'
import { serve } from '../../src/sandbox/loopback.ts'
import { blocksIn, captures, PAGES } from './pages.ts'

function withoutActions(command: Command): Command {
  for (const subcommand of command.commands) withoutActions(subcommand)
  return command.commands.length > 0 ? command : command.action(() => {})
}

function parse(args: string[]) {
  withoutActions(createProgram()).parse(args, { from: 'user' })
}

test("every command line is one that the CLI's parser takes", () => {
  const lines = PAGES.flatMap(({ text }) => captures(text, /^(?:npx proviso|npm run proviso --) ([^#>|\n]+)/gm))
  expect(lines.length).toBeGreaterThan(10)
  for (const line of lines) expect(() => parse(line.match(/"[^"]*"|\S+/g) ?? []), line).not.toThrow()
})

test("the MCP client's configuration starts the server", () => {
  const [config] = blocksIn('json').flatMap((code) => JSON.parse(code).mcpServers ?? [])
  const args = config.proviso.args.map((arg: string) => (arg.startsWith('/') ? '.' : arg))
  expect(args.at(-1)).toBe('mcp')
  expect(() => parse(args)).not.toThrow()
})

test('all code is a file that is type-checked or run', () => {
  const checked = globSync(['examples/*/*.ts', 'test/platform/example.test.ts']).map((path) =>
    readFileSync(path, 'utf8'),
  )
  const shown = blocksIn('ts', 'tsx', 'js')
  expect(shown).not.toEqual([])
  for (const code of shown) expect(checked).toContain(code)
})

test("every request's body fits its route", () => {
  const requests = blocksIn('jsonc').flatMap((code) => [...code.matchAll(/^\/\/ ([A-Z]+) (\S+)\n(.+\n(?: .+\n)*)/gm)])
  expect(requests.length).toBeGreaterThan(2)
  for (const [request, method, path = '', body = ''] of requests) {
    const name = (Object.keys(ROUTES) as RouteName[]).find(
      (name) =>
        ROUTES[name].method === method && RegExp(`^${ROUTES[name].path.replace(/\{\w+\}/g, '\\w+')}$`).test(path),
    )
    const contract: Contract | undefined = name && CONTRACTS[name]
    expect(contract?.body?.safeParse(JSON.parse(body)), request).toMatchObject({ success: true })
  }
})

test("the webhook receiver reads the host's event, and refuses another secret's", async () => {
  const [secret, otherSecret] = [randomBytes(32).toString('base64'), randomBytes(32).toString('base64')]
  const body = blocksIn('json').find((code) => code.includes('intent.needs_person')) ?? ''
  const events: unknown[] = []
  const { url, stop } = await serve((request) =>
    readEvent(request, secret).then(
      (event) => Response.json(events.push(event)),
      () => new Response(null, { status: 401 }),
    ),
  )
  onTestFinished(stop)
  const deliver = async (secret: string) =>
    (await sendWebhook({ url, secrets: [secret] }, { id: 'msg_1', body }, Date.now())).status
  expect([await deliver(secret), await deliver(otherSecret)]).toEqual([200, 401])
  expect(events).toEqual([JSON.parse(body)])
})
