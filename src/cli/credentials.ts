import { join } from 'node:path'
import * as z from 'zod'
import { usageFailure } from './failure.ts'
import { readEnvFile } from './files.ts'
import { BOT_FILE, isSandboxAt, OWNER_FILE, SANDBOX_PROFILE } from './profile.ts'
import { walletKeySchema } from './wallet-keys.ts'

const TextSchema = z.string().optional()
export const HostUrlSchema = z
  .url({ protocol: /^https?$/, error: 'Expected an http or https URL.', abort: true })
  .refine(isSafeForSecrets, 'Expected https, since only a host on this machine may be reached without it.')

const BotSchema = z.object({
  PROVISO_URL: HostUrlSchema.optional(),
  PROVISO_API_KEY: z
    .string()
    .regex(/^pv_[\x21-\x7e]+$/, 'Expected an API key, which starts with pv_.')
    .optional(),
  PROVISO_EVM_KEY: walletKeySchema('evm').optional(),
  PROVISO_SOLANA_KEY: walletKeySchema('solana').optional(),
  PROVISO_SUI_KEY: walletKeySchema('sui').optional(),
  PROVISO_SOLANA_NODE: z.url({ protocol: /^https?$/, error: 'Expected an http or https URL.' }).optional(),
})
export type BotCredentials = z.infer<typeof BotSchema>

const OwnerSchema = z.object({
  PROVISO_TOKEN: z
    .string()
    .regex(/^[\w-]+\.[\w-]+\.[\w-]+$/, 'Expected an access token.')
    .optional(),
  PROVISO_APP_ID: TextSchema,
  PROVISO_USER_ID: TextSchema,
  PROVISO_ISSUER_KEY: TextSchema,
  PROVISO_SANDBOX_CONTROL: HostUrlSchema.optional(),
  PROVISO_SANDBOX_TOTP_SECRET: TextSchema,
})
export type OwnerCredentials = z.infer<typeof OwnerSchema>

function isSafeForSecrets(url: string): boolean {
  const { protocol, hostname } = new URL(url)
  return protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}

export function readHostUrl(typed: string): string {
  const { data, error } = HostUrlSchema.safeParse(typed.includes('://') ? typed : `https://${typed.trim()}`)
  if (!data) throw usageFailure(`That is not the host's URL. ${error?.issues[0]?.message}`)
  return data
}

export function readBotCredentials(profile: string): Promise<BotCredentials> {
  return readCredentials(BotSchema, profile, BOT_FILE)
}

export function readOwnerCredentials(profile: string): Promise<OwnerCredentials> {
  return readCredentials(OwnerSchema, profile, OWNER_FILE)
}

/**
 * Reads credentials from a profile's files. The environment overrides them, except that real keys are never used with a
 * sandbox. No error quotes a value.
 */
async function readCredentials<Schema extends z.ZodObject>(
  schema: Schema,
  profile: string,
  file: string,
): Promise<z.output<Schema>> {
  const path = join(profile, file)
  const saved = tidy(await readEnvFile(path))
  const known = Object.keys(schema.shape)
  const stray = Object.keys(saved).find((name) => /^PROVISO_\w+$/.test(name) && !known.includes(name))
  if (stray) throw usageFailure(`${path} has ${stray}, which does not belong there. It takes ${known.join(', ')}.`)

  const overrides = profile === SANDBOX_PROFILE && !isSandboxAt(process.env.PROVISO_URL) ? {} : tidy(process.env)
  const parsed = schema.safeParse({ ...saved, ...overrides })
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(({ path: [name], message }) => {
    return `${String(name)} in ${String(name) in overrides ? 'the environment' : path}: ${message}`
  })
  throw usageFailure(faults.join('\n'))
}

function tidy(variables: NodeJS.Dict<string>): Record<string, string> {
  const entries = Object.entries(variables).map(([name, value = '']) => [name.trim().toUpperCase(), value.trim()])
  return Object.fromEntries(entries.filter(([, value]) => value))
}
