import * as fc from 'fast-check'
import {
  bytesToHex,
  concat,
  getAddress,
  type Hex,
  hexToBytes,
  keccak256,
  maxUint256,
  parseTransaction,
  serializeTransaction,
  toHex,
} from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { describe, expect, test } from 'vitest'
import { assertIsVoid, assertMatchesTerms } from '../../chains/codec.ts'
import type { EvmCall } from '../../chains/evm/call.ts'
import { evmCodec } from '../../chains/evm/codec.ts'
import { type Envelope, readUnsigned, writeUnsigned } from '../../chains/evm/envelope.ts'
import { GAS_METER_CODE } from '../../chains/evm/joint-estimates.ts'
import { READER_CODE } from '../../chains/evm/one-call.ts'
import { SIMULATOR_CODE } from '../../chains/evm/simulation.ts'
import { approveCall, contractOf, transferCall } from '../../chains/evm/tokens.ts'
import { routerCall } from '../../chains/evm/venues/uniswap-codec.ts'
import type { Trade } from '../../chains/evm/venues/venue.ts'
import { wrapperCall } from '../../chains/evm/venues/wrapper-codec.ts'
import { EVM_NETWORKS } from '../../intents/catalogue/evm.ts'
import { type Asset, requireAsset } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import type { Terms } from '../../intents/terms.ts'
import { compile } from './solidity.ts'

const [network] = EVM_NETWORKS
const [ETH, USDC, USDT, WETH] = ['ETH', 'USDC', 'USDT', 'WETH'].map((symbol) => requireAsset(network, symbol)) as [
  Asset,
  Asset,
  Asset,
  Asset,
]
const wallet = privateKeyToAccount(`0x${'11'.repeat(32)}`)
const stranger = privateKeyToAccount(`0x${'22'.repeat(32)}`)
const ALICE = '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed'
const MISMATCH = expect.objectContaining({ code: 'transaction_mismatch' })

const common = { network: network.id, from: wallet.address, amount: '1000', maxFee: '3000000' }
const transferTerms = (asset: Asset): Terms => ({
  ...common,
  kind: 'transfer',
  asset: asset.symbol,
  to: { contact: 'ct_1', version: 1, name: 'Alice', address: ALICE },
})
const swapTerms = (sell: Asset, buy: Asset): Terms => ({
  ...common,
  kind: 'swap',
  sell: sell.symbol,
  buy: buy.symbol,
  minReceived: '900',
})
const FEES = { chainId: 1, gas: 100_000n, maxFeePerGas: 10n, maxPriorityFeePerGas: 1n }
const encode = (...calls: (EvmCall & Partial<Envelope>)[]) =>
  calls.map((call, index) => writeUnsigned({ ...FEES, nonce: 7 + index, ...call }))
const approve = (amount: bigint, spender: string = network.uniswap.router, token = USDC) =>
  approveCall(contractOf(network, token), spender, amount)
const check = (terms: Terms, unsigned: string[]) => () => assertMatchesTerms(evmCodec, network, terms, unsigned)

function swap(sell: Asset, buy: Asset, changes: Partial<Trade> = {}): EvmCall {
  const route = [{ tokenIn: contractOf(network, sell), tokenOut: contractOf(network, buy), fee: 500 }]
  const trade = { from: wallet.address, amount: 1000n, minReceived: 900n, deadline: 1_800_000_000n, ...changes }
  return routerCall(network, { sell, buy }, route, trade)
}

const RELEASES: [string, Terms, Hex[]][] = [
  ['a coin transfer', transferTerms(ETH), encode(transferCall(ETH, ALICE, 1000n))],
  ['a token transfer', transferTerms(USDC), encode(transferCall(USDC, ALICE, 1000n))],
  ['a wrapped coin transfer', transferTerms(WETH), encode(transferCall(WETH, ALICE, 1000n))],
  ['a sale of the coin', swapTerms(ETH, USDC), encode(swap(ETH, USDC))],
  ['a purchase of the coin', swapTerms(USDC, ETH), encode(approve(0n), approve(1000n), swap(USDC, ETH))],
  ['a swap of tokens', swapTerms(USDC, USDT), encode(approve(1000n), swap(USDC, USDT))],
  ['wrapping', swapTerms(ETH, WETH), encode(wrapperCall(network, ETH, 1000n))],
  ['unwrapping', swapTerms(WETH, ETH), encode(wrapperCall(network, WETH, 1000n))],
]

test.each(Object.entries({ Reader: READER_CODE, Simulator: SIMULATOR_CODE, GasMeter: GAS_METER_CODE }))(
  '%s is its source, compiled',
  (name, code) => {
    expect(compile(new URL(`../../chains/evm/${name}.sol`, import.meta.url))(name).runtime).toBe(code)
  },
)

describe('addresses', () => {
  // From EIP-55.
  test.each([
    '0x52908400098527886E0F7030069857D2E4169EE7',
    '0xde709f2102306220921060314715629080e2fb77',
    '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed',
    '0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359',
    '0xdbF03B407c01E7cD3CBea99509d93f8DDDC8C6FB',
    '0xD1220A0cf47c7B9Be7A2E6BA89F429762e7b9aDb',
  ])('%s reads the same however it is typed', (address) => {
    for (const typed of [address, address.toLowerCase(), address.toUpperCase(), ` ${address}\r\n`]) {
      expect(evmCodec.parseAddress(network, typed)).toBe(address)
    }
  })

  test.each([
    [ALICE.replace('aA', 'Aa'), /checksum/],
    [ALICE.slice(0, -1), /39 digits/],
    [ALICE.slice(2), /lacks its 0x/],
    [`0x${'ab'.repeat(32)}`, /Sui/],
    ['EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v', /Solana/],
    ['alice.eth', /Names/],
    ['', /40 hex digits/],
    [`0x${'0'.repeat(40)}`, /burn/],
    ['0x000000000000000000000000000000000000dEaD', /burn/],
    ['0x4200000000000000000000000000000000000016', /system/],
    [String(USDC.address), /USDC on Ethereum/],
    ['0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913', /USDC on Base/],
    [network.uniswap.router, /Uniswap/],
  ])('%s is refused with its cause', (typed, cause) => {
    const refusal = expect.objectContaining({ code: 'invalid_address', message: expect.stringMatching(cause) })
    expect(() => evmCodec.parseAddress(network, typed)).toThrow(refusal)
  })

  test("the catalogue's addresses all carry their checksum", () => {
    const listed = EVM_NETWORKS.flatMap(({ assets, uniswap }) => [
      ...assets.flatMap(({ address }) => address ?? []),
      ...Object.values(uniswap),
    ])
    expect(listed.map((address) => getAddress(address))).toEqual(listed)
  })
})

describe('decoding', () => {
  test.each(RELEASES)('accepts %s', (_, terms, unsigned) => {
    expect(check(terms, unsigned)).not.toThrow()
  })

  const payment = transferCall(USDC, ALICE, 1000n)
  test.each<[string, Hex[]]>([
    ['nothing', []],
    ['another recipient', encode(transferCall(USDC, stranger.address, 1000n))],
    ['another amount', encode(transferCall(USDC, ALICE, 1001n))],
    ['another token', encode(transferCall(USDT, ALICE, 1000n))],
    ['an unknown contract', encode({ ...payment, to: stranger.address })],
    ['an approval', encode(approve(1000n, ALICE))],
    ['coin alongside', encode({ ...payment, value: 1n })],
    ['trailing data', encode({ ...payment, data: concat([payment.data, '0x00']) })],
    ['another network', encode({ ...payment, chainId: 10 })],
    ['a higher fee', encode({ ...payment, maxFeePerGas: 31n })],
    ['paying twice', encode(payment, payment)],
    [
      'an access list',
      [serializeTransaction({ ...FEES, ...payment, accessList: [{ address: ALICE, storageKeys: [] }] })],
    ],
    ['a deployment', [serializeTransaction({ ...FEES, data: payment.data })]],
  ])('refuses a transfer that is %s', (_, unsigned) => {
    expect(check(transferTerms(USDC), unsigned)).toThrow(MISMATCH)
  })

  test.each<[string, Asset, Hex[]]>([
    ['pays someone else', USDT, encode(approve(1000n), swap(USDC, USDT, { from: stranger.address }))],
    ['unwraps to someone else', ETH, encode(approve(1000n), swap(USDC, ETH, { from: stranger.address }))],
    ['accepts less', ETH, encode(approve(1000n), swap(USDC, ETH, { minReceived: 899n }))],
    ['sells more', ETH, encode(approve(1001n), swap(USDC, ETH, { amount: 1001n }))],
    ['stays wrapped', ETH, encode(approve(1000n), swap(USDC, WETH))],
    ['allows without limit', ETH, encode(approve(maxUint256), swap(USDC, ETH))],
    ['allows a stranger', ETH, encode(approve(1000n, stranger.address), swap(USDC, ETH))],
    ['allows another token', ETH, encode(approve(1000n, network.uniswap.router, USDT), swap(USDC, ETH))],
    ['allows after it swaps', ETH, encode({ ...approve(1000n), nonce: 9 }, swap(USDC, ETH))],
    ['follows a transfer', ETH, encode(payment, swap(USDC, ETH))],
    ['goes to another router', ETH, encode({ ...swap(USDC, ETH), to: stranger.address })],
  ])('refuses a swap that %s', (_, buy, unsigned) => {
    expect(check(swapTerms(USDC, buy), unsigned)).toThrow(MISMATCH)
  })

  test('a void moves nothing and calls nobody', () => {
    const asVoid = (call: Partial<Envelope>) => () =>
      assertIsVoid(
        evmCodec,
        network,
        transferTerms(ETH),
        encode({ to: wallet.address, value: 0n, data: '0x', ...call })[0] as Hex,
      )
    expect(asVoid({})).not.toThrow()
    for (const call of [{ value: 1n }, { to: ALICE }, { data: '0x01' }] as const) {
      expect(asVoid(call)).toThrow(MISMATCH)
    }
    // Its base fee may follow the market as far as the fee ceiling. Its tip is the host's choice, and may not.
    expect(asVoid({ maxFeePerGas: 10n ** 9n })).not.toThrow()
    expect(asVoid({ maxFeePerGas: 10n ** 9n, maxPriorityFeePerGas: 301n })).toThrow(MISMATCH)
    expect(asVoid({ maxFeePerGas: 10n ** 13n })).toThrow(MISMATCH)
  })

  test.each(RELEASES)('no changed byte alters %s', async (_, terms, unsigned) => {
    // A swap may differ in its deadline, fee tier and a higher minimum, which are all within its terms.
    const essence = (all: string[]) => ({ ...evmCodec.decode(network, terms, all).action, minReceived: null })
    const targets = (all: string[]) =>
      all.map(readUnsigned).map(({ to, value, chainId, data }) => [to, value, chainId, data.length])
    const edit = fc.tuple(fc.nat(), fc.nat(), fc.nat(2), fc.uint8Array({ maxLength: 2 }))
    const property = fc.property(edit, ([which, at, removed, inserted]) => {
      const bytes = [...hexToBytes(unsigned[which % unsigned.length] as Hex)]
      const edited = bytesToHex(Uint8Array.from(bytes.toSpliced(at % bytes.length, removed, ...inserted)))
      const changed = unsigned.with(which % unsigned.length, edited)
      try {
        check(terms, changed)()
      } catch (error) {
        expect(error).toBeInstanceOf(Problem)
        return
      }
      expect([essence(changed), targets(changed)]).toEqual([essence(unsigned), targets(unsigned)])
    })
    await fc.assert(property, { seed: 1559, numRuns: 600 })
  })

  test('any text at all is a mismatch, not a crash', async () => {
    const text = fc.oneof(
      fc.string(),
      fc.uint8Array().map((bytes) => concat(['0x02', bytesToHex(bytes)])),
    )
    await fc.assert(
      fc.property(text, (typed) => {
        expect(check(transferTerms(ETH), [typed])).toThrow(MISMATCH)
      }),
      { seed: 1559 },
    )
    expect(check(transferTerms(ETH), [`0x02${'c1'.repeat(1_000_000)}`])).toThrow(/too long/)
  })
})

describe('a signed transaction', () => {
  const call = transferCall(USDC, ALICE, 1000n)
  const envelope = { ...FEES, ...call, nonce: 0 }
  const checkSigned = (signed: string) => evmCodec.checkSigned(network, wallet.address, writeUnsigned(envelope), signed)

  test.each([
    ['as released', envelope],
    ['with higher fees and gas', { ...envelope, gas: 200_000n, maxFeePerGas: 999n, maxPriorityFeePerGas: 99n }],
    ['with a legacy gas price', { ...call, chainId: 1, nonce: 0, gas: 100_000n, gasPrice: 5n }],
  ])('is accepted %s', async (_, transaction) => {
    const signed = await wallet.signTransaction(transaction)
    expect(await checkSigned(signed)).toBe(keccak256(signed))
    expect(await checkSigned(signed.toUpperCase())).toBe(keccak256(signed))
  })

  test.each<[string, () => Promise<string>]>([
    ['unsigned', async () => writeUnsigned(envelope)],
    ['cut short', async () => (await wallet.signTransaction(envelope)).slice(0, -2)],
    ['from a stranger', () => stranger.signTransaction(envelope)],
    ['at another nonce', () => wallet.signTransaction({ ...envelope, nonce: 1 })],
    ['for another network', () => wallet.signTransaction({ ...envelope, chainId: 10 })],
    ['for any network', () => wallet.signTransaction({ ...call, nonce: 0, gas: 100_000n, gasPrice: 5n })],
    ['carrying coin', () => wallet.signTransaction({ ...envelope, value: 1n })],
    ['for another amount', () => wallet.signTransaction({ ...envelope, ...transferCall(USDC, ALICE, 1n) })],
    [
      'also a delegation',
      async () => {
        const authorization = await wallet.signAuthorization({ address: ALICE, chainId: 1, nonce: 1 })
        return wallet.signTransaction({ ...envelope, authorizationList: [authorization] })
      },
    ],
    [
      'the high twin of its signature',
      async () => {
        const { r = '0x', s = '0x', yParity = 0 } = parseTransaction(await wallet.signTransaction(envelope))
        const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n
        return serializeTransaction(envelope, { r, s: toHex(order - BigInt(s)), yParity: 1 - yParity })
      },
    ],
  ])('is refused when it is %s', async (_, sign) => {
    await expect(checkSigned(await sign())).rejects.toEqual(MISMATCH)
  })
})
