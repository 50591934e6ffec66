import { base58 } from '@scure/base'
import {
  AddressLookupTableAccount,
  ComputeBudgetProgram,
  Keypair,
  PublicKey,
  SystemProgram,
  type TransactionInstruction,
  TransactionMessage,
  VersionedTransaction,
} from '@solana/web3.js'
import * as fc from 'fast-check'
import { afterAll, describe, expect, it } from 'vitest'
import { assertMatchesTerms } from '../../chains/codec.ts'
import { mintOf, tokenAccountOf, tokenProgramOf } from '../../chains/solana/addresses.ts'
import { solanaCodec } from '../../chains/solana/codec.ts'
import { readTransaction } from '../../chains/solana/message.ts'
import { tokensGained } from '../../chains/solana/receipt.ts'
import { requireAsset } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import type { Terms } from '../../intents/terms.ts'
import { startSolana } from '../../src/sandbox/solana/start.ts'
import { newAddress, SOL, USD, Wallet } from './harness.ts'

const SEED = 20_270_102
const local = await startSolana()
const { network } = local.node
const wallet = await Wallet.holding(local, { SOL: 10n * SOL, USDC: 100n * USD, PYUSD: 100n * USD })
const payerKey = wallet.keypair.publicKey
const stranger = new PublicKey(newAddress())
const sol = requireAsset(network, 'SOL')
const releases = {
  'a SOL transfer': await wallet.release(wallet.transfer('SOL', SOL)),
  'a token transfer': await wallet.release(wallet.transfer('USDC', USD)),
  'a Token-2022 transfer': await wallet.release(wallet.transfer('PYUSD', USD)),
  'a sale of SOL': await wallet.release(wallet.swap('SOL', 'USDC', SOL)),
  'a purchase of SOL': await wallet.release(wallet.swap('USDC', 'SOL', USD)),
  'a sale of SOL that keeps wrapped SOL': await releaseHoldingWrapped(wallet.swap('SOL', 'USDC', 2n * SOL)),
  'a purchase of SOL that keeps wrapped SOL': await releaseHoldingWrapped(wallet.swap('USDC', 'SOL', 2n * USD)),
}

function releaseHoldingWrapped(order: ReturnType<typeof wallet.swap>) {
  local.node.bank.addTokens(tokenAccountOf(wallet.address, sol), wallet.address, sol, 3n * SOL)
  return wallet.release(order)
}
afterAll(() => local.stop())

const parse = (wire: string) => VersionedTransaction.deserialize(Buffer.from(wire, 'base64'))
const decompile = (wire: string) => TransactionMessage.decompile(parse(wire).message)
const serialize = (message: TransactionMessage, tables: AddressLookupTableAccount[] = []) =>
  Buffer.from(new VersionedTransaction(message.compileToV0Message(tables)).serialize()).toString('base64')

function isAccepted(terms: Terms, ...unsigned: string[]) {
  try {
    assertMatchesTerms(solanaCodec, network, terms, unsigned)
    return true
  } catch (error) {
    if (error instanceof Problem && error.code === 'transaction_mismatch') return false
    throw error
  }
}

describe('addresses', () => {
  it('are trimmed and otherwise kept as typed', () => {
    expect(solanaCodec.parseAddress(network, ` ${wallet.address}\r\n`)).toBe(wallet.address)
  })

  it.each([
    ['0x52908400098527886E0F7030069857D2E4169EE7', /EVM or Sui/],
    [`${wallet.address.slice(1)}0`, /never 0, O, I or l/],
    [wallet.address.slice(0, 30), /too short or too long/],
    ['', /too short or too long/],
    [base58.encode(Keypair.generate().secretKey), /too short or too long/],
    ['11111111111111111111111111111111', /burn/],
    ['1nc1nerator11111111111111111111111111111111', /burn/],
    ['TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA', /program/],
    ['4zMMC9srt5Ri5X14GAgXhaHii3GnPAEERYPJgZJDncDU', /mint of USDC/],
  ])('that cannot be paid are refused with the cause (%#)', (typed, cause) => {
    expect(() => solanaCodec.parseAddress(network, typed)).toThrow(cause)
  })

  it('of token accounts are those that web3.js derives', async () => {
    const owners = fc.uint8Array({ minLength: 32, maxLength: 32 }).map(base58.encode)
    const property = fc.property(owners, fc.constantFrom(...network.assets), (owner, asset) => {
      const seeds = [owner, tokenProgramOf(asset), mintOf(asset)].map(base58.decode)
      const [derived] = PublicKey.findProgramAddressSync(
        seeds,
        new PublicKey('ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL'),
      )
      expect(tokenAccountOf(owner, asset)).toBe(derived.toBase58())
    })
    await fc.assert(property, { seed: SEED, numRuns: 50 })
  })
})

describe.each(Object.entries(releases))('the bytes of %s', (_name, { terms, entry: { unsigned } }) => {
  const edited = (edit: (instructions: TransactionInstruction[]) => unknown) => {
    const message = decompile(unsigned)
    edit(message.instructions)
    return serialize(message)
  }

  it('are accepted as web3.js compiles them, and only for their own terms', () => {
    expect(
      isAccepted(
        terms,
        edited(() => {}),
      ),
    ).toBe(true)
    expect(isAccepted({ ...terms, amount: `${BigInt(terms.amount) + 1n}` }, unsigned)).toBe(false)
    expect(isAccepted({ ...terms, maxFee: '5000' }, unsigned)).toBe(false)
    expect(isAccepted({ ...terms, from: newAddress() }, unsigned)).toBe(false)
    for (const other of Object.values(releases)) expect(isAccepted(other.terms, unsigned)).toBe(other.terms === terms)
  })

  it('are refused with anything added', () => {
    const tip = SystemProgram.transfer({ fromPubkey: payerKey, toPubkey: stranger, lamports: 1 })
    const nonce = SystemProgram.nonceAdvance({ noncePubkey: stranger, authorizedPubkey: payerKey })
    const price = ComputeBudgetProgram.setComputeUnitPrice({ microLamports: 10 ** 12 })
    const count = decompile(unsigned).instructions.length
    for (const extra of [tip, nonce, price, undefined]) {
      for (let at = 0; at <= count; at++) {
        expect(
          isAccepted(
            terms,
            edited((all) => all.splice(at, 0, extra ?? (all.at(-1) as TransactionInstruction))),
          ),
        ).toBe(false)
      }
    }
    expect(
      isAccepted(
        terms,
        edited(([limit]) => limit?.keys.push({ pubkey: stranger, isSigner: true, isWritable: false })),
      ),
    ).toBe(false)
    expect(isAccepted(terms, Buffer.concat([Buffer.from(unsigned, 'base64'), Buffer.of(0)]).toString('base64'))).toBe(
      false,
    )
    expect(isAccepted(terms, unsigned, unsigned)).toBe(false)
    expect(isAccepted(terms)).toBe(false)
  })

  it('are refused when the account that is paid hides in a lookup table', () => {
    const asset = requireAsset(network, terms.kind === 'swap' ? terms.buy : terms.asset)
    const owner = terms.kind === 'swap' ? terms.from : terms.to.address
    const paid = new PublicKey(
      terms.kind === 'transfer' && asset.address === null ? owner : tokenAccountOf(owner, asset),
    )
    const state = { addresses: [paid], deactivationSlot: 0n, lastExtendedSlot: 0, lastExtendedSlotStartIndex: 0 }
    expect(
      isAccepted(terms, serialize(decompile(unsigned), [new AddressLookupTableAccount({ key: stranger, state })])),
    ).toBe(false)
  })

  it('pay exactly the same after any accepted change of one byte', async () => {
    const bytes = Buffer.from(unsigned, 'base64')
    const original = outcomeOf(unsigned)
    const masks = await fc.sample(fc.integer({ min: 1, max: 255 }), { seed: SEED, numRuns: bytes.length })
    for (const [at, mask] of masks.entries()) {
      const changed = Buffer.from(bytes.map((byte, index) => (index === at ? byte ^ mask : byte))).toString('base64')
      if (isAccepted(terms, changed)) expect([original, null], `byte ${at}`).toContainEqual(outcomeOf(changed))
    }
  })

  /** What the real runtime makes of the bytes: who gains and loses what, apart from the fee. Null if they fail. */
  function outcomeOf(wire: string) {
    const run = local.node.runtime.run(readTransaction(wire), 'simulate')
    expect(run.fee).toBeLessThanOrEqual(BigInt(terms.maxFee))
    if (run.err !== null) return null
    const changes = run.keys.map((key, at) => {
      const lamports =
        BigInt(run.postBalances[at] ?? 0) - BigInt(run.preBalances[at] ?? 0) + (at === 0 ? BigInt(run.fee) : 0n)
      return { key, lamports, tokens: tokensGained(run, at) }
    })
    return changes.filter(({ lamports, tokens }) => lamports !== 0n || tokens !== 0n)
  }
})

describe('the decoder', () => {
  it('refuses noise and cut-off bytes, and nothing makes it crash', async () => {
    const { terms, entry } = releases['a sale of SOL']
    const bytes = Buffer.from(entry.unsigned, 'base64')
    const spliced = fc
      .tuple(fc.nat(bytes.length - 40), fc.uint8Array({ maxLength: 30 }))
      .map(([at, tail]) => Buffer.concat([bytes.subarray(0, at), tail]).toString('base64'))
    const noise = fc.oneof(fc.string(), fc.base64String({ maxLength: 2000, size: 'max' }), spliced)
    await fc.assert(
      fc.property(noise, (wire) => !isAccepted(terms, wire)),
      { seed: SEED, numRuns: 1000 },
    )
  })
})

describe('a signed transaction', () => {
  const { unsigned } = releases['a token transfer'].entry
  const check = (signed: string) => solanaCodec.checkSigned(network, wallet.address, unsigned, signed)

  it('gives its signature as its hash', async () => {
    const signed = wallet.sign(unsigned)
    expect(await check(signed)).toBe(base58.encode(parse(signed).signatures[0] as Uint8Array))
  })

  it('is refused unless the wallet signed that very message', async () => {
    const borrowed = parse(unsigned)
    const other = wallet.sign(releases['a SOL transfer'].entry.unsigned)
    borrowed.signatures = parse(other).signatures
    const newBlockhash = wallet.sign(unsigned, ({ message }) =>
      Object.assign(message, { recentBlockhash: newAddress() }),
    )
    for (const signed of [
      unsigned,
      other,
      newBlockhash,
      Buffer.from(borrowed.serialize()).toString('base64'),
      '0x12',
      '',
    ]) {
      await expect(check(signed)).rejects.toMatchObject({ code: 'transaction_mismatch' })
    }
  })
})
