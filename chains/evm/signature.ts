import { secp256k1 } from '@noble/curves/secp256k1.js'
import { bytesToHex, type Hex, hexToBytes } from 'viem'
import { publicKeyToAddress } from 'viem/utils'
import { mismatch } from '../codec.ts'
import { isSameAddress } from './tokens.ts'

export interface Signature {
  readonly r: Hex
  readonly s: Hex
  readonly yParity: number
}

export function assertSignedBy(from: string, hash: Hex, signature: Signature): void {
  const signer = signerOf(hash, signature)
  if (signer === null) throw mismatch('its signature is not valid')
  if (!isSameAddress(signer, from)) throw mismatch('it is signed by another wallet')
}

function signerOf(hash: Hex, { r, s, yParity }: Signature): string | null {
  try {
    const signature = new secp256k1.Signature(BigInt(r), BigInt(s), yParity)
    // Nodes and tokens refuse a signature whose `s` is above half of the curve's order (EIP-2).
    if (yParity > 1 || signature.hasHighS()) return null
    return publicKeyToAddress(bytesToHex(signature.recoverPublicKey(hexToBytes(hash)).toBytes(false)))
  } catch {
    return null
  }
}
