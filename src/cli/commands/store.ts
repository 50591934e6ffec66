import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { readBotCredentials, readHostUrl } from '../credentials.ts'
import { usageFailure } from '../failure.ts'
import type { GlobalOptions } from '../options.ts'
import { chooseProfile } from '../profile.ts'
import { sqliteStore } from '../sqlite-store.ts'
import { storePath } from '../store-path.ts'
import { plain, report } from '../terminal.ts'

export async function store(typedUrl: string | undefined, options: GlobalOptions): Promise<void> {
  const profile = chooseProfile(options)
  const url = typedUrl ?? (await readBotCredentials(profile)).PROVISO_URL
  if (url === undefined) throw usageFailure('Name the host, or set PROVISO_URL.')
  const path = resolve(storePath(profile, readHostUrl(url)))
  // Opening it undoes a write that a kill cut short, after which the one file holds everything and is safe to move.
  if (existsSync(path)) sqliteStore(path)
  report(options, { path }, [plain(path)])
}
