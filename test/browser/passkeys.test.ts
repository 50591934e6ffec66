import { build } from 'esbuild'
import { expect, it, onTestFinished } from 'vitest'
import { verifyPasskeyApprovals } from '../../src/cli/audit-passkeys.ts'
import { LOOPBACK, serve } from '../../src/sandbox/loopback.ts'
import { auditOf, NETWORK, newAddress } from '../account/helpers.ts'
import { useSandbox } from '../support/index.ts'
import { launchChromium } from './chromium.ts'

const sandbox = await useSandbox()

it('a newcomer with no authenticator app enrols, adds a contact and pays three times, with one prompt each', async () => {
  const entryPoints = ['test/browser/passkey-page.ts']
  const { outputFiles } = await build({ entryPoints, bundle: true, globalName: 'app', write: false })
  const site = await serve(() => new Response('<!doctype html>', { headers: { 'content-type': 'text/html' } }))
  const browser = await launchChromium()
  onTestFinished(async () => void (await Promise.all([browser.close(), site.stop()])))
  const page = await browser.newPage()
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('WebAuthn.enable')
  await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  })
  const prompts: string[] = []
  devtools.on('WebAuthn.credentialAdded', () => prompts.push('create'))
  devtools.on('WebAuthn.credentialAsserted', () => prompts.push('get'))
  // An IP address cannot be a relying party.
  await page.goto(site.url.replace(LOOPBACK, 'localhost'))
  await page.addScriptTag({ content: outputFiles[0].text })

  const { token, identityToken, wallets } = await sandbox.controls.createNewcomer()
  const given = {
    baseUrl: sandbox.api,
    token,
    identityToken,
    privateKey: wallets.evm.privateKey,
    address: newAddress(),
  }
  expect(await page.evaluate(`app.visit(${JSON.stringify(given)})`)).toEqual({
    recoveryCodes: Array(8).fill(expect.any(String)),
    statuses: Array(3).fill('confirmed'),
  })
  expect(prompts).toEqual(['create', 'get', 'get', 'get', 'get'])
  expect(await sandbox.controls.balance(NETWORK, 'USDC', given.address)).toBe(6_000_000n)
  expect(await verifyPasskeyApprovals(await auditOf(sandbox.caller(token)))).toBe(4)
})
