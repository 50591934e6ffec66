import type { Store } from '../client/index.ts'
import { ControlClient } from '../sandbox/control-client.ts'

const USED_STEP_KEY = 'sandbox-time-step'

/** A code that no earlier command used. Only if the present one is spent does it move the sandbox's clock. */
export function nextSandboxCode(store: Store, controlUrl: string, secret: string): Promise<string> {
  return new ControlClient(controlUrl).claimCode(secret, async (timeStep) => {
    if (timeStep <= Number((await store.getItem(USED_STEP_KEY)) ?? 0)) return false
    await store.setItem(USED_STEP_KEY, String(timeStep))
    return true
  })
}
