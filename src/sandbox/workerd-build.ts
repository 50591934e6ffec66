import { builtinModules } from 'node:module'
import type { BuildOptions } from 'esbuild'

/** How a Worker is bundled for workerd. The package and the sandbox share it, so that what is tested is what ships. */
export const WORKERD_BUILD = {
  bundle: true,
  format: 'esm',
  target: 'es2024',
  conditions: ['workerd', 'worker', 'browser'],
  external: ['cloudflare:*', 'node:*', ...builtinModules],
} satisfies BuildOptions
