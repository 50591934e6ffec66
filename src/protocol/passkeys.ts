import * as z from 'zod'
import { TimeSchema } from './common.ts'

const Base64UrlSchema = z
  .string()
  .max(8192)
  .regex(/^[\w-]+={0,2}$/, 'Expected base64url.')
  .overwrite((text) => text.replace(/=+$/, ''))

/** Platforms add fields of their own to WebAuthn's JSON forms, so these objects drop what they do not know. */
function credentialOf<Response extends z.ZodObject>(response: Response) {
  return z.object({ id: Base64UrlSchema, response })
}

export const RegistrationSchema = credentialOf(
  z.object({
    clientDataJSON: Base64UrlSchema,
    attestationObject: Base64UrlSchema,
    transports: z.array(z.string().max(32)).max(8).nullish(),
  }),
).describe("WebAuthn's RegistrationResponseJSON.")
export type Registration = z.infer<typeof RegistrationSchema>

export const AssertionSchema = credentialOf(
  z.object({ clientDataJSON: Base64UrlSchema, authenticatorData: Base64UrlSchema, signature: Base64UrlSchema }),
).describe("WebAuthn's AuthenticationResponseJSON.")
export type Assertion = z.infer<typeof AssertionSchema>

export const PasskeyProofSchema = z.strictObject({ nonce: z.string().max(128), assertion: AssertionSchema })
export type PasskeyProof = z.infer<typeof PasskeyProofSchema>

export const EnrolmentTokenSchema = z
  .string()
  .min(22)
  .max(128)
  .describe('Random, and chosen by the caller. With it, the same call gives the same secrets again for ten minutes.')
export const EnrolmentSchema = z.strictObject({ enrolmentToken: EnrolmentTokenSchema.optional() })
export const RecoverySchema = z.strictObject({ recoveryCode: z.string().max(64).optional() })
export const RecoveryCodesSchema = z.object({ recoveryCodes: z.array(z.string()) })

export const NewPasskeySchema = EnrolmentSchema.extend({
  name: z.string().max(200),
  credential: RegistrationSchema,
  recovery: RecoverySchema.optional().describe('For a person with no factor left: the passkey will replace them all.'),
})

export const PasskeySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    credentialId: z.string(),
    canSync: z.boolean().describe('Whether its provider may copy it to other devices.'),
    createdAt: TimeSchema,
    lastUsedAt: TimeSchema.nullable(),
  })
  .meta({ id: 'Passkey' })
export type Passkey = z.infer<typeof PasskeySchema>

export const EnrolledPasskeySchema = PasskeySchema.extend({
  recoveryCodes: z.array(z.string()).optional().describe('For a first factor or a recovery, in the first reply alone.'),
})

const TransportSchema = z.enum(['ble', 'hybrid', 'internal', 'nfc', 'usb'])
export const TRANSPORTS = TransportSchema.options
const DescriptorSchema = z.object({
  type: z.literal('public-key'),
  id: z.string(),
  transports: z.array(TransportSchema),
})
export type CredentialDescriptor = z.infer<typeof DescriptorSchema>

export const CreationOptionsSchema = z.object({
  challenge: z.string(),
  rp: z.object({ id: z.string(), name: z.string() }),
  user: z.object({ id: z.string(), name: z.string(), displayName: z.string() }),
  pubKeyCredParams: z.array(z.object({ type: z.literal('public-key'), alg: z.int() })),
  excludeCredentials: z.array(DescriptorSchema),
  authenticatorSelection: z.object({ residentKey: z.literal('preferred'), userVerification: z.literal('required') }),
  attestation: z.literal('none'),
  timeout: z.int(),
})
export type CreationOptions = z.infer<typeof CreationOptionsSchema>

export const ApprovalNonceSchema = z.object({
  nonce: z.string(),
  rpId: z.string(),
  allowCredentials: z.array(DescriptorSchema),
})
