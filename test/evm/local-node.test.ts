import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts'
import { expect, onTestFinished, test } from 'vitest'
import { startEvm } from '../../src/sandbox/evm/start.ts'

test('transactions that anvil leaves in its queue when their turn has come are mined', async () => {
  const local = await startEvm()
  onTestFinished(() => local.stop())
  const { node } = local.anvil
  const { address, signTransaction } = privateKeyToAccount(generatePrivateKey())
  await local.fund(address, 'ETH', 10n ** 18n)
  for (const nonce of [1, 2, 3]) {
    const fields = { chainId: local.network.chainId, to: address, gas: 21_000n, maxFeePerGas: 10n ** 10n }
    await node.call('eth_sendRawTransaction', await signTransaction({ ...fields, nonce }))
  }
  await node.call('anvil_setNonce', address, '0x1')
  await expect.poll(() => node.call('eth_getTransactionCount', address, 'latest'), { timeout: 8000 }).toBe('0x4')
})
