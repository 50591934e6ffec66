import { join } from 'node:path'
import type { Catalogue } from '../../intents/catalogue/index.ts'
import { type NetworkId, requireNetwork } from '../../intents/catalogue/index.ts'
import { Proviso, type ProvisoOptions, type Store } from '../client/index.ts'
import type { BotCredentials } from './credentials.ts'
import { usageFailure } from './failure.ts'
import { BOT_FILE, prepareProfile } from './profile.ts'
import { signersOf } from './signers.ts'
import { sqliteStore } from './sqlite-store.ts'
import { storePath } from './store-path.ts'

export interface Connection {
  readonly proviso: Proviso
  /** Holds the pinned contacts and what was signed. It outlives the process. */
  readonly store: Store
  /** The one that `proviso` was given, where that is not the built-in one. */
  readonly catalogue?: Catalogue
}

export interface ConnectionPlan {
  readonly profile: string
  readonly credentials: BotCredentials
  readonly token: ProvisoOptions['token'] | undefined
  readonly fetch?: ProvisoOptions['fetch']
  /** The chains' libraries are loaded only if this is true. */
  readonly willSign: boolean
  /** If the command signs on only one network, only that family's libraries are loaded. */
  readonly network?: NetworkId
}

type Signing = Pick<ProvisoOptions, 'signers' | 'catalogue'>

export async function openConnection(plan: ConnectionPlan): Promise<Connection> {
  const { profile, credentials, token, fetch, willSign } = plan
  const baseUrl = credentials.PROVISO_URL
  if (!baseUrl) {
    throw usageFailure(
      'There is no account in this folder. Run `proviso sandbox` here, or `proviso init`, or set PROVISO_URL and ' +
        'PROVISO_API_KEY.',
    )
  }
  if (!token) throw usageFailure(`There is no PROVISO_API_KEY in ${join(profile, BOT_FILE)} or the environment.`)

  await prepareProfile(profile)
  const store = sqliteStore(storePath(profile, baseUrl))
  const signing: Signing = willSign ? await loadSigning(plan) : {}
  return { proviso: new Proviso({ baseUrl, token, fetch, store, ...signing }), store, catalogue: signing.catalogue }
}

async function loadSigning({ profile, credentials, network }: ConnectionPlan): Promise<Signing> {
  const { readOwnCatalogue } = await import('./worker-config.ts')
  const catalogue = await readOwnCatalogue(profile)
  const families = network && [requireNetwork(catalogue, network).family]
  return { signers: await signersOf(credentials, families), catalogue }
}
