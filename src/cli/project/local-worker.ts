import { CONFIG_FILE } from '../worker-config.ts'
import { builtWorkerPath } from './vendor.ts'

const NO_TELEMETRY = {
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_SEND_ERROR_REPORTS: 'false',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  X_LOCAL_OBSERVABILITY: 'false',
}

/** Runs the project's Worker for the length of a task, on a free port and on the storage that `wrangler dev` uses. */
export async function withLocalWorker<Result>(task: (url: string) => Promise<Result>): Promise<Result> {
  Object.assign(process.env, NO_TELEMETRY)
  const { unstable_startWorker } = await import('wrangler')
  const worker = await unstable_startWorker({
    config: CONFIG_FILE,
    // The project's own entry and `base_dir` lead to a package that may not be installed yet.
    entrypoint: builtWorkerPath(),
    build: { findAdditionalModules: false },
    dev: { server: { port: 0 }, inspector: false, watch: false, persist: '.wrangler/state', logLevel: 'error' },
  })
  try {
    await worker.ready
    return await task((await worker.url).origin)
  } finally {
    await worker.dispose()
  }
}
