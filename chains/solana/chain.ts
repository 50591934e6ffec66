import type { SolanaNetwork } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import { SECOND_MS } from '../../intents/time.ts'
import type { Build, Chain, ChainSettings, ChainTiming, Order, Prepared, SharedChain } from '../chain.ts'
import type { IncomingQuery } from '../incoming.ts'
import type { NodePool } from '../nodes/pool.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import { shareChain } from '../share-chain.ts'
import { SharedValue } from '../shared-value.ts'
import { asBuilt, latestAttempt } from '../transaction.ts'
import { broadcast } from './broadcast.ts'
import type { SolanaChainData, SolanaLane } from './chain-data.ts'
import { CoSignatures } from './co-signatures.ts'
import { solanaCodec } from './codec.ts'
import type { Rates } from './fees.ts'
import { readIncoming, type SolanaCursor } from './incoming.ts'
import { readLocked, withLocked } from './locked-funds.ts'
import { solanaNodePool } from './node-pool.ts'
import { observe } from './observe.ts'
import { RATES_MAX_AGE_MS } from './rates.ts'
import { whyNotContact } from './recipient.ts'
import { SolanaRpc } from './rpc.ts'
import { paidBySponsor } from './sponsored-form.ts'
import { memoOf } from './sponsored-transfer.ts'
import { canTrade, prepareSwap } from './swap.ts'
import { paidByWallet, readTokenTransfer } from './token-transfer.ts'
import { prepareSolTransfer } from './transfer.ts'
import { createVenue } from './venues/index.ts'
import type { Venue } from './venues/venue.ts'
import { readWallet, type SolanaContext } from './wallet.ts'

/** A blockhash lives 150 blocks: half a minute at the fastest. */
const TIMING: ChainTiming = { signingWindowMs: 30 * SECOND_MS, pollMs: 400, finalityMs: 13 * SECOND_MS }

export function createSolanaChain(settings: ChainSettings<SolanaNetwork>): SharedChain<SolanaChainData> {
  const { network, now } = settings
  const venue = createVenue(network, settings.jupiter)
  const rates = new SharedValue<Rates>(RATES_MAX_AGE_MS, now)
  const pool = solanaNodePool(settings)
  return shareChain(pool, (nodes) => chainOn(nodes, settings, venue, rates))
}

function chainOn(
  nodes: NodePool<RpcBatcher>,
  settings: ChainSettings<SolanaNetwork>,
  venue: Venue,
  rates: SharedValue<Rates>,
): Chain<SolanaChainData> {
  const { network, now } = settings
  const coSignatures = new CoSignatures()
  const inContext = <Result>(lane: SolanaLane, work: (context: SolanaContext) => Promise<Result>): Promise<Result> =>
    nodes.read((node) => work({ network, rpc: new SolanaRpc(node), rates, lane, coSignatures, now }))

  return {
    network,
    codec: solanaCodec,
    timing: TIMING,
    canReleaseAgain: true,

    tradablePairs: async () =>
      network.assets.flatMap((one, at) =>
        network.assets
          .slice(at + 1)
          .filter((other) => canTrade(venue, one, other))
          .map((other) => [one.symbol, other.symbol] as const),
      ),

    funds: (owner, assets, lane) =>
      inContext(lane, async (context) => {
        const [{ funds }, locked] = await Promise.all([
          readWallet(context, owner, assets),
          readLocked(context.rpc, owner, assets),
        ])
        return withLocked(funds, locked)
      }),

    async checkRecipient(address) {
      const cause = await nodes.read((node) => whyNotContact(network, new SolanaRpc(node), address))
      if (cause) throw new Problem('invalid_address', cause, { network: network.id })
    },

    async prepare(order, lane) {
      const unlessReplacing = (form: Prepared<SolanaChainData>): Prepared<SolanaChainData> => ({
        ...form,
        build: (laneNow, digest) => buildReplacement(order, laneNow, now()) ?? form.build(laneNow, digest),
      })
      if (order.kind === 'swap')
        return unlessReplacing(await inContext(lane, (context) => prepareSwap(context, venue, order)))
      if (order.asset.address === null)
        return unlessReplacing(await inContext(lane, (context) => prepareSolTransfer(context, order)))

      const reading = await inContext(lane, (context) => readTokenTransfer(context, { ...order, memo: memoOf(order) }))
      const sponsored = await paidBySponsor(network, reading)
      if (sponsored && order.feePayers?.length === 1) return unlessReplacing(sponsored)
      return { ...unlessReplacing(paidByWallet(reading)), ...(sponsored && { withoutGas: unlessReplacing(sponsored) }) }
    },

    // A blockhash runs out by itself, so there is nothing to void and nothing waits on anything else.
    prepareVoids: async () => () => [],
    blockersIn: () => new Map(),

    readIncoming: (query) =>
      nodes
        .forHistory()
        .read((node) => readIncoming(new SolanaRpc(node), network, query as IncomingQuery<SolanaCursor>, now())),
    broadcast: (_from, outgoing, _lane, sponsor) => broadcast(nodes, coSignatures, outgoing, sponsor),
    observe: async (_from, watched, report) =>
      watched.length > 0 ? observe(nodes, settings.nodes.length, watched, coSignatures, now, report) : new Map(),
  }
}

/** Nothing makes two Solana transactions exclude each other, so a retry gets the same bytes, or waits until they are dead. */
function buildReplacement({ replaces = [] }: Order, lane: SolanaLane, nowMs: number): Build<SolanaChainData> | null {
  const [earlier] = latestAttempt(replaces, lane)
  if (!earlier) return null
  const isFresh = nowMs < earlier.releasedAtMs + TIMING.signingWindowMs
  return isFresh ? { transactions: [asBuilt(earlier)] } : { blockedBy: earlier.intentId }
}
