import { base58, base64 } from '@scure/base'
import {
  type Address,
  bytesEqual,
  getCompiledTransactionMessageCodec,
  getTransactionCodec,
  type SignatureBytes,
  type Transaction,
} from '@solana/kit'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { readStrictly } from '../../chains/solana/strict-reading.ts'
import { type CompiledMessage, fromWireBytes, toWireBytes } from '../../chains/solana/wire.ts'

const RUNS = { seed: 20_270_104, numRuns: 500 }
const kitsMessage = getCompiledTransactionMessageCodec()
const kitsTransaction = getTransactionCodec()

const byte = fc.nat(255)
const bytesOf = (length: number) => fc.uint8Array({ minLength: length, maxLength: length })
const addresses = fc
  .tuple(bytesOf(32), fc.constantFrom(0, 0, 1, 32))
  .map(([bytes, zeros]) => base58.encode(bytes.fill(0, 0, zeros)) as Address)
const instructions = fc.record(
  { programAddressIndex: byte, accountIndices: fc.array(byte), data: fc.uint8Array({ maxLength: 200, size: 'max' }) },
  { requiredKeys: ['programAddressIndex'] },
)
const lookups = fc.record({
  lookupTableAddress: addresses,
  writableIndexes: fc.array(byte),
  readonlyIndexes: fc.array(byte),
})
const messages: fc.Arbitrary<CompiledMessage> = fc.record({
  version: fc.constantFrom('legacy', 0),
  header: fc.record({
    numSignerAccounts: fc.constantFrom(1, 2),
    numReadonlySignerAccounts: byte,
    numReadonlyNonSignerAccounts: byte,
  }),
  staticAccounts: fc.uniqueArray(addresses, { minLength: 2, maxLength: 4 }),
  lifetimeToken: addresses,
  instructions: fc.array(instructions, { maxLength: 3 }),
  addressTableLookups: fc.array(lookups, { maxLength: 2 }),
})
const transactions = fc.tuple(messages, fc.array(bytesOf(64), { maxLength: 2 })).map(([message, given]) => {
  const signers = message.staticAccounts.slice(0, message.header.numSignerAccounts)
  const signatures = Object.fromEntries(signers.map((signer, at) => [signer, (given[at] as SignatureBytes) ?? null]))
  return { message, signatures }
})

function kitsBytes(message: Parameters<typeof kitsMessage.encode>[0], signatures: Transaction['signatures']) {
  const messageBytes = kitsMessage.encode(message) as Transaction['messageBytes']
  return Uint8Array.from(kitsTransaction.encode({ messageBytes, signatures }))
}

function orNull<Result>(read: () => Result): Result | null {
  try {
    return read()
  } catch {
    return null
  }
}

describe('the byte layout', () => {
  it('writes what kit writes, and reads it back', () => {
    const agrees = fc.property(transactions, ({ message, signatures }) => {
      const bytes = kitsBytes(message, signatures)
      expect(toWireBytes(message, signatures)).toEqual(bytes)
      const read = fromWireBytes(bytes)
      expect(read).toMatchObject({ ...kitsTransaction.decode(bytes) })
      expect(read.message).toMatchObject(kitsMessage.decode(read.messageBytes))
    })
    fc.assert(agrees, RUNS)
  })

  it('keeps damaged bytes through a round trip only if kit does, with the same meaning', () => {
    const damage = fc.tuple(fc.nat(), fc.nat(2), fc.array(fc.constantFrom(0, 1, 2, 0x80, 0x81, 0xff), { maxLength: 2 }))
    const agrees = fc.property(transactions, damage, ({ message, signatures }, [at, removed, added]) => {
      const whole = [...kitsBytes(message, signatures)]
      const bytes = Uint8Array.from(whole.toSpliced(at % whole.length, removed, ...added))
      const ours = orNull(() => fromWireBytes(bytes))
      if (!ours || !bytesEqual(toWireBytes(ours.message, ours.signatures), bytes)) return
      const theirs = kitsTransaction.decode(bytes)
      const meaning = kitsMessage.decode(theirs.messageBytes)
      expect(kitsBytes(meaning, theirs.signatures)).toEqual(bytes)
      expect(ours).toMatchObject({ ...theirs, message: meaning })
    })
    fc.assert(agrees, RUNS)
  })

  const wallet = base58.encode(new Uint8Array(32).fill(7)) as Address
  const plain: CompiledMessage = {
    version: 0,
    header: { numSignerAccounts: 1, numReadonlySignerAccounts: 0, numReadonlyNonSignerAccounts: 0 },
    staticAccounts: [wallet, wallet],
    lifetimeToken: wallet,
    instructions: [],
  }
  const bytes = [...toWireBytes(plain)]
  const twice = { ...plain, header: { ...plain.header, numSignerAccounts: 2, numReadonlySignerAccounts: 1 } }
  const MESSAGE_AT = 65

  it('reads a plain transaction strictly', () => {
    expect(readStrictly(base64.encode(toWireBytes(plain))).signatures).toEqual({ [wallet]: null })
  })

  it.each([
    ['no bytes', []],
    ['a signer listed twice', [...toWireBytes(twice)]],
    ['no signature', [0, ...bytes.slice(MESSAGE_AT)]],
    ['a signature too many', [2, ...new Uint8Array(64), ...bytes.slice(1)]],
    ['a count of signatures in two bytes', [0x81, 0, ...bytes.slice(1)]],
    ['a count of instructions in two bytes', [...bytes.slice(0, -2), 0x80, 0, 0]],
    ['no count of lookup tables', bytes.slice(0, -1)],
    ['a byte after the message', [...bytes, 0]],
    ['version 1', bytes.with(MESSAGE_AT, 0x81)],
    ['version 2', bytes.with(MESSAGE_AT, 0x82)],
  ])('refuses %s', (_what, wrong) => {
    expect(() => readStrictly(base64.encode(Uint8Array.from(wrong)))).toThrow()
  })

  it.each(['', wallet.slice(4), `1${wallet}`, `0${wallet.slice(1)}`])('writes no "%s" for an address', (wrong) => {
    expect(() => toWireBytes({ ...plain, staticAccounts: [wrong as Address] })).toThrow()
  })
})
