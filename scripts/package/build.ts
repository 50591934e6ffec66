// Builds dist/, which is what an installed copy runs: Node strips no types under node_modules.
import { globSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { packagePath } from '../../src/cli/manifest.ts'
import { bundleCli } from './bundle-cli.ts'
import { bundleSponsor, bundleWorker } from './bundle-worker.ts'
import { compile } from './compile.ts'

const ROOT = packagePath('.')
const DIST = packagePath('dist')

/** A `*.bundle.ts` module bundles sources that are not shipped, so its functions are replaced by their results. */
async function freezeBundle(compiledPath: string): Promise<void> {
  const source = pathToFileURL(join(ROOT, compiledPath.replace(/\.js$/, '.ts')))
  const bundlers: Record<string, () => Promise<unknown>> = await import(source.href)
  const functions = await Promise.all(
    Object.entries(bundlers).map(
      async ([name, bundle]) => `export async function ${name}() {\n  return ${JSON.stringify(await bundle())}\n}\n`,
    ),
  )
  writeFileSync(join(DIST, compiledPath), functions.join(''))
}

rmSync(DIST, { recursive: true, force: true })
compile('tsconfig.package.json', DIST)
await Promise.all([bundleWorker(), bundleSponsor(), ...globSync('**/*.bundle.js', { cwd: DIST }).map(freezeBundle)])
await bundleCli(join(DIST, 'src/cli/main.js'), join(DIST, 'cli'))
