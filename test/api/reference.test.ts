import { globSync, readFileSync } from 'node:fs'
import SwaggerParser from '@apidevtools/swagger-parser'
import { expect, test } from 'vitest'
import * as z from 'zod'
import { PROBLEM_STATUS } from '../../intents/problem.ts'
import { ROUTES, type RouteName } from '../../src/protocol/routes.ts'
import { approval, NETWORK, newContact, pay, policyPatch } from '../account/helpers.ts'
import type { CallInput } from '../support/caller.ts'
import { swap, useSandbox } from '../support/index.ts'

const sandbox = await useSandbox()
const openApiText = await (await fetch(`${sandbox.api}/openapi.json`)).text()
const manual = readFileSync('docs/api.md', 'utf8')

test('the OpenAPI document is valid', async () => {
  await expect(
    SwaggerParser.validate(JSON.parse(openApiText), { resolve: { external: false } }),
  ).resolves.toMatchObject({ openapi: '3.1.0' })
})

test('real requests and replies fit the OpenAPI document', async () => {
  const { paths, components } = JSON.parse(openApiText.replaceAll('#/components/schemas/', '#/$defs/'))
  const expectFit = ({ content }: { content: object }, value: unknown) =>
    z.fromJSONSchema({ ...Object.values(content)[0].schema, $defs: components.schemas }).parse(value)
  const user = await sandbox.user()
  async function call<Name extends RouteName>(name: Name, input: CallInput<Name> = {}) {
    const { requestBody, responses } = paths[ROUTES[name].path][ROUTES[name].method.toLowerCase()]
    if (input.body) expectFit(requestBody, JSON.parse(JSON.stringify(input.body)))
    const { ok, body } = await user.send(name, input)
    expectFit(responses[ok ? '2XX' : 'default'], body)
    return body
  }

  const intent = await call('proposeIntent', { body: swap(NETWORK, '5', 'USDC', 'ETH') })
  const changes = [
    await call('addContact', newContact('Carol')),
    await call('createKey', { body: { name: 'Bot', policy: { contacts: ['Alice'] } } }),
    await call('patchPolicy', policyPatch({ perDayUsd: '9000', assets: ['ETH'] }, 'mainnet')),
  ]
  await call('approve', approval(await user.nextCode(), intent, ...changes))
  const signed = await user.sign(await call('releaseIntent', { id: intent.id }))
  expect((await call('submitIntent', { id: intent.id, body: { signed }, query: { wait: 30 } })).status).toBe(
    'confirmed',
  )
  expect((await call('proposeIntent', { body: pay('5000') })).intent).toBeDefined()
  const { conversation } = await call('sendMessage', { body: { text: 'send Alice 1 USDC' } })
  await call('getConversation', { id: conversation })
  await call('runTool', { params: { name: 'get_balances' }, body: {} })
  await call('startSession', { body: { identityToken: user.profile.identityToken } })
  for (const name of ['replaceTotp', 'enrolTotp', 'deleteAccount', 'freeze', 'unfreeze'] as const) await call(name)
  for (const [name, { method, path, role }] of Object.entries(ROUTES)) {
    if (method === 'GET' && role !== 'support' && !path.includes('{'))
      expect(await call(name as RouteName)).not.toHaveProperty('code')
  }
})

function rowsUnder(heading: string) {
  const section = manual.split(/^## /m).find((text) => text.startsWith(heading)) ?? ''
  return [...section.matchAll(/^\| `(.+?)` \| (.*?) \|/gm)].map(([, name, second]) => [name, second])
}

test('the manual lists every route, with who may call it', () => {
  const who = { public: 'anyone', caller: 'person, bot', person: 'person', support: 'support' }
  const routes = Object.values(ROUTES).map(({ method, path, role }) => [`${method} ${path}`, who[role]])
  expect(rowsUnder('Routes').sort()).toEqual(routes.sort())
})

test('the manual lists every problem code, with its status', () => {
  const codes = Object.entries(PROBLEM_STATUS).map(([code, status]) => [code, String(status)])
  expect(rowsUnder('Problem codes').sort()).toEqual(codes.sort())
})

test('the manual lists every warning code', () => {
  const source = globSync(['chains/**/*.ts', 'src/{account,agent}/**/*.ts']).map((file) => readFileSync(file, 'utf8'))
  const codes = [...source.join().matchAll(/\bcode: '(\w+)',\s+detail/g)].map(([, code]) => code as string)
  // A look-alike is refused as a contact, and warned about as a one-time recipient.
  const warnings = new Set(codes.filter((code) => code === 'lookalike_address' || !(code in PROBLEM_STATUS)))
  expect(
    rowsUnder('Warning codes')
      .map(([code]) => code)
      .sort(),
  ).toEqual([...warnings].sort())
})
