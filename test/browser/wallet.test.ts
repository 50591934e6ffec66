import path from 'node:path'
import { afterAll, afterEach, expect, it } from 'vitest'
import { serveWallet } from '../../src/sandbox/wallet.ts'
import { useSandbox } from '../support/index.ts'
import { launchChromium } from './chromium.ts'

// One person's visit, in order. SCREENSHOTS names a folder for pictures of it.

const DESKTOP = { width: 1180, height: 800 }
const PHONE = { width: 375, height: 760 }
const TAG_NAME = '<img src=x onerror=alert(1)>'
const CAROL = '0x71C7656EC7ab88b098defB751B7401B5f6d8976F'

const sandbox = await useSandbox({ networks: ['base-sepolia', 'solana-devnet', 'sui-testnet'] })
const wallet = await serveWallet(sandbox)
const browser = await launchChromium()
const page = await browser.newPage({ viewport: DESKTOP, deviceScaleFactor: 1.5, locale: 'en-US' })
const sheet = page.getByRole('dialog')
const log = page.getByRole('log')
const button = (name: string) => page.getByRole('button', { name, exact: true })

const faults: string[] = []
page.on('pageerror', (error) => faults.push(error.message))
page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()))
afterEach(() => expect(faults).toEqual([]))
afterAll(() => Promise.all([browser.close(), wallet.stop()]))

async function picture(name: string) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) })
}

async function say(text: string) {
  await page.getByLabel('Message').fill(text)
  await page.keyboard.press('Enter')
}

/** By keyboard alone. */
async function giveCode() {
  await button("Use the sandbox's code").press('Enter')
  await expect.poll(() => page.getByLabel('Authenticator code').inputValue()).toMatch(/^\d{6}$/)
  await page.keyboard.press('Enter')
}

async function approve() {
  await giveCode()
  await sheet.waitFor({ state: 'detached' })
}

async function approveAndConfirm() {
  await approve()
  await expect.poll(() => log.getByRole('status').last().textContent()).toBe('Confirmed')
}

async function shownAddress() {
  return (await sheet.locator('dd code').textContent()) ?? ''
}

it('enrols an authenticator', async () => {
  await page.goto(wallet.url)
  await page.getByAltText('QR code').waitFor()
  await picture('enrolment')
  await giveCode()
  await button('Open the wallet').press('Enter')
  await expect.poll(() => page.getByRole('region', { name: 'Balances' }).textContent()).toContain('$332,000.00')
})

it('asks which network, and sends on the chosen one', async () => {
  await button('Send Alice 25 USDC').click()
  await page.getByRole('button', { name: /Base Sepolia/ }).click()
  const address = await shownAddress()
  expect(await sheet.textContent()).toMatch(/25 USDC.*Alice.*Base Sepolia.*Fee at most/)
  await approveAndConfirm()
  expect(await sandbox.controls.balance('base-sepolia', 'USDC', address)).toBe(25_000_000n)
})

it.each([
  ['solana-devnet', 'SOL', 'send Bob 2 SOL'],
  ['sui-testnet', 'SUI', 'send Bob 2 SUI'],
] as const)('sends on %s', async (network, asset, text) => {
  await say(text)
  const address = await shownAddress()
  await approveAndConfirm()
  expect(await sandbox.controls.balance(network, asset, address)).toBe(2_000_000_000n)
})

it('swaps, and counts it all against the budget', async () => {
  await say('swap 400 USDC for ETH')
  expect(await sheet.textContent()).toMatch(/400 USDC.*For at least0\.19\d+ ETH/)
  await approveAndConfirm()
  await expect
    .poll(async () => Number(await page.getByRole('meter').first().getAttribute('value')))
    .toBeGreaterThan(629)
})

it('shows a refusal, and nothing to approve', async () => {
  await say('send Bob 2 ETH')
  await expect.poll(() => log.getByRole('status').last().textContent()).toBe('Refused')
  expect(await log.locator('.refusal').textContent()).toMatch(/\$1,?000/)
  expect(await sheet.count()).toBe(0)
  await picture('desktop')
})

it('keeps the sheet open after a wrong code, and cancels', async () => {
  await say('send Alice 120 USDC on Base')
  await sheet.waitFor()
  await picture('approval')
  await page.getByLabel('Authenticator code').fill('000000')
  await page.keyboard.press('Enter')
  await sheet.getByRole('alert').waitFor()
  await page.keyboard.press('Escape')
  await button('Cancel').click()
  await expect.poll(() => log.getByRole('status').last().textContent()).toBe('Cancelled')
})

it('retries a payment that timed out while the page was closed', async () => {
  await say('send Bob 7 USDC on Base')
  const address = await shownAddress()
  await page.route('**/submit*', (route) => route.abort())
  const submitting = page.waitForRequest('**/submit*')
  await approve()
  await submitting
  await page.goto('about:blank')
  await page.unroute('**/submit*')
  await sandbox.controls.advance(900)
  await page.goto(wallet.url)
  await expect
    .poll(async () => {
      if (await sheet.isVisible()) await approve()
      return sandbox.controls.balance('base-sepolia', 'USDC', address)
    })
    .toBe(7_000_000n)
})

it('keeps a contact named like an HTML tag as text', async () => {
  await button('Contacts').click()
  await page.getByLabel('Name').fill(TAG_NAME)
  await page.getByLabel('Base Sepolia address').fill(CAROL)
  await page.keyboard.press('Enter')
  expect(await sheet.textContent()).toContain(TAG_NAME)
  await approve()
  await page.locator('summary', { hasText: TAG_NAME }).getByText('Pinned', { exact: true }).click()
  await picture('contacts')
  expect(await page.locator('img').count()).toBe(0)
})

it('shows a loosening that waits, a freeze and the audit trail', async () => {
  await button('Safety').click()
  await page.getByLabel('Cooling-off').fill('3600')
  await page.keyboard.press('Enter')
  await page.getByLabel('Per day').fill('5000')
  await button('Save limits').click()
  await approve()
  await page.getByText('Takes effect').waitFor()
  await button('Freeze').click()
  await page.getByText('Frozen', { exact: true }).waitFor()
  await page.getByText('hash chain checked here').waitFor()
  await picture('safety')
  await button('Unfreeze').click()
  await approve()
  expect(await button('Freeze').textContent()).toBe('Freeze')
})

it('fits a phone, and remembers the person after a reload', async () => {
  await page.setViewportSize(PHONE)
  await page.reload()
  for (const view of ['Wallet', 'Activity', 'Contacts', 'Safety', 'Chat']) {
    await button(view).click()
    await picture(`phone-${view}`)
    expect(await page.locator('html').evaluate((root) => root.scrollWidth)).toBe(PHONE.width)
  }
  await say('send Alice 40 USDC on Solana')
  await sheet.waitFor()
  await picture('phone-approval')
  await approveAndConfirm()
})
