import * as z from 'zod'

/** The base64 of a P-256 public key in SPKI form: a fixed header, then the point. */
const P256_SPKI = /^MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE[A-Za-z0-9+/]{86}==$/

/** Takes the key as it gets pasted (on one line, with `\n` spelt out, without its armour) and gives clean PEM. */
export const VerificationKeySchema = z
  .string()
  .refine((pem) => !pem.includes('PRIVATE KEY'), 'This is a private key. Only the public one belongs here.')
  .overwrite((pem) => pem.replace(/-----[A-Z ]+-----|\\[rn]|\s/g, ''))
  .regex(P256_SPKI, 'Expected an ES256 (P-256) public key, which starts with "-----BEGIN PUBLIC KEY-----".')
  .overwrite((body) => `-----BEGIN PUBLIC KEY-----\n${body.slice(0, 64)}\n${body.slice(64)}\n-----END PUBLIC KEY-----`)

/** One key, or several while they rotate: a list, or one text with commas or their own armour between them. */
export const VerificationKeysSchema = z.union([z.string(), z.array(z.string())]).transform((written, context) => {
  const texts = [written]
    .flat()
    .flatMap((text) => text.split(/,|(?=-----BEGIN)/))
    .filter((text) => text.replace(/\\[rn]|\s/g, '') !== '')
  if (texts.length === 0) context.addIssue('It is empty.')
  return texts.flatMap((text, index) => {
    const { data, error } = VerificationKeySchema.safeParse(text)
    if (error) context.addIssue(`${texts.length > 1 ? `Key ${index + 1}: ` : ''}${error.issues[0]?.message}`)
    return data ?? []
  })
})
