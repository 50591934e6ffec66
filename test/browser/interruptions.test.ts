import { expect, it } from 'vitest'
import { transfer } from '../support/index.ts'
import { controls, newPage, urls } from './browser.ts'
import { inspect } from './inspect.ts'
import { userVisit, Visit } from './visit.ts'

const BASE = 'base-sepolia'

it('a payment carries on by itself after the network was lost for a long time', async () => {
  const { visit, user } = await userVisit('home', { gas: false })
  const context = visit.page.context()
  await visit.review('Alice', '9')
  await visit.page.route('**/submit*', (route) => context.setOffline(true).then(() => route.abort()), { times: 1 })
  const submitting = visit.page.waitForEvent('requestfailed', (request) => request.url().includes('/submit'))
  await visit.approveWithCode()
  await submitting
  await visit.skipUntil(/Waiting for a connection.*carries on by itself/)
  await inspect(visit.page, 'interrupted')
  await context.setOffline(false)
  await visit.sees('Completed', visit.sheet)
  expect(await user.balance(BASE, 'USDC', 'Alice')).toBe(9_000_000n)
})

it('a payment that timed out while the page was closed is paid once', async () => {
  const { visit, user } = await userVisit()
  await visit.review('Bob', '7')
  await visit.page.route('**/submit*', (route) => route.abort())
  const submitting = visit.page.waitForRequest('**/submit*')
  await visit.approveWithCode()
  await submitting
  await visit.page.goto('about:blank')
  await visit.page.unroute('**/submit*')
  await controls.advance(180)
  await visit.page.goto(urls.wallet)
  await visit.sees(/To Bob .* −7 USDC/)
  expect(await user.balance(BASE, 'USDC', 'Bob')).toBe(7_000_000n)
})

it('a payment that stalled can be tried again, or cancelled with its fee announced', async () => {
  const { visit, user } = await userVisit()
  await controls.advance(30)
  await user.release(transfer(BASE, '5', 'USDC'))
  await controls.advance(180)
  await visit.skip(10)
  await visit.sees(/5 USDC to Alice Needs your attention.*Try again or cancel it/)
  await inspect(visit.page, 'stalled')
  await visit.tap('Cancel')
  await visit.sees(/you pay its network fee: about \$0\.\d\d/, visit.sheet)
  await inspect(visit.page, 'cancel')
  await visit.tap('Keep it', 'Try again', 'Confirm', 'Done')

  await user.release(transfer(BASE, '6', 'USDC'))
  await controls.advance(180)
  await visit.skip(10)
  await visit.tap('Cancel', 'Cancel payment')
  await visit.sees(/Cancelled payment .* Fee only/)
  expect(await user.balance(BASE, 'USDC', 'Alice')).toBe(5_000_000n)
})

it('with only USDC, a cancellation outlasts a lost connection, and shows as under way until the payment lapses', async () => {
  const { visit, user } = await userVisit('home', { gas: false })
  await visit.review('Alice', '5')
  await user.approve((await user.call('listIntents')).items[0])
  await visit.page.goto('about:blank')
  await controls.advance(180)
  await visit.page.goto(urls.wallet)
  await visit.skipUntil(/Needs your attention/)
  await visit.page.route('**/cancel', (route) => route.abort())
  await visit.tap('Cancel')
  await visit.sees('Cancelling is free', visit.sheet)
  await visit.tap('Cancel payment')
  await visit.skipUntil(/Waiting for a connection/)
  await visit.page.unroute('**/cancel')
  await visit.skipUntil(/5 USDC to Alice Cancelling….*It is stopped/)
  await inspect(visit.page, 'cancelling')
  await controls.advance(3600)
  await visit.skip(10)
  await visit.seesNo('In progress')
})

it('"Not now" cannot be tapped while the approval is loading, and going back stops it at no unannounced cost', async () => {
  const { visit, user } = await userVisit()
  await visit.review('Alice', '4')
  const held = Promise.withResolvers<void>()
  await visit.page.route('**/v1/approvals', async (route) => {
    const response = await route.fetch()
    held.resolve()
    await visit.sheet.waitFor({ state: 'detached' })
    await route.fulfill({ response })
  })
  await visit.approveWithCode()
  await held.promise
  expect(await visit.target('Not now').isDisabled()).toBe(true)
  await visit.page.keyboard.press('Escape')
  await visit.page.keyboard.press('Escape')
  await visit.sees('Review payment', visit.sheet)

  await visit.page.goBack()
  await visit.sees(/4 USDC to Alice Needs your attention.*Cancel it before you pay another way/)
  expect(await user.balance(BASE, 'ETH')).toBe(10n ** 19n)
  await visit.tap('Cancel', 'Cancel payment')
  await expect.poll(async () => (await user.call('listIntents')).items[0].status).toBe('cancelled')
  expect(await user.balance(BASE, 'USDC', 'Alice')).toBe(0n)
})

it('with prices down the total is unavailable, and the error clears with the fault without covering Freeze', async () => {
  const { visit } = await userVisit()
  await controls.setFaults({ down: ['prices'] })
  await visit.skip(10)
  await visit.sees(/Unavailable Prices are down.*No price 100,000 USDC/)
  await visit.seesNo('$0.00')
  await inspect(visit.page, 'no-prices')
  await visit.tap('Chat')
  await visit.fill('Message', 'send Alice 1 USDC on Base')
  await visit.page.context().setOffline(true)
  await visit.tap('Send message')
  await visit.sees('Try again when you are back online')
  expect(await visit.page.getByLabel('Message', { exact: true }).inputValue()).toBe('send Alice 1 USDC on Base')
  await visit.skipUntil(/No connection. Trying again/)
  await visit.target('Freeze').click({ trial: true })
  await inspect(visit.page, 'offline')

  await controls.setFaults({})
  await visit.page.context().setOffline(false)
  await visit.seesNo('No connection')
  await visit.tap('Home')
  await visit.sees('$332,000.00')
})

it('the Send form keeps the chosen holding while its network is down', async () => {
  const { visit } = await userVisit()
  await visit.review('Alice', '3', 'SOL Solana Devnet')
  await visit.tap('Not now')
  await controls.setFaults({ down: ['solana-devnet'] })
  // A read that the page drops, as the skip makes it time out, has no body. Another follows.
  const reading = visit.page.waitForResponse(
    async (reply) =>
      reply.url().endsWith('/balances') && (await reply.json().catch(() => null))?.unavailable.length > 0,
  )
  await visit.skip(60)
  await reading
  await visit.tap('Review')
  await visit.sees(/Amount in SOL.*No Solana Devnet node is answering/)
})

it('a freeze shows while the nodes have yet to answer', async () => {
  const { visit } = await userVisit()
  await visit.sees('$332,000.00')
  await controls.setFaults({ rpcDelayMs: 3000 })
  await visit.page.route('**/balances', () => {})
  await visit.tap('Freeze')
  await visit.sees('Frozen')
  await visit.target('Unfreeze').waitFor()
})

it('a hidden tab reads only its payments, and catches up when it is shown', async () => {
  const { visit, user } = await userVisit()
  const setHidden = (value: boolean) =>
    visit.page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true })
      document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))
    }, value)
  await user.call('freeze')
  await setHidden(true)
  await visit.sees('Frozen')
  let [accountReads, paymentReads] = [0, 0]
  visit.page.on('request', (request) => request.url().includes('/v1/intents?') && paymentReads++)
  visit.page.on('request', (request) => request.url().endsWith('/v1/account') && accountReads++)
  await expect.poll(() => visit.skip(60).then(() => paymentReads)).toBeGreaterThan(1)
  await user.approve(await user.call('unfreeze'))
  expect(accountReads).toBe(0)
  await setHidden(false)
  await visit.seesNo('Frozen')
  expect(accountReads).toBeGreaterThan(0)
})

it('a login that has ended is not called a lost connection', async () => {
  const { visit } = await userVisit()
  await visit.page.route('**/v1/**', (route) =>
    route.continue({ headers: { ...route.request().headers(), authorization: 'Bearer ended' } }),
  )
  await visit.skipUntil(/You have been signed out/)
  await visit.seesNo('No connection')
})

it('keeps trying when it is loaded with the host down', async () => {
  const visit = new Visit(await newPage())
  await visit.page.route('**/v1/**', (route) => route.fulfill({ status: 502, body: 'Bad gateway' }))
  await visit.page.goto(urls.wallet)
  await visit.sees('No connection. Trying again')
  await visit.page.unroute('**/v1/**')
  await visit.sees('Create a passkey')
})
