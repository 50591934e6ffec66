import { expect, it } from 'vitest'
import { transfer, useSandbox } from '../support/index.ts'
import { carefreeUser, deviceOf, ONE_USDC } from './device.ts'

const EVM = 'base-sepolia'
const sandbox = await useSandbox({ networks: [EVM] })
const { node } = sandbox.chains[EVM].anvil

/** The wallet's own transaction has the first nonce when the payment is released, and a reorg then drops it. */
async function behindGap() {
  const user = await carefreeUser(sandbox)
  const snapshot = await node.call('evm_snapshot')
  await node.call('anvil_setNonce', user.profile.wallets.evm.address, '0x1')
  const released = await user.release(transfer(EVM, '5', 'USDC'))
  await node.call('evm_revert', snapshot)
  await sandbox.controls.advance(30)
  const { proviso, pay } = await deviceOf(user)
  const stuck = await proviso.complete(await proviso.review(released), { patienceMs: 0 })
  expect(stuck).toMatchObject({ status: 'submitted', blockedBy: null, warnings: [{ code: 'behind_stuck_payment' }] })
  return { proviso, pay, stuck, paid: () => user.balance(EVM, 'USDC', 'Alice') }
}

it('a payment behind a nonce that no intent owns says so, and can be cancelled', async () => {
  const { proviso, stuck, paid } = await behindGap()
  expect(await proviso.cancel(await proviso.review(stuck))).toMatchObject({ status: 'cancelled' })
  expect(await paid()).toBe(0n)
})

it("it follows the wallet's next payment", async () => {
  const { pay, paid } = await behindGap()
  await pay(transfer(EVM, '1', 'USDC'))
  await expect.poll(paid).toBe(6n * ONE_USDC)
})
