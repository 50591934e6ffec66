import type { IntentRequest } from '../../../src/client/index.ts'
import { DEFAULT_NETWORKS, type DefaultNetwork } from '../../../src/sandbox/sandbox.ts'
import { send } from '../http.ts'
import { DISTANT, type Traffic } from '../link.ts'
import { interleave, type Summary } from '../measure.ts'
import { connectPeers } from '../peers.ts'
import { figure, type Options, type Row, ratio, type Table, verdict, withSpread } from '../report.ts'
import { type Rig, withRig } from '../rig.ts'
import { swapOn, transferOn, type User } from '../user.ts'

const MOST_ROUND_TRIPS: Record<DefaultNetwork, number> = { 'base-sepolia': 1, 'solana-devnet': 1, 'sui-testnet': 2 }
const MOST_SWAP_ROUND_TRIPS = 2
const MOST_OVER_BARE_CALLS = 1.25

export async function release({ rounds }: Options): Promise<Table[]> {
  const rows = await withRig({}, async (rig) => {
    const byNetwork: Row[] = []
    for (const network of DEFAULT_NETWORKS) byNetwork.push(...(await timeNetwork(rig, network, rounds)))
    return [...byNetwork, ...(await timePeers(rig, rounds))]
  })
  return [{ title: 'Request to unsigned transaction, nodes 50 ms away', rows }]
}

async function timeNetwork(rig: Rig, network: DefaultNetwork, rounds: number): Promise<Row[]> {
  const regular = await rig.newUser()
  const timeRelease = (user: User, request: IntentRequest): Promise<Traffic> =>
    rig.link.watch(DISTANT, async (finish) => {
      const intent = await user.release(request)
      finish()
      await user.finish(intent)
    })
  const { bare, transfer, first, swap } = await interleave(rounds, {
    bare: () => bareCall(rig),
    transfer: () => timeRelease(regular, transferOn(network)),
    first: async () => timeRelease(await rig.newUser(), transferOn(network)),
    swap: () => timeRelease(regular, swapOn(network)),
  })

  const most = MOST_ROUND_TRIPS[network]
  const isQuick = ({ roundTrips, ms }: Summary<Traffic>): string =>
    verdict(
      `${most} and ${ratio(most * MOST_OVER_BARE_CALLS)}`,
      roundTrips.median <= most && ms.median <= most * MOST_OVER_BARE_CALLS * bare.ms.median,
    )
  const isSwapQuick = verdict(`${MOST_SWAP_ROUND_TRIPS}`, swap.roundTrips.median <= MOST_SWAP_ROUND_TRIPS)
  return [
    rowOf(`Token transfer, ${network}`, transfer, bare, isQuick(transfer)),
    rowOf(`A user's first, ${network}`, first, bare, isQuick(first)),
    rowOf(`Swap, ${network}`, swap, bare, isSwapQuick),
  ]
}

async function timePeers(rig: Rig, rounds: number): Promise<Row[]> {
  const peers = await connectPeers(rig)
  const { bare, goat, viem } = await interleave(rounds, {
    bare: () => bareCall(rig),
    goat: () => rig.link.watch(DISTANT, peers.goat),
    viem: () => rig.link.watch(DISTANT, peers.viem),
  })
  return [
    rowOf('GOAT, token transfer', goat, bare),
    rowOf('viem, no checks', viem, bare),
    rowOf('Bare call', bare, bare),
  ]
}

async function bareCall({ link }: Rig): Promise<Traffic> {
  const url = await link.urlOf('base-sepolia')
  const body = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'eth_blockNumber', params: [] })
  return link.watch(DISTANT, () => send(url, 'POST', { 'content-type': 'application/json' }, body))
}

function rowOf(what: string, { ms, roundTrips, calls }: Summary<Traffic>, bare: Summary<Traffic>, target = ''): Row {
  return {
    What: what,
    ms: withSpread(ms),
    'Round trips': figure(roundTrips.median),
    Calls: figure(calls.median),
    'Bare calls': ratio(ms.median / bare.ms.median),
    Target: target,
  }
}
