import { existsSync } from 'node:fs'
import { readConfig } from '../../config.ts'
import { diagnose } from '../../doctor/diagnose.ts'
import type { Finding } from '../../doctor/finding.ts'
import { EXIT_CODES, usageFailure } from '../failure.ts'
import type { GlobalOptions } from '../options.ts'
import { chooseProfile, SANDBOX_PROFILE } from '../profile.ts'
import { sandboxControl } from '../sandbox-control.ts'
import { paint, plain, progress, report } from '../terminal.ts'
import { CONFIG_FILE, configFolder, readWorkerEnv } from '../worker-config.ts'

interface DoctorOptions extends GlobalOptions {
  readonly send?: boolean
  readonly to?: string
}

export async function doctor(options: DoctorOptions): Promise<void> {
  const profile = chooseProfile(options)
  const isSandbox = profile === SANDBOX_PROFILE
  if (!isSandbox && !existsSync(CONFIG_FILE)) throw usageFailure(`There is no ${CONFIG_FILE} in this folder.`)
  const config = readConfig(await readWorkerEnv(configFolder(profile)))
  progress(`Checking ${isSandbox ? "the sandbox's configuration" : CONFIG_FILE}…`)
  const findings = await diagnose(config, isSandbox ? await sandboxClock() : Date.now)
  if (options.send) {
    const { tryPayments } = await import('../trial-payments.ts')
    findings.push(...(await tryPayments(config.catalogue, options)))
  }

  const isWell = findings.every(({ problems }) => problems.length === 0)
  if (!isWell) process.exitCode = EXIT_CODES.failed
  report(options, { ok: isWell, items: findings }, findings.flatMap(describeFinding))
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
