import { type Hex, parseTransaction, serializeTransaction, type TransactionSerializable } from 'viem'
import { mismatch } from '../codec.ts'
import type { EvmCall } from './call.ts'

/** What a transaction offers for a unit of gas. */
export interface Bid {
  readonly maxFeePerGas: bigint
  readonly maxPriorityFeePerGas: bigint
}

/** An EIP-1559 transaction with no access list: the only kind that is released. */
export interface Envelope extends EvmCall, Bid {
  readonly chainId: number
  readonly nonce: number
  readonly gas: bigint
}

/** Several times the longest swap. */
const MAX_TRANSACTION_BYTES = 8192

export function writeUnsigned(envelope: Envelope): Hex {
  return serializeTransaction({ ...envelope, type: 'eip1559' })
}

export function readUnsigned(unsigned: string): Envelope {
  const envelope = envelopeOf(readTransaction(unsigned))
  if (writeUnsigned(envelope) !== unsigned.toLowerCase()) throw mismatch('it is not a plain EIP-1559 transaction')
  return envelope
}

/** Reads any type of transaction, signed or not, in its one canonical encoding. */
export function readTransaction(text: string): TransactionSerializable {
  if (text.length > 2 * MAX_TRANSACTION_BYTES) throw mismatch('it is too long')
  const hex = text.toLowerCase() as Hex
  try {
    const transaction = parseTransaction(hex)
    const { r, s, v } = transaction
    // viem takes a legacy transaction's signature only as an argument of its own.
    if (serializeTransaction(transaction, r && s && v ? { r, s, v } : undefined) === hex) return transaction
  } catch {
    // Whatever the parser's reason, the answer is the one below.
  }
  throw mismatch('it is not a well-formed EVM transaction in hex')
}

/** A wallet may sign with a legacy gas price, which counts as both the cap and the tip. */
export function envelopeOf(transaction: TransactionSerializable): Envelope {
  const { to, chainId, gasPrice = 0n } = transaction
  if (!to) throw mismatch('it deploys a contract')
  if (!chainId) throw mismatch('it names no network')
  return {
    chainId,
    to,
    value: transaction.value ?? 0n,
    data: transaction.data ?? '0x',
    nonce: transaction.nonce ?? 0,
    gas: transaction.gas ?? 0n,
    maxFeePerGas: transaction.maxFeePerGas ?? gasPrice,
    maxPriorityFeePerGas: transaction.maxPriorityFeePerGas ?? gasPrice,
  }
}
