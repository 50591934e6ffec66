import { readFileSync } from 'node:fs'
import { decodeAttestationObject, parseAuthenticatorData } from '@simplewebauthn/server/helpers'
import { describe, expect, test } from 'vitest'
import { verifyAssertion, verifyRegistration } from '../../src/account/common/webauthn.ts'

// The vectors are the W3C's, under its own licence. WEBAUTHN_SPEC names the index.bs of a checkout of w3c/webauthn.
const path = process.env.WEBAUTHN_SPEC
const USER_VERIFIED = /User verification/

function vector(name: string) {
  const section =
    readFileSync(path as string, 'utf8')
      .split(`{#sctn-test-vectors-${name}}`)[1]
      ?.split('\n## ')[0] ?? ''
  const [made, used] = section
    .split('|Authentication=]')
    .map((part) =>
      Object.fromEntries(
        [...part.matchAll(/^(\w+) = h'(\w+)'/gm)].map(([, field, hex]) => [
          field,
          Buffer.from(hex, 'hex').toString('base64url'),
        ]),
      ),
    )
  const site = { rpId: 'example.org', origins: ['https://example.org'] }
  const authData = decodeAttestationObject(new Uint8Array(Buffer.from(made.attestationObject, 'base64url'))).get(
    'authData',
  )
  const { flags, credentialPublicKey } = parseAuthenticatorData(authData)
  const publicKey = Buffer.from(credentialPublicKey ?? []).toString('base64url')
  const id = made.credential_id
  return {
    publicKey,
    isVerified: { made: flags.uv, used: (Buffer.from(used.authenticatorData, 'base64url')[32] & 4) > 0 },
    register: () => verifyRegistration({ id, response: made as never }, { ...site, challenge: made.challenge }),
    assert: () => verifyAssertion({ id, response: used as never }, publicKey, { ...site, challenge: used.challenge }),
  }
}

describe.skipIf(!path)("the specification's vectors", () => {
  const plain = ['none-es256', 'packed-self-es256', 'none-es256-long-credential-id']
  const certified = ['packed-es256', 'packed-rs256', 'packed-eddsa', 'tpm-es256', 'android-key-es256', 'apple-es256']

  test.each(plain)('%s registers if its user was verified', async (name) => {
    const { register, isVerified, publicKey } = vector(name)
    if (isVerified.made) expect(await register()).toMatchObject({ publicKey })
    else await expect(register()).rejects.toThrow(USER_VERIFIED)
  })

  test.each([...plain, ...certified])('%s asserts if its user was verified', async (name) => {
    const { assert, isVerified } = vector(name)
    if (isVerified.used) expect(await assert()).toBe(0)
    else await expect(assert()).rejects.toThrow(USER_VERIFIED)
  })

  test.each(certified)("%s's certificate is refused unread", (name) =>
    expect(vector(name).register()).rejects.toThrow('attestation certificate'),
  )

  test.each(['none-es256-crossOrigin', 'none-es256-topOrigin'])('%s is refused', async (name) => {
    await expect(vector(name).register()).rejects.toThrow("operator's origins")
    await expect(vector(name).assert()).rejects.toThrow("operator's origins")
  })
})
