// Wrangler runs this before it deploys or serves the checkout, so that it never takes a stale build.
import { bundleWorker } from './bundle-worker.ts'

await bundleWorker()
