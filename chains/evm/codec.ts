import { getAddress, type Hex, keccak256, zeroAddress } from 'viem'
import { sum } from '../../intents/amount.ts'
import { type EvmNetwork, nativeAsset } from '../../intents/network.ts'
import type { Terms } from '../../intents/terms.ts'
import { type Codec, type Effects, type FeeOffer, mismatch } from '../codec.ts'
import { hasChecksum, parseAddress } from './address.ts'
import { checkAuthorizationSigned, isAuthorization, readAuthorization } from './authorization/typed-data.ts'
import { assertRebuilds, type EvmCall, isSameCall, readCalldata } from './call.ts'
import { envelopeOf, readTransaction, readUnsigned } from './envelope.ts'
import { assertSignedBy } from './signature.ts'
import { approveCall, contractOf, isSameAddress, TOKEN_ABI, tokenAt, transferCall } from './tokens.ts'
import { VENUE_CODECS } from './venues/codecs.ts'
import type { DecodedSwap } from './venues/venue.ts'

/** An allowance reset to zero, an allowance and a swap. */
const MAX_RELEASE_LENGTH = 3

export const evmCodec: Codec<EvmNetwork> = { parseAddress, hasChecksum, decode, checkSigned, readBid, readNonce }

function readNonce(network: EvmNetwork, unsigned: string): number | string {
  return (isAuthorization(unsigned) ? readAuthorization(network, unsigned) : readUnsigned(unsigned)).nonce
}

function readBid(bytes: string): FeeOffer | null {
  if (isAuthorization(bytes)) return null
  const { gas, maxFeePerGas, maxPriorityFeePerGas } = envelopeOf(readTransaction(bytes))
  return { maxFee: gas * maxFeePerGas, maxTip: gas * maxPriorityFeePerGas }
}

function decode(network: EvmNetwork, { from }: Terms, unsigned: readonly string[]): Effects {
  const [first = ''] = unsigned
  if (unsigned.length === 1 && isAuthorization(first)) {
    const { token, from: payer, to, value } = readAuthorization(network, first)
    return {
      from: payer,
      maxFee: 0n,
      feePayer: 'sponsor',
      action: { kind: 'transfer', asset: token.symbol, amount: value, to },
    }
  }
  if (unsigned.length > MAX_RELEASE_LENGTH) throw mismatch('it has too many transactions')
  const envelopes = unsigned.map(readUnsigned)
  const paying = envelopes.at(-1)
  if (!paying) throw mismatch('it has no transaction')
  for (const [index, { chainId, nonce }] of envelopes.entries()) {
    if (chainId !== network.chainId) throw mismatch('it is for another network')
    if (nonce <= (envelopes[index - 1]?.nonce ?? -1)) throw mismatch('its nonces are out of order')
  }
  const maxFee = sum(envelopes.map(({ gas, maxFeePerGas }) => gas * maxFeePerGas))
  return { from, maxFee, action: readAction(network, from, envelopes.slice(0, -1), paying) }
}

function readAction(
  network: EvmNetwork,
  from: string,
  earlier: readonly EvmCall[],
  paying: EvmCall,
): Effects['action'] {
  for (const venue of VENUE_CODECS) {
    const swap = venue.decode(network, from, paying)
    if (!swap) continue
    assertExactAllowance(network, swap, venue.spender(network), earlier)
    return { ...swap, kind: 'swap', sell: swap.sell.symbol, buy: swap.buy.symbol, to: from }
  }
  if (earlier.length > 0) throw mismatch('only a swap may follow another transaction')
  return paying.data === '0x' ? readCoinTransfer(network, from, paying) : readTokenTransfer(network, paying)
}

function readCoinTransfer(network: EvmNetwork, from: string, { to, value }: EvmCall): Effects['action'] {
  if (value === 0n && (isSameAddress(to, from) || to === zeroAddress)) return { kind: 'void' }
  return { kind: 'transfer', asset: nativeAsset(network).symbol, amount: value, to: getAddress(to) }
}

function readTokenTransfer(network: EvmNetwork, call: EvmCall): Effects['action'] {
  const token = tokenAt(network, call.to)
  if (!token) throw mismatch('it calls a contract that is not in the catalogue')
  const read = readCalldata(TOKEN_ABI, call.data)
  if (read.functionName !== 'transfer') throw mismatch('it calls the token for something other than a transfer')
  const [to, amount] = read.args
  assertRebuilds(call, transferCall(token, to, amount))
  return { kind: 'transfer', asset: token.symbol, amount, to }
}

function assertExactAllowance(
  network: EvmNetwork,
  { sell, amount }: DecodedSwap,
  spender: string | null,
  calls: readonly EvmCall[],
): void {
  const isExact = calls.every(
    (call, index) =>
      spender !== null &&
      sell.address !== null &&
      isSameCall(call, approveCall(contractOf(network, sell), spender, index === calls.length - 1 ? amount : 0n)),
  )
  if (!isExact) throw mismatch('it grants something other than an exact allowance to the router')
}

/** Wallets adjust fees and gas, so those alone may differ. */
async function checkSigned(network: EvmNetwork, from: string, unsigned: string, signed: string): Promise<string> {
  if (isAuthorization(unsigned)) return checkAuthorizationSigned(from, unsigned, signed)
  const released = readUnsigned(unsigned)
  const transaction = readTransaction(signed)
  const { signature } = transaction
  if (!signature) throw mismatch('it is not signed')
  const envelope = envelopeOf(transaction)
  if (envelope.chainId !== network.chainId) throw mismatch('it is signed for another network')
  if (envelope.nonce !== released.nonce) throw mismatch('it has another nonce')
  if (!isSameCall(envelope, released)) throw mismatch('it has another recipient, value or data')

  assertSignedBy(from, keccak256(signature.payload), signature)
  return keccak256(signed.toLowerCase() as Hex)
}
