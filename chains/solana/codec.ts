import { ed25519 } from '@noble/curves/ed25519.js'
import { base58, base64 } from '@scure/base'
import { bytesEqual, getCompiledTransactionMessageEncoder, getTransactionEncoder } from '@solana/kit'
import {
  COMPUTE_BUDGET_PROGRAM_ADDRESS,
  getSetComputeUnitLimitInstructionDataDecoder,
  getSetComputeUnitPriceInstructionDataDecoder,
  SET_COMPUTE_UNIT_LIMIT_DISCRIMINATOR,
  SET_COMPUTE_UNIT_PRICE_DISCRIMINATOR,
} from '@solana-program/compute-budget'
import { getTransferSolInstructionDataDecoder, SYSTEM_PROGRAM_ADDRESS } from '@solana-program/system'
import { ASSOCIATED_TOKEN_PROGRAM_ADDRESS, getTransferCheckedInstructionDataDecoder } from '@solana-program/token'
import { tagsOf } from '../../intents/destination.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { type Asset, nativeAsset, type SolanaNetwork } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import type { Terms } from '../../intents/terms.ts'
import { type Codec, type Effects, mismatch } from '../codec.ts'
import { mintOf, parseAddress, tokenAccountOf, WRAPPED_SOL_MINT } from './addresses.ts'
import { type ComputeBudget, HIGHEST_RENT_FLOOR_LAMPORTS, keptOpen, networkFee, tokenAccountRent } from './fees.ts'
import {
  isOversized,
  isSameInstruction,
  type ReadTransaction,
  readTransaction,
  toVisible,
  type VisibleInstruction,
} from './message.ts'
import { swapFrame, transferInstructions } from './payment.ts'
import { checkTags } from './tags.ts'
import { SWAP_READERS } from './venues/readers.ts'

const limitDecoder = getSetComputeUnitLimitInstructionDataDecoder()
const priceDecoder = getSetComputeUnitPriceInstructionDataDecoder()

/** A payment's figures as read from the bytes, and the only instructions that may carry it. */
interface DecodedPayment {
  readonly action: Effects['action']
  readonly opens: readonly Asset[]
  readonly expected: readonly VisibleInstruction[]
}

export const solanaCodec: Codec<SolanaNetwork> = {
  parseAddress,
  checkTags,

  decode(network, terms, [wire, ...others]) {
    if (wire === undefined || others.length > 0) throw mismatch('a Solana release is one transaction')
    return refuseMalformed(() => effectsOf(network, terms, readStrictly(wire)))
  },

  async checkSigned(_network, from, unsigned, signed) {
    return refuseMalformed(() => {
      const { messageBytes, signatures } = readStrictly(signed.trim())
      if (!bytesEqual(messageBytes, readTransaction(unsigned).messageBytes)) throw mismatch('its message was changed')
      const signature = signatures[from as keyof typeof signatures]
      // Validators refuse the non-canonical signatures that ZIP 215 lets through.
      const isSigned =
        signature && ed25519.verify(signature, Uint8Array.from(messageBytes), base58.decode(from), { zip215: false })
      if (!isSigned) throw mismatch('the wallet has not signed it')
      return base58.encode(signature)
    })
  },
}

function refuseMalformed<Result>(read: () => Result): Result {
  try {
    return read()
  } catch (error) {
    throw error instanceof Problem ? error : mismatch('it is not a well-formed base64 Solana payment')
  }
}

/** Accepts only the one encoding of a message with one signer, so that no byte goes unread. */
function readStrictly(wire: string): ReadTransaction {
  if (isOversized(wire)) throw mismatch('it is larger than Solana allows')
  const transaction = readTransaction(wire)
  const { message, signatures } = transaction
  const { numSignerAccounts, numReadonlySignerAccounts } = message.header
  if (numSignerAccounts !== 1 || numReadonlySignerAccounts !== 0) throw mismatch('it has other signers')
  const messageBytes = getCompiledTransactionMessageEncoder().encode(message) as typeof transaction.messageBytes
  const canonical = getTransactionEncoder().encode({ messageBytes, signatures })
  if (!bytesEqual(canonical, base64.decode(wire))) throw mismatch('it holds stray bytes')
  return transaction
}

function effectsOf(network: SolanaNetwork, terms: Terms, { message, instructions }: ReadTransaction): Effects {
  const [from] = message.staticAccounts
  const [limit, price, ...body] = instructions
  const last = body.at(-1)
  if (!from || !limit || !price || !last) throw mismatch('it lacks a fee limit or a payment')
  const budget = readBudget(limit, price)
  const swap = body.find(({ program }) => program === SWAP_READERS[network.venue].program)
  const { action, opens, expected } = swap
    ? readSwap(network, from, swap, body)
    : readTransfer(network, from, terms, last, body[0]?.program === ASSOCIATED_TOKEN_PROGRAM_ADDRESS)
  if (body.length !== expected.length || !expected.every((wanted, at) => isSameInstruction(body[at], wanted))) {
    throw mismatch('it holds an instruction or an account that does not belong to the payment')
  }
  return { from, action, maxFee: networkFee(budget) + tokenAccountRent(keptOpen(opens), HIGHEST_RENT_FLOOR_LAMPORTS) }
}

/** The budget comes first, which also rules out a durable nonce: that must be the first instruction. */
function readBudget(limit: VisibleInstruction, price: VisibleInstruction): ComputeBudget {
  const isCall = ({ program, data }: VisibleInstruction, tag: number, size: number): boolean =>
    program === COMPUTE_BUDGET_PROGRAM_ADDRESS && data[0] === tag && data.length === size
  if (
    !isCall(limit, SET_COMPUTE_UNIT_LIMIT_DISCRIMINATOR, limitDecoder.fixedSize) ||
    !isCall(price, SET_COMPUTE_UNIT_PRICE_DISCRIMINATOR, priceDecoder.fixedSize)
  ) {
    throw mismatch('it does not begin by limiting its fee')
  }
  return {
    units: limitDecoder.decode(limit.data).units,
    microLamportsPerUnit: priceDecoder.decode(price.data).microLamports,
  }
}

function readTransfer(
  network: SolanaNetwork,
  from: string,
  terms: Terms,
  { program, accounts, data }: VisibleInstruction,
  opensAccount: boolean,
): DecodedPayment {
  const isSol = program === SYSTEM_PROGRAM_ADDRESS
  const asset = isSol ? nativeAsset(network) : network.assets.find(({ address }) => address && address === accounts[1])
  if (!asset) throw mismatch('it calls a program or moves a token that is not known')
  // A token transfer names only the recipient's token account, which must be the one derived from the terms.
  const { recipient } = movementOf(terms)
  const to = isSol ? accounts[1] : recipient.address
  if (!to || !(isSol || accounts[2] === tokenAccountOf(to, asset))) throw mismatch('it pays another recipient')
  const { amount } = (
    isSol ? getTransferSolInstructionDataDecoder() : getTransferCheckedInstructionDataDecoder()
  ).decode(data)
  return {
    action: { kind: 'transfer', asset: asset.symbol, amount, to },
    opens: opensAccount ? [asset] : [],
    expected: transferInstructions({ from, to, asset, amount, ...tagsOf(recipient) }, opensAccount).map(toVisible),
  }
}

function readSwap(
  network: SolanaNetwork,
  from: string,
  swap: VisibleInstruction,
  body: readonly VisibleInstruction[],
): DecodedPayment {
  const { signer, source, destination, mints, amount, minReceived } = SWAP_READERS[network.venue].read(swap)
  const traded = network.assets.filter((asset) => mints.includes(mintOf(asset)))
  const sell = traded.find((asset) => tokenAccountOf(from, asset) === source)
  const buy = traded.find((asset) => tokenAccountOf(from, asset) === destination)
  if (signer !== from || !sell) throw mismatch('it does not sell a known token from this wallet')
  if (!buy) throw mismatch('its proceeds go to someone else, or are not a known token')

  const opens = assetsOpenedBy(network, body)
  if ([sell, buy].some((asset) => asset.address === null && !opens.includes(asset))) {
    throw mismatch('it leaves SOL wrapped')
  }
  const rewrap = body.slice(body.indexOf(swap)).find(({ program }) => program === SYSTEM_PROGRAM_ADDRESS)
  const alreadyWrapped = rewrap ? getTransferSolInstructionDataDecoder().decode(rewrap.data).amount : 0n
  const { before, after } = swapFrame({ from, sell, buy }, amount, opens, alreadyWrapped)
  return {
    action: { kind: 'swap', sell: sell.symbol, buy: buy.symbol, amount, minReceived, to: from },
    opens,
    expected: [...before.map(toVisible), swap, ...after.map(toVisible)],
  }
}

/** The catalogue's assets for which these instructions open a token account, in the catalogue's order. */
export function assetsOpenedBy(network: SolanaNetwork, instructions: readonly VisibleInstruction[]): Asset[] {
  const openings = instructions.filter(({ program }) => program === ASSOCIATED_TOKEN_PROGRAM_ADDRESS)
  // Wrapped SOL may be listed as a token too. Its account counts once, as SOL's.
  return network.assets.filter(
    (asset) =>
      asset.address !== WRAPPED_SOL_MINT && openings.some(({ accounts: [, , , mint] }) => mint === mintOf(asset)),
  )
}
