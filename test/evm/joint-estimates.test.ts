import { decodeFunctionResult, encodeFunctionData, erc20Abi, type Hex, parseAbi } from 'viem'
import { expect, test } from 'vitest'
import { GAS_METER_ABI, GAS_METER_CODE } from '../../chains/evm/joint-estimates.ts'
import { requireAsset } from '../../intents/network.ts'
import { chainOn, newAddress, TestWallet, USD, useEvm } from './harness.ts'
import { proxy, rpcError } from './proxy.ts'
import { compile } from './solidity.ts'

const local = await useEvm()

async function walletBehindProxy(tamper?: Parameters<typeof proxy>[1]) {
  const { url, requests } = await proxy(local.url, tamper)
  const wallet = await TestWallet.funded(local, chainOn(local.network, [url]))
  const { balances } = (await wallet.prepare(wallet.transfer('USDC', 1n))).funds
  const countEstimates = () =>
    requests
      .splice(0)
      .flat()
      .filter((method) => method === 'eth_estimateGas').length
  countEstimates()
  return { wallet, held: balances.USDC, countEstimates }
}

test.each([
  ['an empty address', 0, 3],
  ['a holder', 2, 3],
  ['a blocked address', 5, 8],
])('each transfer of a burst gets the answer that it gets alone, behind one to %s', async (_, first, estimateCount) => {
  const { wallet, held, countEstimates } = await walletBehindProxy()
  const [empty, holder, blocked] = [newAddress(), newAddress(), newAddress()]
  await local.fund(holder, 'USDC', USD)
  const { address } = requireAsset(local.network, 'USDC')
  await local.anvil.write(address, parseAbi(['function blacklist(address)']), 'blacklist', [blocked])
  const all = [
    wallet.transfer('USDC', USD, empty),
    wallet.transfer('USDC', 2n * USD, empty),
    wallet.transfer('USDC', USD, holder),
    wallet.transfer('USDC', held, holder),
    wallet.transfer('USDC', held + 1n, holder),
    wallet.transfer('USDC', USD, blocked),
    wallet.transfer('USDC', held, empty),
  ]
  const orders = [all[first], ...all.toSpliced(first, 1)]
  const together = await Promise.all(orders.map((order) => wallet.prepare(order)))
  expect(countEstimates()).toBe(estimateCount)
  expect(together.filter(({ failure }) => failure?.code === 'would_fail')).toHaveLength(2)
  for (const [index, order] of orders.entries()) {
    const { failure, expectedFee } = await wallet.prepare(order)
    expect(together[index].failure).toEqual(failure)
    expect(Number(together[index].expectedFee) / Number(expectedFee)).toBeCloseTo(1, 1.5)
  }
})

test.each([
  ['shares its estimates, 50 at a time', false, 3],
  ['is estimated one by one on a node that refuses a large call', true, 3 + 120],
])('a burst %s', async (_, refusesLarge, estimateCount) => {
  const { wallet, countEstimates } = await walletBehindProxy(({ params }) =>
    refusesLarge && JSON.stringify(params).includes(GAS_METER_CODE) ? rpcError('request is too large') : undefined,
  )
  const orders = Array.from({ length: 120 }, (_, index) => wallet.transfer('USDC', BigInt(index + 1)))
  const prepared = await Promise.all(orders.map((order) => wallet.prepare(order)))
  expect(prepared.filter(({ failure }) => failure)).toEqual([])
  expect(countEstimates()).toBe(estimateCount)
})

test('a burst of two tokens shares an estimate for each', async () => {
  const { wallet, countEstimates } = await walletBehindProxy()
  await local.fund(wallet.address, 'WETH', 10n)
  await Promise.all(['USDC', 'WETH', 'USDC', 'WETH'].map((symbol) => wallet.prepare(wallet.transfer(symbol, 1n))))
  expect(countEstimates()).toBe(2)
})

test('an estimate from another block does not lower the gas of the others', async () => {
  const { wallet } = await walletBehindProxy(({ method }) =>
    method === 'eth_estimateGas' ? { result: '0x6000' } : undefined,
  )
  const orders = [wallet.transfer('USDC', 1n), wallet.transfer('USDC', 2n)]
  const [, second] = await Promise.all(orders.map((order) => wallet.prepare(order)))
  const alone = await new TestWallet(local, chainOn(local.network, [local.url])).prepare(orders[1])
  expect(Number(second.expectedFee) / Number(alone.expectedFee)).toBeGreaterThan(0.95)
})

test.each([
  ['SilentToken', false, true],
  ['FalseToken', false, true],
  ['FalseToken', true, false],
])('the meter tells whether a %s takes a transfer (paused: %s)', async (name, isPaused, isTaken) => {
  const [token, from] = [newAddress(), newAddress()]
  const contract = compile(new URL('Awkward.sol', import.meta.url))(name)
  await local.anvil.deployAt(token, contract)
  await local.anvil.write(token, contract.abi, 'mint', [from, USD])
  if (isPaused) await local.anvil.write(token, contract.abi, 'pause', [])
  const transfer = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [newAddress(), USD] })
  const data = encodeFunctionData({ abi: GAS_METER_ABI, args: [token, [transfer]] })
  const output = await local.anvil.node.call<Hex>('eth_call', { from, to: from, data }, 'latest', {
    [from]: { code: GAS_METER_CODE },
  })
  expect(decodeFunctionResult({ abi: GAS_METER_ABI, data: output }).map((gas) => gas > 0n)).toEqual([isTaken])
})
