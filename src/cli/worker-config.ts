import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { parse, TomlError } from 'smol-toml'
import { BUILT_IN_CATALOGUE, type Catalogue } from '../../intents/catalogue/index.ts'
import { readCatalogue } from '../config/catalogue.ts'
import { readSettings } from '../config/read-settings.ts'
import { usageFailure } from './failure.ts'
import { readEnvFile, readText } from './files.ts'
import { SANDBOX_PROFILE } from './profile.ts'

export const CONFIG_FILE = 'wrangler.toml'
export const SECRETS_FILE = '.dev.vars'

/** The sandbox keeps its Worker's settings in its profile, in the same form as a project's. */
export function configFolder(profile: string): string {
  return profile === SANDBOX_PROFILE ? profile : '.'
}

export async function readVariables(folder: string): Promise<Record<string, unknown>> {
  const path = join(folder, CONFIG_FILE)
  try {
    return { ...(parse(await readText(path)).vars as object | undefined) }
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    // The rest of the message quotes the file.
    throw usageFailure(`${path}, line ${error.line}, column ${error.column}: ${error.message.split('\n')[0]}`)
  }
}

/** What the Worker would see under `wrangler dev`. */
export async function readWorkerEnv(folder: string): Promise<Record<string, unknown>> {
  return { ...(await readVariables(folder)), ...(await readEnvFile(join(folder, SECRETS_FILE))) }
}

/** The tokens and pools that this machine will sign for come from its own files, never from the host. */
export async function readOwnCatalogue(profile: string): Promise<Catalogue> {
  const folder = configFolder(profile)
  const variables = existsSync(join(folder, CONFIG_FILE)) ? await readVariables(folder) : {}
  return variables.PROVISO ? catalogueOf(variables) : BUILT_IN_CATALOGUE
}

export function catalogueOf(variables: object): Catalogue {
  const configured = readCatalogue(readSettings(variables))
  return BUILT_IN_CATALOGUE.map((network) => configured.find(({ id }) => id === network.id) ?? network)
}
