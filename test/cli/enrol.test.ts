import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { formatEnv } from '../../src/cli/files.ts'
import { newOwner } from '../../src/cli/own-issuer.ts'
import { saveInProfile } from '../../src/cli/profile.ts'
import { addressesOf, newWalletKeys } from '../../src/cli/wallets.ts'
import { useSandbox } from '../support/index.ts'
import { cliIn, scratchFolder } from './harness.ts'

const { owner, verificationKey } = newOwner('my-bot')
const deployed = await useSandbox({ settings: { issuer: { appId: 'my-bot', verificationKey } } })
const folder = scratchFolder()
const profile = join(folder, '.proviso')
const cli = cliIn(folder)

test("enrol opens the owner's account on a deployed host, and later moves it to new wallets", async () => {
  await saveInProfile(profile, 'owner.env', formatEnv(owner))
  await saveInProfile(profile, 'bot.env', formatEnv({ ...newWalletKeys(), PROVISO_API_KEY: 'pv_local' }))
  const first = await cli(`enrol ${deployed.api}/ --allowance 75 --json`)
  expect(first.stdout + first.stderr).not.toMatch(/pv_|otpauth/)
  expect((await cli('limits --bot --json')).json.testnet.noCode.limitUsd).toBe('75.00')
  const kept = readdirSync(profile).find((name) => name.startsWith('bot-until')) ?? ''
  expect(readFileSync(join(profile, kept), 'utf8')).toContain('pv_local')

  const keys = newWalletKeys()
  await saveInProfile(profile, 'bot.env', formatEnv(keys))
  const [, secret = ''] = /secret=(\w+)/.exec(readFileSync(join(folder, first.json.recoveryFile), 'utf8')) ?? []
  await deployed.controls.advance(30)
  const input = (await deployed.controls.currentCode(secret)).code
  expect((await cli(`enrol ${deployed.api} --code-stdin --json`, { input })).json.recoveryFile).toBeNull()
  expect((await cli('balances --bot --json')).json.wallets.evm.address).toBe((await addressesOf(keys)).evm)
})
