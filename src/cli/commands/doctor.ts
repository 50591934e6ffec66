import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Problem } from '../../../intents/problem.ts'
import { createApi } from '../../client/api.ts'
import { readCatalogue } from '../../config/catalogue.ts'
import { readSettings } from '../../config/read-settings.ts'
import { readBaseUrl } from '../../config/urls.ts'
import { readConfig } from '../../config.ts'
import { diagnose } from '../../doctor/diagnose.ts'
import { diagnosisOf, type Finding } from '../../protocol/doctor.ts'
import { EXIT_CODES, usageFailure } from '../failure.ts'
import { readEnvFile } from '../files.ts'
import type { GlobalOptions } from '../options.ts'
import { chooseProfile, SANDBOX_PROFILE } from '../profile.ts'
import { sandboxControl } from '../sandbox-control.ts'
import { paint, plain, progress, report } from '../terminal.ts'
import { CONFIG_FILE, configFolder, readVariables, readWorkerEnv, SECRETS_FILE } from '../worker-config.ts'

interface DoctorOptions extends GlobalOptions {
  /** A deployed Worker's URL. */
  readonly deployed?: string
  readonly send?: boolean
  readonly to?: string
}

export async function doctor(options: DoctorOptions): Promise<void> {
  const profile = chooseProfile(options)
  const findings = options.deployed ? await askDeployed(options.deployed, profile) : await checkFromHere(profile)
  if (options.send) {
    const { tryPayments } = await import('../trial-payments.ts')
    findings.push(
      ...(await tryPayments(readCatalogue(readSettings(await readVariables(configFolder(profile)))), options)),
    )
  }

  const diagnosis = diagnosisOf(findings)
  if (!diagnosis.ok) process.exitCode = EXIT_CODES.failed
  report(options, diagnosis, findings.flatMap(describeFinding))
}

async function checkFromHere(profile: string): Promise<Finding[]> {
  const isSandbox = profile === SANDBOX_PROFILE
  if (!isSandbox && !existsSync(CONFIG_FILE)) throw usageFailure(`There is no ${CONFIG_FILE} in this folder.`)
  const config = readConfig(await readWorkerEnv(configFolder(profile)))
  progress(`Checking ${isSandbox ? "the sandbox's configuration" : CONFIG_FILE} from this machine…`)
  return diagnose(config, { now: isSandbox ? await sandboxClock() : Date.now })
}

async function askDeployed(url: string, profile: string): Promise<Finding[]> {
  const baseUrl = readHostUrl(url)
  const token =
    process.env.SUPPORT_TOKEN ?? (await readEnvFile(join(configFolder(profile), SECRETS_FILE))).SUPPORT_TOKEN
  if (!token) throw usageFailure(`--deployed needs the Worker's SUPPORT_TOKEN, in the environment or ${SECRETS_FILE}.`)
  progress(`Checking from inside ${new URL(baseUrl).host}…`)
  return (await createApi({ baseUrl, token: token.trim() }).runDoctor()).items
}

/** The token goes to this URL, so it is held to the rules of the Worker's own URLs. */
function readHostUrl(typed: string): string {
  try {
    return readBaseUrl({}, '--deployed', typed.trim())
  } catch (error) {
    throw error instanceof Problem ? usageFailure(error.message) : error
  }
}

/** Its prices are dated by its own clock, which may have been moved. */
async function sandboxClock(): Promise<() => number> {
  const offsetMs = (await (await sandboxControl()).now()) - Date.now()
  return () => Date.now() + offsetMs
}

function describeFinding({ subject, problems }: Finding): string[] {
  const mark = problems.length === 0 ? paint('green', 'ok ') : paint('red', 'fix')
  return [`${mark} ${plain(subject)}`, ...problems.map((problem) => `      ${plain(problem)}`)]
}
