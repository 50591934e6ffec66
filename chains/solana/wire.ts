// The byte layout of legacy and version 0 transactions. Kit has codecs for it too, but its base58 goes through BigInt
// several times for each address, which makes them the largest cost of a payment. A test holds these to kit's.
import { base58 } from '@scure/base'
import {
  type Address,
  addCodecSizePrefix,
  type Codec,
  type CompiledTransactionMessageWithLifetime,
  fixCodecSize,
  getArrayCodec,
  getBytesCodec,
  getShortU16Codec,
  getStructCodec,
  getTransactionVersionCodec,
  getU8Codec,
  type LegacyCompiledTransactionMessage,
  type ReadonlyUint8Array,
  type Transaction,
  transformCodec,
  type V0CompiledTransactionMessage,
} from '@solana/kit'
import { ADDRESS_BYTES, addressBytes } from './addresses.ts'

export type CompiledMessage = (LegacyCompiledTransactionMessage | V0CompiledTransactionMessage) &
  CompiledTransactionMessageWithLifetime

const SIGNATURE_BYTES = 64

const u8 = getU8Codec()
const version = getTransactionVersionCodec()
const address = transformCodec(
  fixCodecSize(getBytesCodec(), ADDRESS_BYTES),
  addressBytes,
  (bytes) => base58.encode(bytes as Uint8Array) as Address,
)
const listOf = <From, To extends From>(item: Codec<From, To>): Codec<readonly From[], To[]> =>
  getArrayCodec(item, { size: getShortU16Codec() }) as Codec<readonly From[], To[]>

const header = getStructCodec([
  ['numSignerAccounts', u8],
  ['numReadonlySignerAccounts', u8],
  ['numReadonlyNonSignerAccounts', u8],
])
const instruction = getStructCodec([
  ['programAddressIndex', u8],
  ['accountIndices', listOf(u8)],
  ['data', addCodecSizePrefix(getBytesCodec(), getShortU16Codec())],
])
const lookup = getStructCodec([
  ['lookupTableAddress', address],
  ['writableIndexes', listOf(u8)],
  ['readonlyIndexes', listOf(u8)],
])
const fields = [
  ['version', version],
  ['header', header],
  ['staticAccounts', listOf(address)],
  ['lifetimeToken', address],
  ['instructions', listOf(instruction)],
] as const
const MESSAGES = {
  legacy: getStructCodec(fields),
  0: getStructCodec([...fields, ['addressTableLookups', listOf(lookup)]]),
}
const envelope = getStructCodec([
  ['signatures', getArrayCodec(fixCodecSize(getBytesCodec(), SIGNATURE_BYTES), { size: u8 })],
  ['messageBytes', getBytesCodec()],
])

/** A signature that is not given is left empty. */
export function toWireBytes(message: CompiledMessage, signatures: Transaction['signatures'] = {}): Uint8Array {
  const instructions = message.instructions.map((found) => ({ accountIndices: [], data: new Uint8Array(), ...found }))
  const messageBytes = MESSAGES[message.version].encode({ addressTableLookups: [], ...message, instructions })
  const given = signersOf(message).map((signer) => signatures[signer] ?? new Uint8Array(SIGNATURE_BYTES))
  return envelope.encode({ signatures: given, messageBytes }) as Uint8Array
}

/** Throws if the bytes are malformed. Any that follow the message go unread. */
export function fromWireBytes(bytes: ReadonlyUint8Array): Transaction & { readonly message: CompiledMessage } {
  const { signatures, messageBytes } = envelope.decode(bytes)
  const kind = version.decode(messageBytes)
  if (kind === 1) throw new Error('Version 1 transactions are not read.')
  const message = MESSAGES[kind].decode(messageBytes) as CompiledMessage
  const signers = signersOf(message)
  if (signers.length !== signatures.length) throw new Error('There is not one signature for each signer.')
  if (new Set(signers).size < signers.length) throw new Error('A signer is listed twice.')
  const bySigner = signatures.map((signature, at) => [signers[at], signature.some(Boolean) ? signature : null])
  return {
    message,
    messageBytes: messageBytes as Transaction['messageBytes'],
    signatures: Object.fromEntries(bySigner),
  }
}

function signersOf({ staticAccounts, header }: CompiledMessage): Address[] {
  return staticAccounts.slice(0, header.numSignerAccounts)
}
