import type { Services } from '../../src/account/common/context.ts'

/** For an account that runs outside a Worker: nothing is paused or denied, and nobody watches. */
export const NO_OPERATOR: Pick<Services, 'controls' | 'reportAttention' | 'log'> = {
  controls: { refresh: async () => {}, isPaused: () => false, isDenied: () => false },
  reportAttention: async () => {},
  log() {},
}
