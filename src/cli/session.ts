import type { NetworkId } from '../../intents/catalogue/index.ts'
import { type Connection, openConnection } from './connection.ts'
import { type BotCredentials, type OwnerCredentials, readBotCredentials, readOwnerCredentials } from './credentials.ts'
import { usageFailure } from './failure.ts'
import { lightFetch } from './http-client.ts'
import type { GlobalOptions } from './options.ts'
import { chooseProfile, OWNER_FILE } from './profile.ts'

/** The connection and the credentials that a command works with. */
export interface CliSession extends Connection {
  readonly options: GlobalOptions
  readonly profile: string
  readonly credentials: BotCredentials
  /** Null when it acts as the bot. */
  readonly owner: OwnerCredentials | null
}

interface Needs {
  readonly willSign?: boolean
  readonly network?: NetworkId
  readonly mustBeOwner?: boolean
}

/** Acts as the owner where the owner's credentials are at hand, and else, or with `--bot`, as the bot. */
export async function openSession(
  options: GlobalOptions,
  { willSign = false, network, mustBeOwner }: Needs = {},
): Promise<CliSession> {
  const profile = chooseProfile(options)
  const credentials = await readBotCredentials(profile)
  const owner = options.bot ? {} : await readOwnerCredentials(profile)
  const ownerToken = await tokenOf(owner)
  if (mustBeOwner && !ownerToken && credentials.PROVISO_URL) {
    throw usageFailure(`Only the owner can do that, with ${OWNER_FILE} or PROVISO_TOKEN. A bot's key cannot.`)
  }
  const token = ownerToken ?? credentials.PROVISO_API_KEY
  const connection = await openConnection({ profile, credentials, token, fetch: lightFetch, willSign, network })
  return { ...connection, options, profile, credentials, owner: ownerToken ? owner : null }
}

async function tokenOf(owner: OwnerCredentials): Promise<string | (() => Promise<string>) | undefined> {
  if (owner.PROVISO_TOKEN || !owner.PROVISO_ISSUER_KEY) return owner.PROVISO_TOKEN
  const { ownIssuer } = await import('./own-issuer.ts')
  return ownIssuer(owner).accessToken
}
