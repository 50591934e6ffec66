import { basename } from 'node:path'
import { build } from 'rolldown'
import { packagePath } from '../../src/cli/manifest.ts'

const FROZEN_BUNDLE = /\.bundle\.js$/

/**
 * Writes a program as `main.cjs`, with chunks that load when they are first used. Node takes longer to find and read
 * the libraries' many files than a payment takes, and it loads CommonJS much sooner than it loads ES modules.
 */
export async function bundleCli(entry: string, outDir: string): Promise<void> {
  await build({
    cwd: packagePath('.'),
    input: { main: entry },
    platform: 'node',
    // These packages run programs from beside their own files, and the frozen bundles are too large to ship twice.
    external: ['esbuild', 'litesvm', 'miniflare', 'wrangler', FROZEN_BUNDLE],
    // A module that one command imports when it needs it, another may import at once.
    checks: { ineffectiveDynamicImport: false },
    output: {
      dir: outDir,
      format: 'cjs',
      strict: true,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      paths: (id) => (FROZEN_BUNDLE.test(id) ? `../src/sandbox/${basename(id)}` : id),
    },
  })
}
