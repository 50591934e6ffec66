import { base64urlnopad } from '@scure/base'
import type { Assertion, CreationOptions, CredentialDescriptor, Registration } from '../protocol/passkeys.ts'

export interface RequestOptions {
  readonly challenge: string
  readonly rpId: string
  readonly allowCredentials: CredentialDescriptor[]
  readonly userVerification: 'required'
}

/**
 * WebAuthn's two ceremonies in their JSON forms, with null or the platform's own error for a prompt that the person
 * closed. The module `react-native-passkeys` is one as it is.
 */
export interface PasskeyProvider {
  create(options: CreationOptions): Promise<Registration | null>
  get(options: RequestOptions): Promise<Assertion | null>
}

/** The part of `navigator.credentials` that is used, since the SDK is also compiled without the DOM's types. */
type Credentials = Record<'create' | 'get', (options: { publicKey: object }) => Promise<BrowserCredential | null>>

interface BrowserCredential {
  readonly id: string
  readonly response: Record<'clientDataJSON' | 'attestationObject' | 'authenticatorData' | 'signature', ArrayBuffer> & {
    getTransports?(): string[]
  }
}

/** It converts by itself, because browsers had passkeys for years before they had `toJSON`. */
export function browserPasskeys(): PasskeyProvider {
  return {
    async create({ challenge, user, excludeCredentials, ...rest }) {
      const credential = await prompt('create', {
        ...rest,
        challenge: base64urlnopad.decode(challenge),
        user: withBinaryId(user),
        excludeCredentials: excludeCredentials.map(withBinaryId),
      })
      if (!credential) return null
      const { id, response } = credential
      const fields = encoded(response, ['clientDataJSON', 'attestationObject'])
      return { id, response: { ...fields, transports: response.getTransports?.() } }
    },
    async get({ challenge, allowCredentials, ...rest }) {
      const credential = await prompt('get', {
        ...rest,
        challenge: base64urlnopad.decode(challenge),
        allowCredentials: allowCredentials.map(withBinaryId),
      })
      if (!credential) return null
      const { id, response } = credential
      return { id, response: encoded(response, ['clientDataJSON', 'authenticatorData', 'signature']) }
    },
  }
}

function prompt(ceremony: keyof Credentials, publicKey: object): Promise<BrowserCredential | null> {
  return (navigator as unknown as { credentials: Credentials }).credentials[ceremony]({ publicKey })
}

function withBinaryId(entity: { readonly id: string }): object {
  return { ...entity, id: base64urlnopad.decode(entity.id) }
}

function encoded<Field extends string>(
  response: Record<NoInfer<Field>, ArrayBuffer>,
  fields: readonly Field[],
): Record<Field, string> {
  const entries = fields.map((field) => [field, base64urlnopad.encode(new Uint8Array(response[field]))])
  return Object.fromEntries(entries)
}
