import { expect } from 'vitest'
import { run } from '../cli/harness.ts'

export const QUIET_WRANGLER = {
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_SEND_ERROR_REPORTS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  X_LOCAL_OBSERVABILITY: 'false',
}

export async function succeed(cwd: string, ...command: string[]) {
  const result = await run(cwd, command, { env: QUIET_WRANGLER })
  expect(result.exitCode, result.stdout + result.stderr).toBe(0)
  return result
}
