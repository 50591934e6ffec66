import { basename, join, resolve } from 'node:path'
import { parse, stringify } from 'smol-toml'
import type { SettingsInput } from '../../config/settings.ts'
import type { BotCredentials, OwnerCredentials } from '../credentials.ts'
import { formatEnv, readText } from '../files.ts'
import { packagePath, readManifest } from '../manifest.ts'
import { BOT_FILE, OWNER_FILE, PROJECT_PROFILE } from '../profile.ts'
import { CONFIG_FILE, SECRETS_FILE } from '../worker-config.ts'
import { newSecret } from './new-secret.ts'
import { SPONSOR_SCRIPTS, SPONSOR_URL_COMMENT, type SponsorPlan, sponsorFiles } from './sponsor.ts'

/** Where Wrangler finds the Worker's chunks. It reads forward slashes on Windows too. */
const CHUNKS = 'node_modules/proviso/dist/worker'
const LOCAL_SERVER = { ip: '127.0.0.1', port: 8787 }
export const LOCAL_URL = `http://${LOCAL_SERVER.ip}:${LOCAL_SERVER.port}`
export const IGNORED = ['node_modules', '.wrangler', SECRETS_FILE, PROJECT_PROFILE]
/** With the `.mts` extension the bot is an ES module, whatever an existing `package.json` says. */
export const BOT_SCRIPT = 'bot.mts'

export interface ProjectPlan {
  readonly name: string
  readonly settings: SettingsInput
  readonly sponsor: SponsorPlan
  /** Null for an app whose users sign in with Privy. */
  readonly account: { readonly owner: OwnerCredentials; readonly bot: BotCredentials } | null
}

export interface ProjectFile {
  readonly path: string
  readonly text: string
  readonly isSecret?: boolean
}

/** A project name, made from the folder's, that both Cloudflare and npm accept. */
export function projectName(folder: string): string {
  const words = basename(resolve(folder))
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .match(/[a-z0-9]+/g)
  const name = (words ?? []).join('-').slice(0, 54).replace(/-$/, '')
  // A package named `proviso` would import itself in place of this one.
  return name === '' || name === 'proviso' ? 'my-proviso' : name
}

export async function projectFiles({ name, settings, sponsor, account }: ProjectPlan): Promise<ProjectFile[]> {
  const secrets = { TOTP_ENCRYPTION_KEYS: newSecret(), SUPPORT_TOKEN: newSecret(), SPONSOR_TOKEN: sponsor.token }
  const workerFiles = [
    { path: CONFIG_FILE, text: await workerConfig(name, settings) },
    { path: 'worker.ts', text: "export { AccountObject, default } from 'proviso/worker'\n" },
    { path: SECRETS_FILE, text: formatEnv(secrets), isSecret: true },
    ...(await sponsorFiles(name, settings, sponsor)),
  ]
  if (!account) return workerFiles
  return [
    ...workerFiles,
    { path: BOT_SCRIPT, text: await readText(packagePath('examples/bot/bot.ts')) },
    { path: join(PROJECT_PROFILE, OWNER_FILE), text: formatEnv(account.owner), isSecret: true },
    { path: join(PROJECT_PROFILE, BOT_FILE), text: formatEnv(account.bot), isSecret: true },
  ]
}

/** The bindings, migrations and module rules are the package's own, so that they fit its Worker, which comes built. */
async function workerConfig(name: string, settings: SettingsInput): Promise<string> {
  const { build: _, ...own } = parse(await readText(packagePath(CONFIG_FILE)))
  const config = { ...own, name, main: 'worker.ts', base_dir: CHUNKS, dev: LOCAL_SERVER, vars: { PROVISO: settings } }
  return `# Every setting and secret is in node_modules/proviso/docs/deployment.md.\n${stringify(config)}${SPONSOR_URL_COMMENT}`
}

export function projectManifest({ name, account }: ProjectPlan, tarball: string): string {
  const { engines, dependencies } = readManifest()
  const manifest = {
    name,
    private: true,
    type: 'module',
    engines,
    scripts: {
      dev: 'wrangler dev',
      deploy: `wrangler deploy --secrets-file ${SECRETS_FILE}`,
      ...SPONSOR_SCRIPTS,
      ...(account && { bot: `node ${BOT_SCRIPT}` }),
    },
    dependencies: { proviso: `file:${tarball}`, wrangler: dependencies.wrangler },
  }
  return `${JSON.stringify(manifest, null, 2)}\n`
}
