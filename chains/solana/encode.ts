import { base64 } from '@scure/base'
import {
  type Address,
  type AddressesByLookupTableAddress,
  type Blockhash,
  compileTransactionMessage,
  compressTransactionMessageUsingAddressLookupTables,
  type Instruction,
} from '@solana/kit'
import { getSetComputeUnitLimitInstruction, getSetComputeUnitPriceInstruction } from '@solana-program/compute-budget'
import type { ComputeBudget } from './fees.ts'
import { withReferences } from './tags.ts'
import { toWireBytes } from './wire.ts'

export interface MessageParts {
  readonly from: string
  /** By default, `from`. */
  readonly feePayer?: string
  readonly instructions: readonly Instruction[]
  readonly lookupTables?: AddressesByLookupTableAddress
}

export interface Stamp {
  readonly budget: ComputeBudget
  readonly blockhash: string
  /** A key that only this transaction cites: it makes the message unique, and finds it without its signature. */
  readonly reference: string
}

/** The base64 wire transaction, version 0, with its signatures empty. */
export function encodeTransaction(parts: MessageParts, stamp: Stamp): string {
  const { from, feePayer = from, instructions, lookupTables = {} } = parts
  const { budget, blockhash, reference } = stamp
  // The compute budget program ignores its accounts, so the reference changes nothing there.
  const limit = withReferences(getSetComputeUnitLimitInstruction({ units: budget.units }), [reference])
  const price = getSetComputeUnitPriceInstruction({ microLamports: budget.microLamportsPerUnit })
  const message = {
    version: 0,
    feePayer: { address: feePayer as Address },
    // The last valid height is no part of the bytes.
    lifetimeConstraint: { blockhash: blockhash as Blockhash, lastValidBlockHeight: 0n },
    instructions: [limit, price, ...instructions] as Instruction[],
  } as const
  const compiled = compileTransactionMessage(compressTransactionMessageUsingAddressLookupTables(message, lookupTables))
  return base64.encode(toWireBytes(compiled))
}
