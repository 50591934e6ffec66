import { utf8ToBytes } from '@noble/hashes/utils.js'
import { base58 } from '@scure/base'
import { bytesEqual } from '@solana/kit'
import { getTransferSolInstructionDataDecoder, SYSTEM_PROGRAM_ADDRESS } from '@solana-program/system'
import { ASSOCIATED_TOKEN_PROGRAM_ADDRESS, getTransferCheckedInstructionDataDecoder } from '@solana-program/token'
import { tagsOf } from '../../intents/destination.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { type Asset, nativeAsset, type SolanaNetwork } from '../../intents/network.ts'
import type { Terms } from '../../intents/terms.ts'
import { type Codec, type Effects, mismatch } from '../codec.ts'
import { mintOf, parseAddress, tokenAccountOf, WRAPPED_SOL_MINT } from './addresses.ts'
import { HIGHEST_RENT_FLOOR_LAMPORTS, keptOpen, networkFee, tokenAccountRent } from './fees.ts'
import {
  hasSameMessage,
  isSponsored,
  type ReadTransaction,
  readTransaction,
  toVisible,
  type VisibleInstruction,
  validSignatureOf,
} from './message.ts'
import { swapFrame, transferInstructions } from './payment.ts'
import { memoOf, readSponsoredTransfer, type SponsoredTransfer } from './sponsored-transfer.ts'
import { assertOnly, readBudget, readStrictly, refuseMalformed } from './strict-reading.ts'
import { checkTags } from './tags.ts'
import { SWAP_READERS } from './venues/readers.ts'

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
    return refuseMalformed(() => {
      const transaction = readStrictly(wire)
      return isSponsored(transaction)
        ? sponsoredEffectsOf(terms, readSponsoredTransfer(network, wire))
        : effectsOf(network, terms, transaction)
    })
  },

  /** With a fee payer, this gives the wallet's signature all the same, though the chain knows it by the fee payer's. */
  async checkSigned(_network, from, unsigned, signed) {
    return refuseMalformed(() => {
      const transaction = readStrictly(signed.trim())
      if (!hasSameMessage(transaction, readTransaction(unsigned))) throw mismatch('its message was changed')
      const signature = validSignatureOf(transaction, from)
      if (!signature) throw mismatch('the wallet has not signed it')
      return base58.encode(signature)
    })
  },
}

function effectsOf(network: SolanaNetwork, terms: Terms, { message, instructions }: ReadTransaction): Effects {
  const [from] = message.staticAccounts
  const body = instructions.slice(2)
  const last = body.at(-1)
  if (!from || !last) throw mismatch('it lacks a fee limit or a payment')
  const budget = readBudget(instructions)
  const swap = body.find(({ program }) => program === SWAP_READERS[network.venue].program)
  const { action, opens, expected } = swap
    ? readSwap(network, from, swap, body)
    : readTransfer(network, from, terms, last, body[0]?.program === ASSOCIATED_TOKEN_PROGRAM_ADDRESS)
  assertOnly(expected, body)
  return { from, action, maxFee: networkFee(budget) + tokenAccountRent(keptOpen(opens), HIGHEST_RENT_FLOOR_LAMPORTS) }
}

function sponsoredEffectsOf(terms: Terms, transfer: SponsoredTransfer): Effects {
  const { from, asset, amount, destination, opening } = transfer
  const { recipient, fee } = movementOf(terms)
  const { address: to, references = [] } = recipient
  const memo = memoOf({ memo: recipient.memo, x402: fee.x402 }) ?? ''
  if (fee.x402 && transfer.feePayer !== fee.x402.feePayer) throw mismatch("its fee payer is not the seller's")
  if (destination !== tokenAccountOf(to, asset)) throw mismatch('it pays another recipient')
  if (!bytesEqual(transfer.memo, utf8ToBytes(memo)) || transfer.references.join() !== references.join()) {
    throw mismatch('it has another memo or other references')
  }
  const action = { kind: 'transfer', asset: asset.symbol, amount, to } as const
  return { from, action, maxFee: 0n, feePayer: 'sponsor', rentRepayment: opening?.rentRepayment ?? 0n }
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
