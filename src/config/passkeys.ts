import * as z from 'zod'
import { OriginSchema } from './origins.ts'

export const ANDROID_ORIGIN_PREFIX = 'android:apk-key-hash:'

/** A SHA-256 in base64url, whose last character has two spare bits. */
const AndroidOriginSchema = z
  .string()
  .trim()
  .regex(new RegExp(`^${ANDROID_ORIGIN_PREFIX}[\\w-]{42}[AEIMQUYcgkosw048]$`))

export const PasskeySettingsSchema = z.strictObject({
  rpId: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^([a-z0-9-]+\.)*[a-z][a-z0-9-]*$/, 'Expected a domain with no scheme or port, like "example.com".'),
  origins: z
    .array(
      z.union([AndroidOriginSchema, OriginSchema], {
        error: `Expected an origin like "https://example.com", or "${ANDROID_ORIGIN_PREFIX}" and 43 base64url characters.`,
      }),
    )
    .min(1),
  appleAppIds: z
    .array(
      z
        .string()
        .trim()
        .regex(/^[A-Z0-9]{10}\.[\w.-]+$/, 'Expected a team id and a bundle id, like "ABCDE12345.com.example.wallet".'),
    )
    .optional(),
})
export type PasskeySettings = z.output<typeof PasskeySettingsSchema>
