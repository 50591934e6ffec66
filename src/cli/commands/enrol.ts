import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readDollars } from '../amounts.ts'
import { readHostUrl } from '../credentials.ts'
import { usageFailure } from '../failure.ts'
import type { GlobalOptions } from '../options.ts'
import { OWNER_FILE, PROJECT_PROFILE } from '../profile.ts'
import { describeEnrolment, enrolOwner } from '../project/enrolment.ts'
import { LOCAL_URL } from '../project/files.ts'
import { withLocalWorker } from '../project/local-worker.ts'
import { report } from '../terminal.ts'

export async function enrol(
  typedUrl: string | undefined,
  options: GlobalOptions & { allowance: string },
): Promise<void> {
  if (!existsSync(join(PROJECT_PROFILE, OWNER_FILE))) {
    throw usageFailure('This folder has no owner. Run it in a project that `proviso init` made without Privy.')
  }
  const plan = { allowanceUsd: readDollars(options.allowance), options }
  const deployedUrl = typedUrl === undefined ? null : readHostUrl(typedUrl)
  const enrolment = deployedUrl
    ? await enrolOwner({ ...plan, url: deployedUrl, lastingUrl: deployedUrl })
    : await withLocalWorker((url) => enrolOwner({ ...plan, url, lastingUrl: LOCAL_URL }))
  report(options, enrolment, describeEnrolment(enrolment))
}
