import { base64 } from '@scure/base'
import { bytesEqual } from '@solana/kit'
import {
  COMPUTE_BUDGET_PROGRAM_ADDRESS,
  getSetComputeUnitLimitInstructionDataDecoder,
  getSetComputeUnitPriceInstructionDataDecoder,
  SET_COMPUTE_UNIT_LIMIT_DISCRIMINATOR,
  SET_COMPUTE_UNIT_PRICE_DISCRIMINATOR,
} from '@solana-program/compute-budget'
import { Problem } from '../../intents/problem.ts'
import { mismatch } from '../codec.ts'
import type { ComputeBudget } from './fees.ts'
import {
  isOversized,
  isSameInstruction,
  type ReadTransaction,
  readTransaction,
  type VisibleInstruction,
} from './message.ts'
import { toWireBytes } from './wire.ts'

const limitDecoder = getSetComputeUnitLimitInstructionDataDecoder()
const priceDecoder = getSetComputeUnitPriceInstructionDataDecoder()

export function refuseMalformed<Result>(read: () => Result): Result {
  try {
    return read()
  } catch (error) {
    throw error instanceof Problem ? error : mismatch('it is not a well-formed base64 Solana payment')
  }
}

/**
 * Accepts only the one encoding of a message, so that no byte goes unread. The wallet signs alone, or after a fee payer.
 * In that case it must be read-only, which is what keeps any instruction from taking its SOL.
 */
export function readStrictly(wire: string): ReadTransaction {
  if (isOversized(wire)) throw mismatch('it is larger than Solana allows')
  const transaction = readTransaction(wire)
  const { message, signatures } = transaction
  const { numSignerAccounts, numReadonlySignerAccounts } = message.header
  if (numSignerAccounts > 2 || numReadonlySignerAccounts !== numSignerAccounts - 1) {
    throw mismatch('it has other signers')
  }
  if (!bytesEqual(toWireBytes(message, signatures), base64.decode(wire))) throw mismatch('it holds stray bytes')
  return transaction
}

/** The budget comes first, which also rules out a durable nonce: that must be the first instruction. */
export function readBudget([limit, price]: readonly VisibleInstruction[]): ComputeBudget {
  const isCall = ({ program, data }: VisibleInstruction, tag: number, size: number): boolean =>
    program === COMPUTE_BUDGET_PROGRAM_ADDRESS && data[0] === tag && data.length === size
  if (
    !(limit && isCall(limit, SET_COMPUTE_UNIT_LIMIT_DISCRIMINATOR, limitDecoder.fixedSize)) ||
    !(price && isCall(price, SET_COMPUTE_UNIT_PRICE_DISCRIMINATOR, priceDecoder.fixedSize))
  ) {
    throw mismatch('it does not begin by limiting its fee')
  }
  return {
    units: limitDecoder.decode(limit.data).units,
    microLamportsPerUnit: priceDecoder.decode(price.data).microLamports,
  }
}

export function assertOnly(expected: readonly VisibleInstruction[], found: readonly VisibleInstruction[]): void {
  if (found.length !== expected.length || !expected.every((wanted, at) => isSameInstruction(found[at], wanted))) {
    throw mismatch('it holds an instruction or an account that does not belong to the payment')
  }
}
