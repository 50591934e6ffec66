import { defineConfig } from 'vitest/config'

const TEN_MINUTES_MS = 600_000

export default defineConfig({
  // Each file builds dist/ anew, so they take turns.
  test: { dir: import.meta.dirname, fileParallelism: false, testTimeout: TEN_MINUTES_MS, hookTimeout: TEN_MINUTES_MS },
})
