import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { SECOND_MS } from '../../../intents/time.ts'
import type { Api } from '../../../src/client/index.ts'
import { Clock } from '../../../src/sandbox/clock.ts'
import { startHost } from '../../../src/sandbox/host.ts'
import { bundleWorker } from '../../../src/sandbox/worker.bundle.ts'
import { httpApi } from '../http.ts'
import { atOnce, inSequence, interleave, type Spread, timed } from '../measure.ts'
import { type Options, type Row, ratio, type Table, verdict, withSpread } from '../report.ts'
import { type Rig, withRig } from '../rig.ts'
import { transferOn, type User } from '../user.ts'

const USERS = 16
const CALLS_EACH = 100
/** Nobody signs them, so they stay open, and each trial has new users. */
const RELEASES_EACH = 20
const LEAST_SHARE = { reads: 0.5, releases: 0.33 }

export async function throughput({ rounds }: Options): Promise<Table[]> {
  const rows = await withRig({ networks: ['base-sepolia'] }, async (rig) => {
    const bareWorker = await startHost({
      bundle: await bundleWorker('scripts/bench/worker/bare.ts'),
      env: rig.sandbox.env,
      storageDir: join(rig.sandbox.storageDir, 'bare'),
      clock: new Clock(),
      onLog: ({ message }) => console.error(message),
    })
    return compare(rig, bareWorker.url, Math.ceil(rounds / 2)).finally(bareWorker.stop)
  })
  return [{ title: `The host's own throughput, with ${USERS} users and an instant node`, rows }]
}

async function compare(rig: Rig<'base-sepolia'>, bareUrl: string, rounds: number): Promise<Row[]> {
  const users = await atOnce(USERS, () => rig.newUser())
  const bareCallers = users.map(({ profile }) => httpApi(bareUrl, profile.token))
  const bare = (): Promise<Rate> => rateOf(bareCallers, CALLS_EACH, (api: Api) => api.getLimits())
  const reading = await interleave(rounds, {
    bare,
    reads: () => rateOf(users, CALLS_EACH, ({ http }: User) => http.getLimits()),
  })

  const recorded = await recordRelease(rig)
  const releasing = await interleave(rounds, {
    bare,
    unchecked() {
      rig.link.conditions = { isInstant: true }
      const release = (api: Api): Promise<unknown> =>
        api.proposeIntent({ body: recorded as never, idempotencyKey: randomUUID() })
      return rateOf(bareCallers, RELEASES_EACH, release).finally(() => {
        rig.link.conditions = {}
      })
    },
    async releases() {
      const senders = await atOnce(USERS, () => rig.newUser())
      rig.link.conditions = { isInstant: true }
      const rate = await rateOf(senders, RELEASES_EACH, (user: User) => user.release(transferOn('base-sepolia')))
      // They end here, which takes fresh replies. Their alarms would otherwise ring during the trials that follow.
      rig.link.conditions = {}
      await rig.control.advance(3600)
      return rate
    },
  })
  return [
    rowOf('Reads (`GET /v1/limits`)', reading.reads.perSecond, reading.bare.perSecond, LEAST_SHARE.reads),
    rowOf('Releases', releasing.releases.perSecond, releasing.bare.perSecond, LEAST_SHARE.releases),
    rowOf('Releases with no checks, by the bare Worker', releasing.unchecked.perSecond, releasing.bare.perSecond),
  ]
}

/** A real release's last request to the node, and its reply. */
async function recordRelease({ link, newUser }: Rig<'base-sepolia'>): Promise<object> {
  const user = await newUser()
  let calls: unknown
  function rewrite(json: string): string {
    calls = JSON.parse(json)
    return json
  }
  await user.pay(transferOn('base-sepolia'))
  link.conditions = { rewrite }
  const intent = await user.release(transferOn('base-sepolia'))
  link.conditions = {}
  return { calls, intent }
}

type Rate = { readonly perSecond: number }

async function rateOf<Caller>(
  callers: readonly Caller[],
  callsEach: number,
  call: (caller: Caller) => Promise<unknown>,
): Promise<Rate> {
  const { ms } = await timed(() => Promise.all(callers.map((caller) => inSequence(callsEach, () => call(caller)))))
  return { perSecond: (callers.length * callsEach * SECOND_MS) / ms }
}

function rowOf(what: string, ours: Spread, bare: Spread, leastShare?: number): Row {
  const share = ours.median / bare.median
  return {
    What: what,
    'A second': withSpread(ours),
    'Bare Worker': withSpread(bare),
    Ratio: ratio(share),
    Target: leastShare ? verdict(ratio(leastShare), share >= leastShare) : '',
  }
}
