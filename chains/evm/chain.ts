import { movementOf } from '../../intents/kinds/index.ts'
import type { EvmNetwork } from '../../intents/network.ts'
import { MINUTE_MS, SECOND_MS } from '../../intents/time.ts'
import { CHAINS } from '../../words/en/chains.ts'
import type { Broadcast, Chain, ChainSettings, Order, Prepared, SharedChain } from '../chain.ts'
import { invalidAddress } from '../codec.ts'
import type { IncomingQuery } from '../incoming.ts'
import { assertInStep } from '../nodes/lag.ts'
import type { NodePool } from '../nodes/pool.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import { assetSentBy } from '../order.ts'
import { shareChain } from '../share-chain.ts'
import { SharedValue } from '../shared-value.ts'
import { answersFor, type Lane, type LaneEntry } from '../transaction.ts'
import { withAuthorization } from './authorization/prepare.ts'
import { relay } from './authorization/relay.ts'
import { Broadcaster } from './broadcast.ts'
import { authorizationsIn, type EvmChainData, type EvmLaneData, transactionsIn } from './chain-data.ts'
import { evmCodec } from './codec.ts'
import { explainFailures } from './failure.ts'
import { type FeeMarket, readBaseFee, readFeeMarket } from './fees.ts'
import { type EvmCursor, readIncoming } from './incoming/read.ts'
import { followLandings } from './landed.ts'
import { evmNodePool } from './node-pool.ts'
import { blockersIn } from './nonces.ts'
import { observe } from './observe.ts'
import { needsOneBlock, readAtOneBlock } from './one-block.ts'
import { inOneCall } from './one-call.ts'
import { known, type Query, read, together } from './query.ts'
import { readController, readIsToken } from './recipient.ts'
import type { Setting } from './release.ts'
import { planSwap, readSwapOffer } from './swap.ts'
import { planTransfer, simulateTransfer } from './transfer.ts'
import { markUnderpriced } from './underpricing.ts'
import { readTradablePairs } from './venues/index.ts'
import type { SymbolPair } from './venues/venue.ts'
import { buildVoids, estimateVoidGas } from './voids.ts'
import { isBehindFinalBlock, readBalances, readWallet, type Wallet } from './wallet.ts'

/** Fees ride in the same batch as the wallet's reads, so sharing them saves calls but no round trip. */
const FEE_MARKET_MAX_AGE_MS = 2 * SECOND_MS
const PAIRS_MAX_AGE_MS = 10 * MINUTE_MS
const MIN_POLL_MS = 250

/** What the accounts of an isolate share. */
interface Commons {
  readonly broadcaster: Broadcaster
  readonly feeMarket: SharedValue<FeeMarket>
  readonly pairs: SharedValue<SymbolPair[]>
}

export function createEvmChain(settings: ChainSettings<EvmNetwork>): SharedChain<EvmLaneData> {
  const { network, now } = settings
  const pool = evmNodePool(settings)
  const commons: Commons = {
    broadcaster: new Broadcaster(network),
    feeMarket: new SharedValue(FEE_MARKET_MAX_AGE_MS, now),
    pairs: new SharedValue(PAIRS_MAX_AGE_MS, now),
  }
  return shareChain(pool, (batchers) => chainOn(batchers, settings, commons))
}

function chainOn(
  pool: NodePool<RpcBatcher>,
  { network, now }: ChainSettings<EvmNetwork>,
  { broadcaster, feeMarket, pairs }: Commons,
): Chain<EvmLaneData> {
  const readAnywhere = <Value>(query: Query<Value>): Promise<Value> => pool.read((node) => read(node, query))

  async function fundsBy(query: Query<Pick<Wallet, 'funds' | 'blockTimeMs'>>): Promise<Wallet['funds']> {
    const { funds } = await pool.read(
      async (node) => {
        const wallet = await read(node, query)
        assertInStep(wallet.blockTimeMs, now())
        return wallet
      },
      ({ blockTimeMs }) => blockTimeMs,
    )
    return funds
  }

  /** Reads the fees, the wallet and any further query in one round trip, then calls `plan` with the same node. */
  async function withSetting<More, Result>(
    lane: Lane<EvmLaneData>,
    readOn: (node: RpcBatcher, fees: Query<FeeMarket>) => Promise<readonly [Wallet, FeeMarket, More]>,
    plan: (setting: Setting, more: More, node: RpcBatcher) => Result | Promise<Result>,
  ): Promise<Result> {
    const { market, result } = await pool.read(
      async (node) => {
        const shared = feeMarket.peek()
        const [wallet, market, more] = await readOn(node, shared ? known(shared) : readFeeMarket(network, now()))
        assertInStep(wallet.blockTimeMs, now())
        if (isBehindFinalBlock(wallet, lane)) throw new Error('The node is behind a final block.')
        return { wallet, market, result: await plan({ network, wallet, market }, more, node) }
      },
      ({ wallet }) => wallet.blockTimeMs,
    )
    // Only now is the node known to be on this chain.
    feeMarket.set(market, market.readAtMs)
    return result
  }

  async function prepare(order: Order, wholeLane: Lane<EvmLaneData>): Promise<Prepared<EvmLaneData>> {
    const lane = transactionsIn(wholeLane)
    const wallet = readWallet(network, order.from, [assetSentBy(order)], wholeLane)
    // Concurrent transfers share one read of the wallet. A swap's allowance must be read after the transaction count.
    return order.kind === 'transfer'
      ? withSetting(
          wholeLane,
          async (node, fees) => {
            const [[latest, market], trial] = await Promise.all([
              read(node, inOneCall(together([wallet, fees]))),
              simulateTransfer(node, order),
            ])
            const isInDoubt = needsOneBlock(network, order, lane, latest)
            return [isInDoubt ? await readAtOneBlock(node, inOneCall(wallet)) : latest, market, trial] as const
          },
          (setting, trial) =>
            withAuthorization(setting, order, onWholeLane(planTransfer(setting, order, trial, lane)), now),
        )
      : withSetting(
          wholeLane,
          async (node, fees) => {
            const query = together([wallet, readSwapOffer(network, order)])
            const [[latest, offer], market] = await read(node, inOneCall(together([query, fees])))
            const isInDoubt = needsOneBlock(network, order, lane, latest, offer.allowance)
            const [settled, settledOffer] = isInDoubt ? await readAtOneBlock(node, inOneCall(query)) : [latest, offer]
            return [settled, market, settledOffer] as const
          },
          async (setting, offer, node) => onWholeLane(await planSwap(node, setting, order, offer, lane, now())),
        )
  }

  return {
    network,
    codec: evmCodec,
    timing: {
      signingWindowMs: 2 * MINUTE_MS,
      pollMs: Math.max(network.blockTimeMs / 8, MIN_POLL_MS),
      finalityMs: 15 * MINUTE_MS,
    },
    canReleaseAgain: false,
    tradablePairs: () => pairs.get(() => readAnywhere(readTradablePairs(network))),
    funds: (owner, assets, lane) => fundsBy(inOneCall(readWallet(network, owner, assets, lane))),
    balances: (owner, lane) => fundsBy(readBalances(network, owner, lane)),
    async checkRecipient(address) {
      if (await readAnywhere(readIsToken(address))) throw invalidAddress(CHAINS.tokenContract)
    },
    controllerOf: (address) => readAnywhere(readController(address)),
    prepare,
    async prepareVoids(intentId, terms, lane) {
      // An authorization ends by itself within minutes.
      if (movementOf(terms).fee.payer === 'sponsor') return () => []
      return withSetting(
        lane,
        (node, fees) =>
          read(
            node,
            inOneCall(together([readWallet(network, terms.from, [], lane), fees, estimateVoidGas(terms.from)])),
          ),
        (setting, gas) => (laneNow: Lane<EvmLaneData>) =>
          buildVoids(setting, gas, intentId, terms, transactionsIn(laneNow)),
      )
    },
    async broadcast(from, outgoing, lane, sponsor) {
      const relaying = authorizationsIn(outgoing).map(async (entry) => {
        const result = await relay(network, entry, sponsor, readAnywhere, now())
        return result ? [[entry, result] as const] : []
      })
      const sent = await broadcaster.broadcast(pool, transactionsIn(outgoing), transactionsIn(lane))
      const receipts = answersFor([...sent.keys()], (entry) => sent.get(entry)?.observation)
      const explained = await explainFailures(from, receipts, readAnywhere)
      return new Map<LaneEntry<EvmLaneData>, Broadcast>([
        ...answersFor([...sent.keys()], (entry) => ({ accepted: true, observation: explained.get(entry) ?? null })),
        ...(await Promise.all(relaying)).flat(),
      ])
    },
    async observe(from, watched, report) {
      const standing = await followLandings(pool, watched)
      const observations =
        standing.size === watched.length ? standing : await observe(network, pool, from, watched, now(), report)
      const explained = await explainFailures(from, observations, readAnywhere)
      return markUnderpriced(
        explained,
        now() - network.blockTimeMs,
        broadcaster.unaffordable,
        async () => (await readAnywhere(readBaseFee())).baseFeePerGas,
      )
    },
    readIncoming: (query) =>
      pool.forHistory().read((node) => readIncoming(node, network, query as IncomingQuery<EvmCursor>)),
    blockersIn: (lane) => blockersIn(transactionsIn(lane)),
  }
}

/** Transactions take their nonces without regard to the lane's authorizations. */
function onWholeLane(prepared: Prepared<EvmChainData>): Prepared<EvmLaneData> {
  return { ...prepared, build: (lane, paymentDigest) => prepared.build(transactionsIn(lane), paymentDigest) }
}
