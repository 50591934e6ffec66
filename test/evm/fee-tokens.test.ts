import { expect, test } from 'vitest'
import { usdt } from '../../intents/catalogue/assets.ts'
import { requireAsset } from '../../intents/network.ts'
import { swap, transfer, useSandbox } from '../support/index.ts'
import { newAddress, USD } from './harness.ts'
import { compile } from './solidity.ts'

const NETWORK = 'base-sepolia'
const address = newAddress()
const token = usdt(address)
const sandbox = await useSandbox({ settings: { networks: { [NETWORK]: { tokens: [token] } } } })
const { anvil, uniswap, network } = sandbox.chains[NETWORK]
const contract = compile(new URL('Awkward.sol', import.meta.url))('FeeToken')

test("an operator's token moves until it takes a fee, and is then neither sent, sold nor bought", async () => {
  await anvil.deployAt(address, contract)
  const depth = 10_000_000n * USD
  await uniswap?.addPool({
    feeTier: 500,
    reserves: [
      [token, depth],
      [requireAsset(network, 'USDC'), depth],
    ],
  })
  const user = await sandbox.user()
  await anvil.write(address, contract.abi, 'mint', [user.address(NETWORK), 100n * USD])
  const requests = [
    transfer(NETWORK, '10', 'USDT'),
    swap(NETWORK, '10', 'USDT', 'USDC'),
    swap(NETWORK, '10', 'USDC', 'USDT'),
    swap(NETWORK, '0.01', 'ETH', 'USDT'),
  ]
  for (const request of requests) expect((await user.run(request)).status).toBe('confirmed')

  await anvil.write(address, contract.abi, 'startFee', [])
  for (const body of requests) {
    expect(await user.refused('proposeIntent', { body })).toMatchObject({
      code: 'unsupported_asset',
      params: { reason: 'token_takes_fee' },
    })
  }
})
