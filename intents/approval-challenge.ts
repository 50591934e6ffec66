import { hexToBytes } from '@noble/hashes/utils.js'
import { base64urlnopad } from '@scure/base'
import { digestOf } from './digest.ts'

/** What a passkey signs to approve these items, in base64url. The device, the host and an auditor each compute it. */
export function approvalChallenge(nonce: string, items: readonly { id: string; digest: string }[]): string {
  return base64urlnopad.encode(hexToBytes(digestOf({ purpose: 'proviso.approval', nonce, items })))
}
