import { invalidPasskey, type WebAuthn } from '../../../src/account/common/webauthn.ts'
import type { Assertion, Registration } from '../../../src/protocol/passkeys.ts'
import type { Process } from './process.ts'
import { Random } from './random.ts'
import type { World } from './world.ts'

const CREDENTIAL_ID = 'simulated-passkey'

const encoded = (text: string): string => Buffer.from(text).toString('base64url')
const clientDataFor = (challenge: string): string => encoded(JSON.stringify({ challenge, origin: 'simulated' }))

export function registrationOf(challenge: string): Registration {
  return { id: CREDENTIAL_ID, response: { clientDataJSON: clientDataFor(challenge), attestationObject: 'none' } }
}

/** The serial number makes each signature unlike the others, as real ones are. */
export function assertionOf(challenge: string, serial: number): Assertion {
  const signature = encoded(`prompt ${serial}`)
  return {
    id: CREDENTIAL_ID,
    response: { clientDataJSON: clientDataFor(challenge), authenticatorData: 'none', signature },
  }
}

/** WebCrypto runs on the real clock. This takes simulated time, and holds an assertion to the account's challenge. */
export function webAuthnStandIn(world: World, process: Process, onVerified: (signature: string) => void): WebAuthn {
  const random = new Random(world.seed, 'webauthn')
  return {
    verifyRegistration: async ({ id }) => ({ credentialId: id, publicKey: 'none', counter: 0, canSync: true }),
    async verifyAssertion({ response }, _publicKey, { challenge }) {
      await process.pause(random.between(0, 30))
      if (response.clientDataJSON !== clientDataFor(challenge)) throw invalidPasskey('It signed something else.')
      onVerified(response.signature)
      return 0
    },
  }
}
