import type { NetworkId } from '../../intents/catalogue/index.ts'
import { callJson } from '../../src/sandbox/json-call.ts'
import { bundleWorker } from '../../src/sandbox/worker.bundle.ts'
import { type Rig, withRig } from './rig.ts'
import type { User } from './user.ts'
import type { MeterCommand, Usage } from './worker/meter.ts'

export interface Meter {
  usageOf(work: () => Promise<unknown>): Promise<Usage>
  storedBytes(user: User): Promise<number>
  /** Copies the user's one final payment this many times, and restarts the Worker. */
  age(user: User, intents: number): Promise<void>
}

export async function withMeter<Result, const Id extends NetworkId>(
  networks: readonly Id[],
  work: (rig: Rig<Id>, meter: Meter) => Promise<Result>,
): Promise<Result> {
  return withRig({ networks, bundle: await bundleWorker('scripts/bench/worker/metered.ts') }, (rig) => {
    const command = <Reply>(body: MeterCommand): Promise<Reply> =>
      callJson(`${rig.sandbox.api}/bench`, { method: 'POST', body })
    return work(rig, {
      async usageOf(metered) {
        await command({ type: 'usage' })
        await metered()
        return command({ type: 'usage' })
      },
      storedBytes: ({ profile: { userId } }) => command({ type: 'bytes', userId }),
      async age({ profile: { userId } }, intents) {
        await command({ type: 'age', userId, intents })
        await rig.sandbox.restart()
      },
    })
  })
}
