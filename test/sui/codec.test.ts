import { bcs } from '@mysten/sui/bcs'
import { Ed25519Keypair } from '@mysten/sui/keypairs/ed25519'
import { Secp256k1Keypair } from '@mysten/sui/keypairs/secp256k1'
import { Secp256r1Keypair } from '@mysten/sui/keypairs/secp256r1'
import { Transaction } from '@mysten/sui/transactions'
import { fromBase64, toBase64 } from '@mysten/sui/utils'
import * as fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { assertIsVoid, assertMatchesTerms } from '../../chains/codec.ts'
import { suiCodec } from '../../chains/sui/codec.ts'
import { SUI_NETWORKS } from '../../intents/catalogue/sui.ts'
import { Problem } from '../../intents/problem.ts'
import type { Terms } from '../../intents/terms.ts'
import { startSui } from '../../src/sandbox/sui/start.ts'
import { newAddress, SUI, USDC, Wallet } from './wallet.ts'

type Data = typeof bcs.TransactionDataV1.$inferType
type Release = { terms: Terms; unsigned: string }

const [mainnet, testnet] = SUI_NETWORKS
const STRANGER = newAddress()
const releases = {} as Record<'coin' | 'token' | 'swap', Release>

beforeAll(async () => {
  const node = await startSui()
  const wallet = new Wallet(node, { SUI: [9n * SUI, 9n * SUI, 9n * SUI], USDC: [USDC, USDC] })
  node.fundAddressBalance(wallet.address, 'USDC', 50n * USDC)
  releases.coin = await wallet.release(wallet.transfer('SUI', SUI))
  releases.token = await wallet.release(wallet.transfer('USDC', 5n * USDC))
  releases.swap = await wallet.release(wallet.swap(10n * USDC, 'USDC', 'SUI'))
  await node.stop()
})

function isAccepted(terms: Terms, unsigned: string) {
  try {
    assertMatchesTerms(suiCodec, testnet, terms, [unsigned])
    return true
  } catch (error) {
    if (error instanceof Problem && error.code === 'transaction_mismatch') return false
    throw error
  }
}

/** What decides a payment, as the SDK reads it: all but the ids of objects, the nonce, and what bounds the fee. */
function substanceOf(unsigned: string) {
  const { sender, gasData, inputs, commands, expiration } = Transaction.from(unsigned).getData()
  const values = inputs.map((input) => input.Pure ?? input.FundsWithdrawal?.typeArg ?? input.Object?.$kind)
  return { sender, payer: gasData.owner, commands, values, chain: expiration?.ValidDuring?.chain }
}

describe('addresses', () => {
  const address = '0xa0ee8d6690d084f68d7198b8c43ea7e7dd6568846759e3dc4db045fbc27cb61a'

  test.each([address, ` ${address}\n`, address.toUpperCase(), address.slice(2)])('reads %j', (typed) => {
    expect(suiCodec.parseAddress(testnet, typed)).toBe(address)
  })

  test.each([
    ['0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed', /EVM address/],
    ['0x0000000000000000000000005aaeb6053f3e94c9b9a09f33669435e7ef1beaed', /padded/],
    ['EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v', /Solana/],
    [address.slice(0, -1), /has 63/],
    ['0x2', /has 1/],
    [`0x${'0'.repeat(64)}`, /zero/],
    [`0x${'f'.repeat(64)}`, /burn/],
    ['alice.sui', /SuiNS/],
    ['0x2::sui::SUI', /coin type/],
    ['0xa1ec7fc00a6f40db9693ad1415d0c193ad3906494428cf252621037bd7117e29', /token USDC/],
    [testnet.pools[0].address, /DeepBook/],
    ['', /64 hexadecimal/],
  ])('refuses %j', (typed, cause) => {
    expect(() => suiCodec.parseAddress(testnet, typed)).toThrow(cause)
  })
})

describe.each(['coin', 'token', 'swap'] as const)('decoding a %s payment', (name) => {
  const programOf = (data: Data) => data.kind.ProgrammableTransaction ?? expect.unreachable()
  const gasCoin = { $kind: 'GasCoin', GasCoin: true } as const
  const takeGas = { $kind: 'TransferObjects', TransferObjects: { objects: [gasCoin], address: gasCoin } }

  test.each<[string, (data: Data) => unknown]>([
    ['another sender', (data) => Object.assign(data, { sender: STRANGER })],
    ['a sponsor', (data) => Object.assign(data.gasData, { owner: STRANGER })],
    ['a larger budget', (data) => Object.assign(data.gasData, { budget: `${BigInt(data.gasData.budget) + 1n}` })],
    ['no expiry', (data) => Object.assign(data, { expiration: { None: true } })],
    ['a far expiry', (data) => Object.assign(data.expiration.ValidDuring ?? {}, { maxEpoch: '1002' })],
    [
      'one more command',
      (data) => Object.assign(programOf(data), { commands: [...programOf(data).commands, takeGas] }),
    ],
    ['one command fewer', (data) => programOf(data).commands.pop()],
    ['one more input', (data) => programOf(data).inputs.push({ $kind: 'Pure', Pure: { bytes: 'AA==' } })],
  ])('refuses %s', (_, tamper) => {
    const { terms, unsigned } = releases[name]
    const parsed = bcs.TransactionData.fromBase64(unsigned)
    tamper(parsed.V1)
    expect(isAccepted(terms, bcs.TransactionData.serialize(parsed).toBase64())).toBe(false)
  })

  test('refuses it on the other network, as a void, twice over, or with bytes after it', () => {
    const { terms, unsigned } = releases[name]
    expect(() => assertMatchesTerms(suiCodec, mainnet, terms, [unsigned])).toThrow(/not a plain/)
    expect(() => assertIsVoid(suiCodec, testnet, terms, unsigned)).toThrow(/move nothing/)
    expect(() => assertMatchesTerms(suiCodec, testnet, terms, [unsigned, unsigned])).toThrow(/exactly one/)
    expect(isAccepted(terms, toBase64(Uint8Array.of(...fromBase64(unsigned), 0)))).toBe(false)
  })

  test('accepts no changed byte that alters the payment', async () => {
    const { terms, unsigned } = releases[name]
    const bytes = fromBase64(unsigned)
    const expected = substanceOf(unsigned)
    const masks = await fc.sample(fc.integer({ min: 1, max: 255 }), { seed: 7, numRuns: bytes.length })
    for (const [index, byte] of bytes.entries()) {
      const changed = toBase64(bytes.with(index, byte ^ (masks[index] ?? 1)))
      if (!isAccepted(terms, changed)) continue
      const actual = substanceOf(changed)
      const { action, maxFee } = suiCodec.decode(testnet, terms, [changed])
      const isStricter =
        action.kind === 'swap' && terms.kind === 'swap' && action.minReceived > BigInt(terms.minReceived)
      expect(isStricter ? { ...actual, values: expected.values } : actual).toEqual(expected)
      expect(maxFee).toBeLessThanOrEqual(BigInt(terms.maxFee))
    }
  })
})

test('arbitrary bytes and text are refused, never a crash', async () => {
  const start = fromBase64(releases.swap.unsigned)
  const spliced = fc
    .tuple(fc.nat(start.length - 100), fc.uint8Array({ maxLength: 300 }))
    .map(([length, rest]) => toBase64(Uint8Array.of(...start.subarray(0, length), ...rest)))
  const refuses = fc.property(fc.oneof(spliced, fc.string()), (text) => !isAccepted(releases.swap.terms, text))
  await fc.assert(refuses, { seed: 7, numRuns: 1000 })
  const deepType = toBase64(Uint8Array.of(0, 0, 1, 2, 0, ...Array(8).fill(0), 0, ...Array(60_000).fill(6)))
  expect([deepType, 'A'.repeat(1_000_000)].map((text) => isAccepted(releases.swap.terms, text))).toEqual([false, false])
})

test.each([Ed25519Keypair, Secp256k1Keypair, Secp256r1Keypair])('checks a signature by %o', async (Keypair) => {
  const { unsigned } = releases.coin
  const keypair = Keypair.generate()
  const from = keypair.toSuiAddress()
  const { signature } = await keypair.signTransaction(fromBase64(unsigned))
  expect(await suiCodec.checkSigned(testnet, from, unsigned, signature)).toBe(
    await Transaction.from(unsigned).getDigest(),
  )

  const ofMessage = (await keypair.signPersonalMessage(fromBase64(unsigned))).signature
  for (const [signer, bytes, signed] of [
    [STRANGER, unsigned, signature],
    [from, releases.token.unsigned, signature],
    [from, unsigned, ofMessage],
    [from, unsigned, 'not base64'],
  ] as const) {
    await expect(suiCodec.checkSigned(testnet, signer, bytes, signed)).rejects.toMatchObject({
      code: 'transaction_mismatch',
    })
  }
})
