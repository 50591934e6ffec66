import type { Instruction } from '@solana/kit'
import { VersionedTransaction } from '@solana/web3.js'
import { afterAll, beforeEach, describe, expect, it } from 'vitest'
import { tokenAccountOf } from '../../chains/solana/addresses.ts'
import { createSolanaChain } from '../../chains/solana/chain.ts'
import { swapFrame, transferInstructions } from '../../chains/solana/payment.ts'
import type { Landing } from '../../chains/transaction.ts'
import { usdt } from '../../intents/catalogue/assets.ts'
import { type Asset, requireAsset } from '../../intents/network.ts'
import { type BuildReply, toApi, writable } from '../../src/sandbox/solana/jupiter-api.ts'
import { startSolana } from '../../src/sandbox/solana/start.ts'
import { chainOn, newAddress, RENT_FLOOR, SOL, TOKEN_ACCOUNT_RENT, USD, unitPriceOf, Wallet } from './harness.ts'
import { nodeInFrontOf, serve } from './proxy.ts'

const [devnet, mainnet] = await Promise.all([startSolana('solana-devnet'), startSolana('solana')])
const HOLDINGS = { SOL: 10n * SOL, USDC: 1000n * USD }
afterAll(() => Promise.all([devnet.stop(), mainnet.stop()]))
beforeEach(async () => void (await Promise.all([devnet.setNativePrice(100), mainnet.setNativePrice(100)])))

type Holdings = Record<string, bigint>
const onMeteora = (holdings: Holdings = HOLDINGS) => Wallet.holding(devnet, holdings)
function onJupiter(
  holdings: Holdings = HOLDINGS,
  { usesSharedAccounts = false, tamper = (_reply: BuildReply, _maxAccounts: number): unknown => null } = {},
) {
  Object.assign(mainnet.jupiter, { usesSharedAccounts, tamper, unitPrice: 5000n, leastAccounts: 0 })
  return Wallet.holding(mainnet, holdings)
}

describe.each([
  ['Meteora', onMeteora],
  ['Jupiter', onJupiter],
  ["Jupiter's shared accounts", (holdings?: Holdings) => onJupiter(holdings, { usesSharedAccounts: true })],
])('a swap on %s', (_venue, newWallet) => {
  it('sells SOL, and opens the account for what it buys', async () => {
    const wallet = await newWallet({ SOL: 10n * SOL })
    const { landing, prepared } = await wallet.pay(wallet.swap('SOL', 'USDC', SOL))
    expect(landing.received).toBe(prepared.swap?.expectedReceived)
    expect(Number(landing.received) / 1e6).toBeCloseTo(99.95, 2)
    expect(landing.fee).toBe(prepared.expectedFee)
    expect(landing.fee).toBeGreaterThan(TOKEN_ACCOUNT_RENT)
    expect(await wallet.balance('USDC')).toBe(landing.received)
    expect(await wallet.balance('SOL')).toBe(9n * SOL - landing.fee)
  })

  it('buys SOL, unwrapped', async () => {
    const wallet = await newWallet()
    const { landing } = await wallet.pay(wallet.swap('USDC', 'SOL', 100n * USD))
    expect(Number(landing.received) / 1e9).toBeCloseTo(0.9995, 4)
    expect(landing.fee).toBeLessThan(10_000n)
    expect(await wallet.balance('USDC')).toBe(900n * USD)
    expect(await wallet.balance('SOL')).toBe(10n * SOL + (landing.received ?? 0n) - landing.fee)
  })

  it('does not count SOL that was wrapped beforehand as its return', async () => {
    const wallet = await newWallet()
    const sol = requireAsset(wallet.chain.network, 'SOL')
    wallet.local.node.bank.addTokens(tokenAccountOf(wallet.address, sol), wallet.address, sol, 3n * SOL)
    const { landing } = await wallet.pay(wallet.swap('USDC', 'SOL', 100n * USD))
    expect(Number(landing.received) / 1e9).toBeCloseTo(0.9995, 4)
    expect(wallet.local.node.bank.token(tokenAccountOf(wallet.address, sol))?.amount).toBe(3n * SOL)
  })

  it('buys at least a stated amount', async () => {
    const wallet = await newWallet()
    const order = wallet.swap('USDC', 'SOL', 100n * USD, { type: 'buy', minReceived: SOL, slippageBps: 50 })
    const { landing, terms } = await wallet.pay(order)
    expect(terms).toMatchObject({ minReceived: `${SOL}` })
    expect(landing.received).toBeGreaterThan(SOL)
    expect(BigInt(terms.amount)).toBeLessThan(101n * USD)
  })

  it('sells all the SOL that it can, also minutes later', async () => {
    const wallet = await newWallet({ SOL })
    const order = { ...wallet.swap('SOL', 'USDC', SOL), feeComesOutOfAmount: true }
    const { amount, maxFee, swap } = await wallet.prepare(order)
    expect(amount + maxFee).toBe(SOL)
    await wallet.local.advance(600)
    await wallet.pay({
      ...order,
      amount,
      maxFee,
      feeComesOutOfAmount: false,
      goal: { type: 'terms', minReceived: swap?.minReceived ?? 0n },
    })
    expect(await wallet.balance('SOL')).toBeGreaterThanOrEqual(RENT_FLOOR)
    expect(await wallet.balance('SOL')).toBeLessThan(SOL / 200n)
  })

  it('lands five at once', async () => {
    const wallet = await newWallet()
    await Promise.all(Array.from({ length: 5 }, () => wallet.pay(wallet.swap('USDC', 'SOL', 10n * USD))))
    expect(await wallet.balance('USDC')).toBe(950n * USD)
  })

  it('is refused if the price moves before release, and fails for its fee if it moves after', async () => {
    const wallet = await newWallet()
    const order = wallet.swap('SOL', 'USDC', SOL)
    const { entry, prepared } = await wallet.release(order)
    await wallet.local.setNativePrice(99)
    const goal = { type: 'terms', minReceived: prepared.swap?.minReceived ?? 0n } as const
    await expect(wallet.prepare({ ...order, goal })).rejects.toMatchObject({ code: 'price_moved' })
    const landing = (await wallet.observationOf(await wallet.submit(entry))) as Landing
    expect(landing).toMatchObject({ succeeded: false, received: null })
    expect(await wallet.balance('SOL')).toBe(HOLDINGS.SOL - landing.fee)
    expect(await wallet.balance('USDC')).toBe(HOLDINGS.USDC)
  })

  it('is quoted to an empty wallet', async () => {
    const wallet = await newWallet({})
    const { swap, failure } = await wallet.prepare(wallet.swap('SOL', 'USDC', SOL))
    expect(Number(swap?.expectedReceived) / 1e6).toBeCloseTo(99.95, 2)
    expect(failure?.code).toBe('would_fail')
  })

  it('is refused when too small to return anything', async () => {
    const wallet = await newWallet()
    await expect(wallet.prepare(wallet.swap('SOL', 'USDC', 5n))).rejects.toMatchObject({ code: 'below_venue_minimum' })
  })
})

describe('Meteora', () => {
  it('trades only the listed pools', async () => {
    const wallet = await onMeteora()
    expect(await wallet.chain.tradablePairs()).toEqual([['SOL', 'USDC']])
    await expect(wallet.prepare(wallet.swap('USDC', 'PYUSD', USD))).rejects.toMatchObject({ code: 'no_pool' })
  })

  it('refuses a listed pool that is not one', async () => {
    const chain = createSolanaChain({
      network: { ...devnet.node.network, pools: [{ address: newAddress(), base: 'SOL', quote: 'USDC' }] },
      nodes: [{ url: devnet.url, timeoutMs: 5000, maxBatchCalls: 10 }],
      jupiter: { url: '', apiKey: undefined },
      now: Date.now,
    })
    const wallet = await Wallet.holding(devnet, HOLDINGS, chain)
    await expect(wallet.prepare(wallet.swap('SOL', 'USDC', SOL))).rejects.toMatchObject({ code: 'no_pool' })
  })

  it('refuses to buy more than the pool holds', async () => {
    devnet.market.setPrice(100, 9)
    const wallet = await onMeteora()
    const order = wallet.swap('USDC', 'SOL', 1000n * USD, { type: 'buy', minReceived: 10n * SOL, slippageBps: 50 })
    await expect(wallet.prepare(order)).rejects.toMatchObject({ code: 'price_gap' })
  })

  it("shows a thin pool by the gap to the pool's own price", async () => {
    devnet.market.setPrice(100, 9)
    const wallet = await onMeteora()
    const { swap } = await wallet.prepare(wallet.swap('SOL', 'USDC', SOL))
    expect(Number(swap?.receivedAtPoolPrice) / 1e6).toBeCloseTo(100, 3)
    expect(Number(swap?.expectedReceived) / 1e6).toBeCloseTo(89.955, 3)
  })
})

describe('Jupiter', () => {
  const stranger = newAddress()
  const editData = (edit: (data: Buffer) => unknown) => (reply: BuildReply) => {
    const data = Buffer.from(reply.swapInstruction.data, 'base64')
    edit(data)
    reply.swapInstruction.data = data.toString('base64')
  }
  const setAccount =
    (at: number, account = writable(stranger)) =>
    (reply: BuildReply) => {
      reply.swapInstruction.accounts[at] = account
    }
  const takerOf = (reply: BuildReply) => reply.swapInstruction.accounts[0]?.pubkey ?? ''
  const sol = requireAsset(mainnet.node.network, 'SOL')
  const payStranger = (reply: BuildReply) =>
    toApi(
      transferInstructions({ from: takerOf(reply), to: stranger, asset: sol, amount: SOL }, false)[0] as Instruction,
    )
  const opening = (asset: Asset) => (reply: BuildReply) => {
    const { before } = swapFrame({ from: takerOf(reply), sell: asset, buy: asset }, 0n, [asset])
    reply.setupInstructions.push(...before.map(toApi))
  }

  it.each<[string, (reply: BuildReply) => unknown]>([
    ['another recipient', setAccount(2)],
    ['a redirected return', setAccount(7)],
    ['another source', setAccount(1)],
    ['another mint', setAccount(4)],
    ['a second signer', setAccount(12, { ...writable(stranger), isSigner: true })],
    ['another amount', editData((data) => data.writeBigUInt64LE(2n * SOL, 8))],
    ['a lower quote in the bytes', editData((data) => data.writeBigUInt64LE(1n, 16))],
    ['a looser slippage', editData((data) => data.writeUInt16LE(51, 24))],
    ['a platform fee', editData((data) => data.writeUInt16LE(1, 26))],
    ['a fee on the surplus', editData((data) => data.writeUInt16LE(1, 28))],
    ['an unknown instruction', editData((data) => data.fill(7, 0, 8))],
    [
      'cut-off data',
      (reply) => Object.assign(reply.swapInstruction, { data: reply.swapInstruction.data.slice(0, 16) }),
    ],
    ['another program', (reply) => Object.assign(reply.swapInstruction, { programId: stranger })],
    ['one more set-up step', (reply) => reply.setupInstructions.push(payStranger(reply))],
    ['one more other step', (reply) => reply.otherInstructions.push(payStranger(reply))],
    ['a step among the budget', (reply) => reply.computeBudgetInstructions.push(payStranger(reply))],
    ['a tip', (reply) => Object.assign(reply, { tipInstruction: payStranger(reply) })],
    ['a clean-up to a stranger', (reply) => reply.cleanupInstruction?.accounts.splice(1, 1, writable(stranger))],
    ['an account for an unknown token', opening(usdt(stranger))],
    [
      'too many accounts',
      (reply) => reply.swapInstruction.accounts.push(...Array.from({ length: 60 }, () => writable(newAddress()))),
    ],
    ['no swap', (reply) => Object.assign(reply, { swapInstruction: null })],
  ])('has a quote with %s refused', async (_name, tamper) => {
    const wallet = await onJupiter(HOLDINGS, { tamper })
    await expect(wallet.prepare(wallet.swap('SOL', 'USDC', SOL))).rejects.toMatchObject({ code: 'bad_quote' })
  })

  it('is refused a route whose simulation takes another token', async () => {
    const held = (amount: string) => [
      { accountIndex: 40, mint: stranger, owner: wallet.address, uiTokenAmount: { amount } },
    ]
    mainnet.jupiter.tamper = () => {}
    const node = await nodeInFrontOf(mainnet.url)
    const chain = chainOn(mainnet, { urls: [node.url] })
    const wallet = await Wallet.holding(mainnet, HOLDINGS, chain)
    const balances = { preBalances: [], postBalances: [], preTokenBalances: held('5'), postTokenBalances: held('4') }
    const value = { err: null, fee: 5000, replacementBlockhash: {}, ...balances }
    node.answers.simulateTransaction = { result: { context: { slot: 1 }, value } }
    await expect(wallet.prepare(wallet.swap('USDC', 'SOL', USD))).rejects.toThrow(/takes more from the wallet/)
  })

  it("is held to the simulation's return, whatever it promises", async () => {
    const understate = (reply: BuildReply) => {
      editData((data) => data.writeBigUInt64LE(USD, 16))(reply)
      reply.outAmount = `${USD}`
    }
    const wallet = await onJupiter(HOLDINGS, { tamper: understate })
    const { prepared } = await wallet.release(wallet.swap('SOL', 'USDC', SOL))
    expect(prepared.swap?.minReceived).toBeGreaterThan(99n * USD)
  })

  it('may sync wrapped SOL without the rent sysvar, as older clients do', async () => {
    const wallet = await onJupiter(HOLDINGS, { tamper: (reply) => reply.setupInstructions.at(-1)?.accounts.splice(1) })
    const { landing } = await wallet.pay(wallet.swap('SOL', 'USDC', SOL))
    expect(landing.received).toBeGreaterThan(99n * USD)
  })

  it('may pass through a listed token, whose rent is in the fee', async () => {
    const wallet = await onJupiter(HOLDINGS, { tamper: opening(requireAsset(mainnet.node.network, 'USDT')) })
    const { landing, entry } = await wallet.pay(wallet.swap('USDC', 'SOL', 100n * USD))
    expect(landing.fee).toBeGreaterThan(TOKEN_ACCOUNT_RENT)
    expect(Number(landing.received) / 1e9).toBeCloseTo(0.9995, 4)
    expect(
      VersionedTransaction.deserialize(Buffer.from(entry.unsigned, 'base64')).message.addressTableLookups,
    ).toHaveLength(1)
  })

  it('is given room for a pair that has no short route', async () => {
    const wallet = await onJupiter()
    mainnet.jupiter.leastAccounts = 50
    const { landing } = await wallet.pay(wallet.swap('SOL', 'USDC', SOL))
    expect(landing.received).toBeGreaterThan(99n * USD)
  })

  it.each([
    ['the floor on a quiet chain', 0, 5000n, 10_000n],
    ["what the route's accounts cost to write", 300_000, 5000n, 300_000n],
    ['what Jupiter suggests', 0, 91_860n, 91_860n],
    ['no more than the cap', 0, 50_000_000n, 1_000_000n],
  ])('bids %s', async (_, going, suggested, bid) => {
    const wallet = await onJupiter()
    mainnet.node.unitPrice = going
    mainnet.jupiter.unitPrice = suggested
    const { entry } = await wallet.release(wallet.swap('USDC', 'SOL', 100n * USD))
    mainnet.node.unitPrice = 0
    expect(unitPriceOf(entry.unsigned)).toBe(bid)
  })

  it('is asked for a simpler route when its best opens an account for an unlisted token', async () => {
    const asked: number[] = []
    const tamper = (reply: BuildReply, maxAccounts: number) => {
      asked.push(maxAccounts)
      if (maxAccounts > 20) opening(usdt(stranger))(reply)
    }
    const wallet = await onJupiter(HOLDINGS, { tamper })
    const order = wallet.swap('USDC', 'SOL', 90n * USD, { type: 'buy', minReceived: SOL, slippageBps: 50 })
    const { landing } = await wallet.pay(order)
    expect(landing.received).toBeGreaterThan(SOL)
    expect(landing.fee).toBeLessThan(10_000n)
    expect(asked).toEqual([50, 35, 20, 20])
  })

  it('is asked for a simpler route when its best is too long to send', async () => {
    const tamper = (reply: BuildReply) => Object.assign(reply, { addressesByLookupTableAddress: null })
    const wallet = await onJupiter(HOLDINGS, { tamper })
    const { landing } = await wallet.pay(wallet.swap('SOL', 'USDC', SOL))
    expect(landing.received).toBeGreaterThan(99n * USD)
  })

  it.each([
    ['has', { ...HOLDINGS, USDT: USD }, [50]],
    ['lacks', HOLDINGS, [50, 35]],
  ])(
    'keeps to the approved fee when a new route passes through an account that the wallet %s',
    async (_, holdings, limits) => {
      const wallet = await onJupiter(holdings)
      const order = wallet.swap('USDC', 'SOL', 100n * USD)
      const { maxFee, swap } = await wallet.prepare(order)
      const asked: number[] = []
      mainnet.jupiter.tamper = (reply, maxAccounts) => {
        if (asked.push(maxAccounts) === 1) opening(requireAsset(mainnet.node.network, 'USDT'))(reply)
      }
      const goal = { type: 'terms', minReceived: swap?.minReceived ?? 0n } as const
      const { prepared, landing } = await wallet.pay({ ...order, maxFee, goal })
      expect([prepared.maxFee, landing.succeeded, asked]).toEqual([maxFee, true, limits])
    },
  )

  it.each([
    [400, 'no_pool'],
    [429, 'chain_unavailable'],
    [500, 'chain_unavailable'],
  ])('answering %i is %s', async (status, code) => {
    const jupiterUrl = await serve((request, response) =>
      response.writeHead(request.headers['x-api-key'] === 'test-key' ? status : 200).end('{}'),
    )
    const wallet = await Wallet.holding(mainnet, HOLDINGS, chainOn(mainnet, { jupiterUrl }))
    await expect(wallet.prepare(wallet.swap('SOL', 'USDC', SOL))).rejects.toMatchObject({ code })
  })
})
