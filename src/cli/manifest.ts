import { readFileSync } from 'node:fs'
import { findPackageJSON } from 'node:module'
import { dirname, join } from 'node:path'

export interface Manifest {
  readonly name: string
  readonly version: string
  readonly license: string
  readonly files: readonly string[]
  readonly engines: Readonly<Record<string, string>>
  readonly dependencies: Readonly<Record<string, string>>
}

/** A path inside this package, whether it runs from a checkout or from `node_modules`. */
export function packagePath(path: string): string {
  return join(dirname(findPackageJSON(import.meta.url) as string), path)
}

export function readManifest(): Manifest {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8'))
}
