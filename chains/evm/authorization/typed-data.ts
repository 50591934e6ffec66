import { getAddress, type Hex, hashTypedData } from 'viem'
import type { Asset, EvmNetwork } from '../../../intents/network.ts'
import { mismatch } from '../../codec.ts'
import { assertSignedBy } from '../signature.ts'
import { tokenAt } from '../tokens.ts'

/** An EIP-3009 transfer: a signed message that lets anyone move this amount once, within these times. */
export interface Authorization {
  readonly token: Asset
  readonly from: string
  readonly to: string
  readonly value: bigint
  /** Both in seconds since 1970, and exclusive. */
  readonly validAfter: number
  readonly validBefore: number
  readonly nonce: Hex
}

/** What `eth_signTypedData_v4` takes. Numbers in the message are decimal strings. */
export interface AuthorizationTypedData {
  readonly types: Record<string, { name: string; type: string }[]>
  readonly primaryType: 'TransferWithAuthorization'
  readonly domain: { name?: string; version?: string; chainId: number; verifyingContract: Hex }
  readonly message: Record<'from' | 'to' | 'value' | 'validAfter' | 'validBefore', string> & { nonce: Hex }
}

/** No device signs an authorization that is good for longer. */
const MAX_VALIDITY_SECONDS = 3600

export function isAuthorization(unsigned: string): boolean {
  return unsigned.startsWith('{')
}

export function writeAuthorization(network: EvmNetwork, authorization: Authorization): string {
  return JSON.stringify(typedDataOf(network, authorization))
}

/** Takes only the message and the token's address from `unsigned`. The rest must be what the catalogue gives. */
export function readAuthorization(network: EvmNetwork, unsigned: string): Authorization {
  const authorization = fieldsIn(network, unsigned)
  if (!authorization || writeAuthorization(network, authorization) !== unsigned) {
    throw mismatch('it is not an authorization for a token in the catalogue')
  }
  if (authorization.validBefore - authorization.validAfter > MAX_VALIDITY_SECONDS)
    throw mismatch('it is valid for too long')
  return authorization
}

/** Gives the typed data's hash, which is no transaction's: that is made by whoever relays it. */
export function checkAuthorizationSigned(from: string, unsigned: string, signature: string): string {
  if (!/^0x[0-9a-fA-F]{130}$/.test(signature)) throw mismatch('it is not a signature of 65 bytes in hex')
  const hash = hashTypedData(JSON.parse(unsigned))
  // Wallets write the parity as 27 or 28, or as 0 or 1.
  const v = Number(`0x${signature.slice(130)}`)
  assertSignedBy(from, hash, {
    r: signature.slice(0, 66) as Hex,
    s: `0x${signature.slice(66, 130)}`,
    yParity: v < 27 ? v : v - 27,
  })
  return hash
}

function typedDataOf(
  { chainId }: EvmNetwork,
  { token, from, to, value, validAfter, validBefore, nonce }: Authorization,
): AuthorizationTypedData {
  return {
    types: {
      EIP712Domain: fields({ name: 'string', version: 'string', chainId: 'uint256', verifyingContract: 'address' }),
      TransferWithAuthorization: fields({
        from: 'address',
        to: 'address',
        value: 'uint256',
        validAfter: 'uint256',
        validBefore: 'uint256',
        nonce: 'bytes32',
      }),
    },
    primaryType: 'TransferWithAuthorization',
    domain: { ...token.eip712, chainId, verifyingContract: getAddress(token.address as string) },
    message: { from, to, value: `${value}`, validAfter: `${validAfter}`, validBefore: `${validBefore}`, nonce },
  }
}

function fields(types: Record<string, string>): { name: string; type: string }[] {
  return Object.entries(types).map(([name, type]) => ({ name, type }))
}

function fieldsIn(network: EvmNetwork, unsigned: string): Authorization | null {
  try {
    const { domain, message } = JSON.parse(unsigned) as AuthorizationTypedData
    const token = tokenAt(network, domain.verifyingContract)
    const { value, validAfter, validBefore, nonce } = message
    const isPlain =
      [value, validAfter, validBefore].every((number) => /^\d+$/.test(number)) && /^0x[0-9a-f]{64}$/.test(nonce)
    if (!token?.eip712 || !isPlain) return null
    const [from, to] = [getAddress(message.from), getAddress(message.to)]
    return {
      token,
      from,
      to,
      value: BigInt(value),
      validAfter: Number(validAfter),
      validBefore: Number(validBefore),
      nonce,
    }
  } catch {
    return null
  }
}
