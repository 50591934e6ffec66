import { rmSync } from 'node:fs'
import { type BuildOptions, build } from 'esbuild'
import { packagePath } from '../../src/cli/manifest.ts'
import { WORKERD_BUILD } from '../../src/sandbox/workerd-build.ts'

/** The libraries are inside, so that nobody who installs Proviso has to resolve them. */
const SHIPPED = {
  ...WORKERD_BUILD,
  absWorkingDir: packagePath('.'),
  minify: true,
  keepNames: true,
} satisfies BuildOptions

/**
 * What is behind an `import()` goes into chunks, which a starting Worker does not load. Wrangler merges `worker.js`
 * into a project's own entry and uploads the chunks beside it, so they are all in one folder.
 */
export async function bundleWorker(): Promise<void> {
  const outdir = packagePath('dist/worker')
  // Wrangler uploads every chunk that it finds, even one left by an earlier build.
  rmSync(outdir, { recursive: true, force: true })
  await build({ ...SHIPPED, entryPoints: ['src/worker.ts'], outdir, splitting: true, chunkNames: '[hash].chunk' })
}

export async function bundleSponsor(): Promise<void> {
  await build({ ...SHIPPED, entryPoints: ['src/sponsor/worker.ts'], outfile: packagePath('dist/sponsor.js') })
}
