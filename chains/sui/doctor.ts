import { normalizeStructTag, parseStructTag } from '@mysten/sui/utils'
import { type Asset, type Pool, requireAsset, type SuiNetwork } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import { checkLag } from '../nodes/lag.ts'
import type { NodeEndpoint } from '../nodes/pool.ts'
import { unlessRateLimited } from '../nodes/rate-limit.ts'
import { coinTypeOf, FRAMEWORK, SUI_TYPE } from './coin-types.ts'
import { MAX_CHECKPOINT_AGE_MS, type NodeStatus, SuiNode, WrongChain } from './node.ts'
import { MissingHeader } from './replies.ts'
import { DeepBook } from './venues/deepbook.ts'

/** Two days at about four checkpoints a second: the longest that a transaction lives, and then some. */
const NEEDED_HISTORY_CHECKPOINTS = 2 * 86_400 * 4
/** Any well-formed digest will do. */
const UNKNOWN_DIGEST = '1'.repeat(32)
const TRIAL_WHOLE_UNITS = 10n

/** Sentences that say what to fix about this node and the network's tokens and pools; none if all is well. */
export async function checkNode(network: SuiNetwork, endpoint: NodeEndpoint): Promise<string[]> {
  const node = new SuiNode(network, endpoint, Date.now)
  let status: NodeStatus
  try {
    const lag = await checkLag(() => node.headTimeMs(), MAX_CHECKPOINT_AGE_MS)
    if (lag) return [lag]
    status = await node.status()
  } catch (error) {
    if (error instanceof WrongChain) return [`The node is on another chain. Give a URL for ${network.name}.`]
    return error instanceof MissingHeader
      ? [`The node's replies lack the ${error.message} header, so their age is unknown. Use one that passes it on.`]
      : [
          unlessRateLimited(
            error,
            'The node does not answer over gRPC-web. Check its URL and its headers: a JSON-RPC or plain gRPC endpoint will not do.',
          ),
        ]
  }

  const methods = {
    GetEpoch: () => node.epoch(),
    'ListOwnedObjects and GetBalance': () => node.holding(FRAMEWORK, SUI_TYPE),
    BatchGetObjects: () => node.objects([FRAMEWORK]),
    BatchGetTransactions: () => node.lookUp([UNKNOWN_DIGEST]),
  }
  const findings = await Promise.all([
    ...Object.entries(methods).map(([name, call]) => checkMethod(name, call)),
    ...network.assets.map((asset) => checkToken(node, asset)),
    ...network.pools.map((pool) => checkPool(network, node, pool)),
    checkHistory(status),
  ])
  return [...new Set(findings)].filter((finding) => finding !== null)
}

function checkMethod(name: string, call: () => Promise<unknown>): Promise<string | null> {
  return call().then(
    () => null,
    (error: unknown) =>
      unlessRateLimited(error, `The node does not serve ${name}. Use a full node with its indexes on.`),
  )
}

function checkHistory({ height, lowestHeight }: NodeStatus): string | null {
  if (lowestHeight === 0 || height - lowestHeight >= NEEDED_HISTORY_CHECKPOINTS) return null
  return 'The node keeps less than two days of transactions, so unsigned intents would end unresolved. Add one that keeps more.'
}

async function checkToken(node: SuiNode, asset: Asset): Promise<string | null> {
  const decimals = await node.decimals(coinTypeOf(asset)).catch(() => undefined)
  if (decimals === undefined) return `The node knows no coin of ${asset.symbol}'s type. Check the token's address.`
  return decimals === asset.decimals
    ? null
    : `${asset.symbol} has ${decimals} decimals on the chain, not ${asset.decimals}. Correct the token's decimals.`
}

async function checkPool(network: SuiNetwork, node: SuiNode, pool: Pool): Promise<string | null> {
  const name = `The ${pool.base}/${pool.quote} pool`
  try {
    const [sell, buy] = [requireAsset(network, pool.base), requireAsset(network, pool.quote)]
    const state = (await node.objects([pool.address])).found.get(pool.address)
    if (!state?.initialSharedVersion) return `${name} is not on ${network.name}. Check its address.`
    const types = parseStructTag(state.type).typeParams.map(normalizeStructTag)
    if (types.join() !== [sell, buy].map(coinTypeOf).join()) {
      return `${name} trades other tokens, or has base and quote the other way round. Check its entry.`
    }
    const amount = TRIAL_WHOLE_UNITS * 10n ** BigInt(sell.decimals)
    const basics = { kind: 'swap', from: FRAMEWORK, feeComesOutOfAmount: false, maxFee: null } as const
    const order = { ...basics, sell, buy, amount, goal: { type: 'sell', slippageBps: 0 } } as const
    await new DeepBook({ ...network, pools: [pool] }).propose(node, order, node.epoch())
    return null
  } catch (error) {
    if (error instanceof Problem && error.code === 'below_venue_minimum') return null
    return unlessRateLimited(
      error,
      `${name} gives no quote. Check that it has orders, and that the node serves SimulateTransaction.`,
    )
  }
}
