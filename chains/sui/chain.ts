import { nativeAsset, type SuiNetwork } from '../../intents/network.ts'
import { MINUTE_MS, SECOND_MS } from '../../intents/time.ts'
import { CHAINS } from '../../words/en/chains.ts'
import { say } from '../../words/say.ts'
import type { Chain, ChainSettings, ChainTiming, Observations, Order, SharedChain } from '../chain.ts'
import { invalidAddress } from '../codec.ts'
import type { IncomingQuery } from '../incoming.ts'
import type { NodePool } from '../nodes/pool.ts'
import { answersFor } from '../transaction.ts'
import { readBalances } from './balances.ts'
import { fillsAddressBalance, type SuiChainData, type SuiEntry } from './chain-data.ts'
import { suiCodec } from './codec.ts'
import { coinTypeOf } from './coin-types.ts'
import { fundsOf } from './holdings.ts'
import { readIncoming, type SuiCursor } from './incoming.ts'
import { SuiNode } from './node.ts'
import { suiNodePool } from './node-pool.ts'
import { needsSecondOpinion, strongestOf } from './observation.ts'
import { observeOn } from './observe.ts'
import { prepareOrder, type Tools } from './prepare.ts'
import { Epochs, WalletReader } from './reader.ts'
import { takerOf } from './replacement.ts'
import { SendQueue } from './send-queue.ts'
import { Trials } from './trials.ts'
import { DeepBook } from './venues/deepbook.ts'
import { voidMayLackGas, voidsFor } from './voids.ts'

const TIMING: ChainTiming = { signingWindowMs: 2 * MINUTE_MS, pollMs: 250, finalityMs: SECOND_MS }
const WALLET_HEAD_START_MS = 10

export function createSuiChain(settings: ChainSettings<SuiNetwork>): SharedChain<SuiChainData> {
  const pool = suiNodePool(settings)
  const commons = { epochs: new Epochs(settings.now), venue: new DeepBook(settings.network) }
  const ownNode = ({ endpoint }: SuiNode): SuiNode => new SuiNode(settings.network, endpoint, settings.now)
  const forAccount = (): Chain<SuiChainData> => chainOn(pool.through(ownNode), settings, commons)
  return { ...forAccount(), forAccount }
}

function chainOn(
  pool: NodePool<SuiNode>,
  { network, nodes, now }: ChainSettings<SuiNetwork>,
  { epochs, venue }: Pick<Tools, 'epochs' | 'venue'>,
): Chain<SuiChainData> {
  const sendQueue = new SendQueue(pool, now)
  const preparing = new Set<Order>()
  const toolsByNode = new Map<SuiNode, Tools>()
  const withTools = <Result>(work: (tools: Tools) => Promise<Result>): Promise<Result> =>
    pool.read((node) => {
      const tools = toolsByNode.get(node) ?? {
        network,
        node,
        epochs,
        venue,
        preparing,
        wallets: new WalletReader(node),
        trials: new Trials(network, node),
      }
      toolsByNode.set(node, tools)
      return work(tools)
    })

  /** The wallet's reads can fill a Worker's six connections, and the simulation waits only for those. So they go first. */
  async function readRecipient<Result>(work: (node: SuiNode) => Promise<Result>): Promise<Result> {
    await new Promise((resolve) => setTimeout(resolve, WALLET_HEAD_START_MS))
    return pool.read(work)
  }

  return {
    network,
    codec: suiCodec,
    timing: TIMING,
    canReleaseAgain: true,
    tradablePairs: async () => venue.pairs,

    async funds(owner, assets, lane) {
      const { holdings } = await withTools(({ wallets }) => wallets.read(owner, assets, lane))
      return fundsOf(holdings, assets)
    },

    holdsAnything: (owner) => readRecipient((node) => node.holdsAny(owner, network.assets.map(coinTypeOf))),
    balances: (owner, lane) => withTools((tools) => readBalances(tools, owner, lane)),

    async checkRecipient(address) {
      const object = (await readRecipient((node) => node.objects([address]))).found.get(address)
      if (!object) return
      throw invalidAddress(
        say(object.type === 'package' ? CHAINS.suiPackage : CHAINS.suiObject, { network: network.name }),
      )
    },

    prepare(order, lane) {
      preparing.add(order)
      return withTools((tools) => prepareOrder(tools, order, lane)).finally(() => preparing.delete(order))
    },
    async prepareVoids(intentId, { from }, lane) {
      // With no node in reach, the void is offered on the payment's own gas.
      const wallet = voidMayLackGas(network, intentId, lane)
        ? await withTools(({ wallets }) => wallets.read(from, [nativeAsset(network)], lane)).catch(() => null)
        : null
      return (laneNow) => voidsFor(network, intentId, laneNow, wallet?.holdings ?? null)
    },
    async broadcast(from, outgoing, lane) {
      const sendable = outgoing.filter((entry) => !isOvertaken(entry, lane))
      return new Map(
        await Promise.all(sendable.map(async (entry) => [entry, await sendQueue.send(from, entry)] as const)),
      )
    },

    readIncoming: (query) =>
      pool.forHistory().read((node) => readIncoming(node, network, query as IncomingQuery<SuiCursor>)),

    async observe(from, lane, report) {
      // The node's answer to a broadcast will say more, and a poll would take one of its connections.
      const watched = lane.filter((entry) => !sendQueue.has(entry))
      const poll = (node: SuiNode): Promise<Observations<SuiChainData>> => observeOn(node, from, watched)
      const observations = await pool.read(poll).catch((error: unknown): Observations<SuiChainData> => {
        report?.(error)
        return new Map()
      })
      const isDoubtful = watched.some((entry) => needsSecondOpinion(entry, observations.get(entry) ?? null, now()))
      if (!isDoubtful || nodes.length === 1) return observations
      const answers = await pool.readEach(poll)
      return answersFor(watched, (entry) => strongestOf(answers.map((answer) => answer?.get(entry) ?? null)))
    },

    endsQueue: ({ chainData }) => fillsAddressBalance(chainData),
    // An intent waits before its release, so released transactions never depend on each other.
    blockersIn: () => new Map(),
  }
}

/** A payment that was signed late must not contend with a later one that has been given its coins. */
function isOvertaken(entry: SuiEntry, lane: readonly SuiEntry[]): boolean {
  const later = lane.filter(({ purpose, releasedAtMs }) => purpose !== 'void' && releasedAtMs > entry.releasedAtMs)
  return entry.purpose !== 'void' && takerOf(entry, later) !== undefined
}
