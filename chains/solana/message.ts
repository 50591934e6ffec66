import { ed25519 } from '@noble/curves/ed25519.js'
import { base64 } from '@scure/base'
import {
  type Address,
  bytesEqual,
  type Instruction,
  isWritableRole,
  type ReadonlyUint8Array,
  type Transaction,
} from '@solana/kit'
import { addressBytes } from './addresses.ts'
import { type CompiledMessage, fromWireBytes } from './wire.ts'

const MAX_TRANSACTION_BYTES = 1232

/** An instruction as far as its bytes show it. An account behind a lookup table is null: only a node can name it. */
export interface VisibleInstruction {
  readonly program: Address | null
  readonly accounts: readonly (Address | null)[]
  readonly writable: readonly boolean[]
  readonly data: ReadonlyUint8Array
}

export interface ReadTransaction extends Transaction {
  readonly message: CompiledMessage
  readonly instructions: readonly VisibleInstruction[]
}

export function isOversized(wire: string): boolean {
  const digits = wire.length - Number(wire.endsWith('=')) - Number(wire.endsWith('=='))
  return Math.floor((digits * 6) / 8) > MAX_TRANSACTION_BYTES
}

/** Reads a base64 wire transaction, legacy or version 0. Throws if it is malformed. */
export function readTransaction(wire: string): ReadTransaction {
  const transaction = fromWireBytes(base64.decode(wire))
  const { message } = transaction
  const { staticAccounts, header } = message
  const lookups = message.version === 0 ? (message.addressTableLookups ?? []) : []
  const lookedUp = lookups.flatMap(({ writableIndexes, readonlyIndexes }) => [...writableIndexes, ...readonlyIndexes])
  const accountAt = (index: number): Address | null => {
    if (index >= staticAccounts.length + lookedUp.length) throw new Error('An instruction names no account.')
    return staticAccounts[index] ?? null
  }
  const { numSignerAccounts, numReadonlySignerAccounts, numReadonlyNonSignerAccounts } = header
  const isWritable = (index: number): boolean =>
    index < numSignerAccounts
      ? index < numSignerAccounts - numReadonlySignerAccounts
      : index < staticAccounts.length - numReadonlyNonSignerAccounts
  const instructions = message.instructions.map(({ programAddressIndex, accountIndices = [], data }) => ({
    program: accountAt(programAddressIndex),
    accounts: accountIndices.map(accountAt),
    writable: accountIndices.map(isWritable),
    data: data ?? new Uint8Array(),
  }))
  return { ...transaction, instructions }
}

/** Whether someone signs before the wallet, and so pays the fee and gives the transaction its id. */
export function isSponsored({ message }: ReadTransaction): boolean {
  return message.header.numSignerAccounts > 1
}

export function hasSameMessage(one: Transaction, other: Transaction): boolean {
  return bytesEqual(one.messageBytes, other.messageBytes)
}

/** Null unless that signer has signed the message. */
export function validSignatureOf({ messageBytes, signatures }: Transaction, signer: string): Uint8Array | null {
  const signature = signatures[signer as Address]
  // Validators refuse the non-canonical signatures that ZIP 215 lets through.
  const isValid =
    signature && ed25519.verify(signature, Uint8Array.from(messageBytes), addressBytes(signer), { zip215: false })
  return isValid ? signature : null
}

export function toVisible({ programAddress, accounts = [], data }: Instruction): VisibleInstruction {
  return {
    program: programAddress,
    accounts: accounts.map(({ address }) => address),
    writable: accounts.map(({ role }) => isWritableRole(role)),
    data: data ?? new Uint8Array(),
  }
}

/** A message merges the roles of all its instructions, so `found` may write to more than `expected` needs. */
export function isSameInstruction(found: VisibleInstruction | undefined, expected: VisibleInstruction): boolean {
  return (
    found?.program === expected.program &&
    bytesEqual(found.data, expected.data) &&
    found.accounts.length === expected.accounts.length &&
    expected.accounts.every((account, at) => found.accounts[at] === account) &&
    expected.writable.every((isWritten, at) => !isWritten || found.writable[at])
  )
}
