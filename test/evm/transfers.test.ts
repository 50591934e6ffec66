import {
  decodeFunctionData,
  decodeFunctionResult,
  encodeFunctionResult,
  type Hex,
  toFunctionSelector,
  toHex,
} from 'viem'
import { describe, expect, onTestFinished, test } from 'vitest'
import { checkNode } from '../../chains/evm/doctor.ts'
import { readUnsigned } from '../../chains/evm/envelope.ts'
import { READER_ABI } from '../../chains/evm/one-call.ts'
import { usdt } from '../../intents/catalogue/assets.ts'
import { EVM_NETWORKS } from '../../intents/catalogue/evm.ts'
import { extendNetwork } from '../../intents/catalogue/index.ts'
import { startEvm } from '../../src/sandbox/evm/start.ts'
import { chainOn, ETH, newAddress, TestWallet, USD, useEvm } from './harness.ts'
import { proxy, rpcError } from './proxy.ts'
import { compile } from './solidity.ts'

const local = await useEvm()
const awkward = compile(new URL('Awkward.sol', import.meta.url))
const endpointAt = (url: string) => ({ url, timeoutMs: 5000, maxBatchCalls: 10 })

async function deploy(contract: string) {
  const address = newAddress()
  await local.anvil.deployAt(address, awkward(contract))
  return address
}

/** A wallet that holds an operator's token, listed as USDT, with its address in capitals. */
async function holderOf(contract: string) {
  const token = await deploy(contract)
  const wallet = await TestWallet.funded(
    local,
    chainOn(extendNetwork(local.network, { tokens: [usdt(`0x${token.slice(2).toUpperCase()}`)] }), [local.url]),
  )
  const { abi } = awkward(contract)
  await local.anvil.write(token, abi, 'mint', [wallet.address, 100n * USD])
  return {
    wallet,
    pause: () => local.anvil.write(token, abi, 'pause', []),
    balance: (owner: string) => local.anvil.read(token, abi, 'balanceOf', [owner]),
  }
}

async function setBaseFee(wei: bigint) {
  await local.anvil.node.call('anvil_setNextBlockBaseFeePerGas', toHex(wei))
  await local.anvil.node.call('evm_mine')
}

test.each(EVM_NETWORKS)('$name moves every asset of its catalogue, swaps, and passes the doctor', async (network) => {
  const node = await startEvm(network.id)
  onTestFinished(() => node.stop())
  const wallet = await TestWallet.funded(node)
  const to = newAddress()
  for (const { symbol } of network.assets) {
    await node.fund(wallet.address, symbol, 12_345n)
    expect((await wallet.run(wallet.transfer(symbol, 12_345n, to))).observation).toMatchObject({
      succeeded: true,
      final: true,
    })
    expect(await node.balance(to, symbol)).toBe(12_345n)
  }
  expect((await wallet.run(wallet.swap('USDC', network.assets[0].symbol, USD))).observation).toMatchObject({
    succeeded: true,
  })
  expect(await checkNode(network, endpointAt(node.url))).toEqual([])
})

test('a token transfer takes one round trip to prepare and one to land', async () => {
  const { url, requests } = await proxy(local.url)
  const wallet = await TestWallet.funded(local, chainOn(local.network, [url]))
  const { entries } = await wallet.release(wallet.transfer('USDC', 25n * USD))
  expect(await wallet.submit(entries)).toMatchObject([
    { accepted: true, observation: { state: 'landed', succeeded: true, final: false } },
  ])
  // The first also checks the chain id.
  expect(requests.map(({ length }) => length)).toEqual([7, 1])
})

test.each(['stack limit reached 1024 (1023)', 'return data out of bounds', 'gas uint64 overflow'])(
  'a recipient that halts with "%s" fails the transfer, and not the node',
  async (message) => {
    const { url } = await proxy(local.url, ({ method }) =>
      method === 'eth_estimateGas' ? rpcError(message) : undefined,
    )
    const wallet = await TestWallet.funded(local, chainOn(local.network, [url]))
    expect(await wallet.prepare(wallet.transfer('ETH', ETH))).toMatchObject({ failure: { code: 'would_fail' } })
  },
)

describe('fees', () => {
  const GIVES_RECEIPT = ['eth_sendRawTransactionSync', 'eth_getTransactionReceipt']

  test('the fee reported is the fee paid, and is within the terms', async () => {
    const wallet = await TestWallet.funded(local)
    const { fee, prepared, entries } = await wallet.run(wallet.transfer('ETH', ETH))
    expect(await local.balance(wallet.address, 'ETH')).toBe(9n * ETH - fee)
    expect(fee).toBeLessThanOrEqual(prepared.expectedFee)
    expect(entries[0]?.maxFee).toBeLessThanOrEqual(prepared.maxFee)
  })

  test('the L1 fee is held with a margin, and counted in what was paid', async () => {
    const l1Fee = 777n
    const { url } = await proxy(local.url, async ({ method }, forward) => {
      if (!GIVES_RECEIPT.includes(method)) return undefined
      const answer = await forward()
      return 'result' in answer ? { result: { ...(answer.result as object), l1Fee: toHex(l1Fee) } } : answer
    })
    const wallet = await TestWallet.funded(local, chainOn(local.network, [url]))
    const { fee, entries } = await wallet.run(wallet.transfer('USDC', USD))
    expect(fee).toBe(10n * ETH - (await local.balance(wallet.address, 'ETH')) + l1Fee)
    for (const { unsigned, maxFee } of entries) {
      const { gas, maxFeePerGas } = readUnsigned(unsigned)
      const oracleBound = BigInt(unsigned.length / 2) * 10_000_000n
      expect(maxFee - gas * maxFeePerGas).toBeGreaterThanOrEqual(2n * oracleBound)
    }
  })

  test('an operator fee is held for the whole gas limit, and counted for the gas used', async () => {
    const [scalar, constant] = [10n ** 8n, 10n ** 12n]
    const operatorFee = (gas: bigint) => gas * scalar * 100n + constant
    const { url } = await proxy(local.url, async ({ method, params }, forward) => {
      const answer = await forward()
      if (method === 'eth_call' && 'result' in answer) {
        const [reads] = decodeFunctionData({ abi: READER_ABI, data: (params[0] as { data: Hex }).data }).args
        const result = decodeFunctionResult({ abi: READER_ABI, data: answer.result as Hex }).map((read, index) => {
          const data = reads[index]?.data ?? ''
          if (!data.startsWith(toFunctionSelector('getOperatorFee(uint256)'))) return read
          return { ok: true, output: toHex(operatorFee(BigInt(`0x${data.slice(10)}`)), { size: 32 }) }
        })
        return { result: encodeFunctionResult({ abi: READER_ABI, result }) }
      }
      const fields = { operatorFeeScalar: toHex(scalar), operatorFeeConstant: toHex(constant) }
      const isReceipt = GIVES_RECEIPT.includes(method) && 'result' in answer
      return isReceipt ? { result: { ...(answer.result as object), ...fields } } : answer
    })
    const wallet = await TestWallet.funded(local, chainOn(local.network, [url]))
    const { fee, entries } = await wallet.run(wallet.transfer('ETH', ETH))
    expect(fee).toBe(9n * ETH - (await local.balance(wallet.address, 'ETH')) + operatorFee(21_000n))
    for (const { unsigned, maxFee } of entries) {
      const { gas, maxFeePerGas } = readUnsigned(unsigned)
      expect(maxFee - gas * maxFeePerGas).toBeGreaterThanOrEqual(2n * operatorFee(gas))
    }
  })

  test('everything can be sent, also later on the same terms with fees up by half', async () => {
    await setBaseFee(10n ** 10n)
    const wallet = await TestWallet.funded(local)
    const order = wallet.transfer('ETH', 10n * ETH)
    const { amount, maxFee } = await wallet.prepare({ ...order, feeComesOutOfAmount: true })
    expect(amount + maxFee).toBe(10n * ETH)

    await setBaseFee(15n * 10n ** 9n)
    wallet.chain = chainOn(local.network, [local.url])
    const { prepared } = await wallet.run({ ...order, amount, maxFee })
    expect(prepared.maxFee).toBe(maxFee)
    expect(await local.balance(order.to, 'ETH')).toBe(amount)
  })

  test('terms that can no longer land say what it would take', async () => {
    const wallet = await TestWallet.funded(local)
    const { maxFee, expectedFee } = await wallet.prepare({ ...wallet.transfer('USDC', USD), maxFee: 1000n })
    expect(maxFee).toBeGreaterThan(expectedFee)
  })

  test('a wallet with no gas, or too few tokens, still gets its figures', async () => {
    const wallet = new TestWallet(local)
    await local.fund(wallet.address, 'USDC', USD)
    const noGas = await wallet.prepare(wallet.transfer('USDC', USD))
    expect(noGas).toMatchObject({ failure: null, funds: { balances: { ETH: 0n, USDC: USD } } })
    const tooMuch = await wallet.prepare(wallet.transfer('USDC', 2n * USD))
    expect(tooMuch.failure?.code).toBe('would_fail')
    expect(tooMuch.maxFee).toBeGreaterThan(0n)
    const dust = await wallet.prepare({ ...wallet.transfer('ETH', 5n), feeComesOutOfAmount: true })
    expect(dust.failure?.code).toBe('insufficient_funds')
  })
})

describe('awkward contracts', () => {
  test('a recipient that needs far more than 21,000 gas is paid', async () => {
    const wallet = await TestWallet.funded(local)
    const to = await deploy('Glutton')
    await wallet.run(wallet.transfer('ETH', ETH, to))
    expect(await local.balance(to, 'ETH')).toBe(ETH)
  })

  test('a recipient that reverts is refused, in words that are not its own', async () => {
    const wallet = await TestWallet.funded(local)
    const { failure } = await wallet.prepare(wallet.transfer('ETH', ETH, await deploy('Refuser')))
    expect(failure).toEqual({
      code: 'would_fail',
      detail: 'The transfer would fail: the recipient does not accept ETH.',
      params: {},
    })
  })

  test('a token that returns nothing moves', async () => {
    const { wallet, balance } = await holderOf('SilentToken')
    const order = wallet.transfer('USDT', USD)
    expect((await wallet.run(order)).observation).toMatchObject({ succeeded: true })
    expect(await balance(order.to)).toBe(USD)
  })

  test('a token that returns false is refused or, if it turns after the release, has failed', async () => {
    const { wallet, pause } = await holderOf('FalseToken')
    const { entries } = await wallet.release(wallet.transfer('USDT', USD))
    await pause()
    expect((await wallet.prepare(wallet.transfer('USDT', USD))).failure?.code).toBe('would_fail')
    await wallet.submit(entries)
    expect(await wallet.settle(entries)).toMatchObject([{ state: 'landed', succeeded: false, final: true }])
  })

  test("an unlisted token's contract is no recipient, but a smart wallet is", async () => {
    const chain = chainOn(local.network, [local.url])
    await expect(chain.checkRecipient(await deploy('SilentToken'))).rejects.toMatchObject({ code: 'invalid_address' })
    await expect(chain.checkRecipient(await deploy('Glutton'))).resolves.toBeUndefined()
    await expect(chain.checkRecipient(newAddress())).resolves.toBeUndefined()
  })
})

describe('a node at fault', () => {
  test('a rate limit on the simulation is not a failed simulation', async () => {
    const { url } = await proxy(local.url, ({ method }) =>
      method === 'eth_estimateGas' ? rpcError('limit exceeded', -32005) : undefined,
    )
    const wallet = await TestWallet.funded(local, chainOn(local.network, [url]))
    await expect(wallet.prepare(wallet.transfer('USDC', USD))).rejects.toMatchObject({ code: 'chain_unavailable' })
  })

  test('a node on another chain leaves no fee behind', async () => {
    const lies: Record<string, string> = { eth_chainId: '0x1', eth_maxPriorityFeePerGas: toHex(ETH) }
    const { url } = await proxy(local.url, ({ method }) => (method in lies ? { result: lies[method] } : undefined))
    const wallet = await TestWallet.funded(local, chainOn(local.network, [url, local.url]))
    expect((await wallet.prepare(wallet.transfer('USDC', USD))).maxFee).toBeLessThan(ETH)
    expect(await checkNode(local.network, endpointAt(url))).toEqual([
      expect.stringMatching(/on chain 1, but Base Sepolia is chain 84532/),
    ])
  })

  test('the doctor names missing methods, ignored overrides and wrong tokens', async () => {
    const { url } = await proxy(local.url, ({ method, params }, forward) => {
      if (method === 'eth_estimateGas') return forward({ params: params.slice(0, 2) })
      return method === 'eth_feeHistory' ? rpcError('Method not found', -32601) : undefined
    })
    const tokens = [
      { ...usdt(await deploy('SilentToken')), decimals: 18 },
      { ...usdt(newAddress()), symbol: 'NONE' },
    ]
    expect(await checkNode(extendNetwork(local.network, { tokens }), endpointAt(url))).toEqual(
      [
        /does not serve eth_feeHistory/,
        /ignores state overrides/,
        /USDT has 6 decimals, not 18/,
        /no token at NONE's address/,
      ].map((finding) => expect.stringMatching(finding)),
    )
  })
})
