import { existsSync } from 'node:fs'
import { readFile, rename, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { inject } from 'vitest'
import { bundleWorker, type WorkerBundle } from '../../src/sandbox/worker.bundle.ts'
import type {} from './global-setup.ts'

/** The first test file that needs the Worker bundles it for the rest of the run. */
export async function sharedBundle(): Promise<WorkerBundle> {
  const runDir = inject('runDir')
  if (!runDir) return bundleWorker()
  const file = path.join(runDir, 'worker.json')
  if (existsSync(file)) return JSON.parse(await readFile(file, 'utf8'))
  const bundle = await bundleWorker()
  const draft = `${file}.${crypto.randomUUID()}`
  await writeFile(draft, JSON.stringify(bundle))
  await rename(draft, file)
  return bundle
}
