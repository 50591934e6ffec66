import { join } from 'node:path'
import { type Api, createApi } from '../client/api.ts'
import { HostUrlSchema, readBotCredentials } from './credentials.ts'
import { usageFailure } from './failure.ts'
import { readEnvFile } from './files.ts'
import { lightFetch } from './http-client.ts'
import type { GlobalOptions } from './options.ts'
import { chooseProfile, SANDBOX_PROFILE } from './profile.ts'
import { progress } from './terminal.ts'
import { configFolder, SECRETS_FILE } from './worker-config.ts'

export interface SupportOptions extends GlobalOptions {
  readonly url?: string
}

/**
 * An API client with the support token. If a host is named, a sandbox is never used in its place, and it is never sent
 * a sandbox's token.
 */
export async function openSupportApi(options: SupportOptions): Promise<Api> {
  const profile = chooseProfile(options)
  const ownUrl = (await readBotCredentials(profile)).PROVISO_URL
  const baseUrl = options.url ?? ownUrl
  if (!baseUrl) throw usageFailure('Name the Worker with --url or PROVISO_URL.')
  const { error } = HostUrlSchema.safeParse(baseUrl)
  if (error) throw usageFailure(`The Worker's URL: ${error.issues[0]?.message}`)

  const isSandbox = profile === SANDBOX_PROFILE && baseUrl === ownUrl
  // Whoever forgot to name their Worker must not believe that they have paused it.
  const isNamed = options.url ?? options.sandbox ?? process.env.PROVISO_URL
  if (!isNamed) progress(`This goes to ${isSandbox ? 'the sandbox' : "the project's host"} at ${baseUrl}.`)
  const saved = await readEnvFile(join(isSandbox ? configFolder(profile) : '.', SECRETS_FILE))
  const token = (!isSandbox && process.env.SUPPORT_TOKEN) || saved.SUPPORT_TOKEN
  if (!token) throw usageFailure(`Set SUPPORT_TOKEN, in the environment or ${SECRETS_FILE}.`)
  return createApi({ baseUrl, token, fetch: lightFetch })
}
