import { generatePrivateKey, privateKeyToAddress } from 'viem/accounts'
import { expect, test } from 'vitest'
import { startCliSandbox } from './harness.ts'

const { cli, control } = await startCliSandbox()

test('send and pay take an address or a link once, and say what is missing', async () => {
  const address = privateKeyToAddress(generatePrivateKey())
  const sent = await cli(['send', '2', 'USDC', 'to', address, '-n', 'base-sepolia'])
  expect(sent.stdout, sent.stderr).toMatch(/^confirmed Send 2 USDC/)
  expect(sent.stderr).toContain(`To ${address}, which is not a contact`)
  expect((await cli(['pay', `ethereum:${address}@84532?value=1e15`])).stdout).toMatch(/^confirmed Send 0.001 ETH/)
  expect((await cli(['chat', `send 1 USDC to basesep:${address}`])).exitCode).toBe(0)
  expect(await control.balance('base-sepolia', 'USDC', address)).toBe(3_000_000n)
  expect((await cli(['pay', `basesep:${address}`])).stderr).toMatch(/how much of what/)
})

test.each([
  [['vitalik.eth'], /an ENS name/],
  [['example.sui', '-n', 'base-sepolia'], /a SuiNS name/],
  [['Mr.Smith', '-n', 'base-sepolia'], /no such contact/],
])('send says why it does not pay %s', async (words, why) => {
  const { exitCode, stdout, stderr } = await cli(['send', '5', 'USDC', ...words])
  expect(stdout + stderr).toMatch(why)
  expect(exitCode).not.toBe(0)
})
