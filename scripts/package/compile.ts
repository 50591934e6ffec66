import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { packagePath } from '../../src/cli/manifest.ts'

/** Writes JavaScript and declarations, file for file, for all that a tsconfig in this folder reaches. */
export function compile(tsconfig: string, outDir: string): void {
  const args = [packagePath('node_modules/typescript/bin/tsc'), '-p', join(import.meta.dirname, tsconfig)]
  // `npm pack` takes the standard output of `prepare` for its own.
  execFileSync(process.execPath, [...args, '--outDir', outDir], { stdio: ['ignore', process.stderr, process.stderr] })
}
