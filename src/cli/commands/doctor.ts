import { existsSync } from 'node:fs'
import { readCatalogue } from '../../config/catalogue.ts'
import { readSettings } from '../../config/read-settings.ts'
import { readConfig } from '../../config.ts'
import { diagnose } from '../../doctor/diagnose.ts'
import { diagnosisOf, type Finding } from '../../protocol/doctor.ts'
import { EXIT_CODES, usageFailure } from '../failure.ts'
import type { GlobalOptions } from '../options.ts'
import { chooseProfile, SANDBOX_PROFILE } from '../profile.ts'
import { sandboxControl } from '../sandbox-control.ts'
import { openSupportApi } from '../support-session.ts'
import { paint, plain, progress, report } from '../terminal.ts'
import { CONFIG_FILE, configFolder, readVariables, readWorkerEnv } from '../worker-config.ts'

interface DoctorOptions extends GlobalOptions {
  /** A deployed Worker's URL. */
  readonly deployed?: string
  readonly send?: boolean
  readonly to?: string
}

export async function doctor(options: DoctorOptions): Promise<void> {
  const profile = chooseProfile(options)
  const findings = options.deployed ? await askDeployed(options.deployed, options) : await checkFromHere(profile)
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

async function askDeployed(url: string, options: GlobalOptions): Promise<Finding[]> {
  const api = await openSupportApi({ ...options, url })
  progress('Checking from inside the Worker…')
  return (await api.runDoctor()).items
}

/** The sandbox's time, by which its prices are dated. It may have been moved ahead of the real time. */
async function sandboxClock(): Promise<() => number> {
  const offsetMs = (await (await sandboxControl()).now()) - Date.now()
  return () => Date.now() + offsetMs
}

function describeFinding({ subject, problems }: Finding): string[] {
  const mark = problems.length === 0 ? paint('green', 'ok ') : paint('red', 'fix')
  return [`${mark} ${plain(subject)}`, ...problems.map((problem) => `      ${plain(problem)}`)]
}
