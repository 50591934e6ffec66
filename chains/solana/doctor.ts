import { requireAsset, type SolanaNetwork } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import { BUNDLE_REFUSED, RpcError } from '../nodes/json-rpc.ts'
import { checkLag, MAX_LAG_MS } from '../nodes/lag.ts'
import type { NodeEndpoint } from '../nodes/pool.ts'
import { unlessRateLimited } from '../nodes/rate-limit.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import { whyNotMovable } from './accounts.ts'
import { mintOf, WRAPPED_SOL_MINT } from './addresses.ts'
import { encodeTransaction } from './encode.ts'
import { keptOpen, MAX_COMPUTE_UNITS } from './fees.ts'
import { connect, SolanaRpc } from './rpc.ts'
import { createMeteora } from './venues/meteora.ts'

/** Well formed, and sure to belong to nobody. */
export const UNUSED_ADDRESS = 'ProvisoDoctor111111111111111111111111111111'
const UNUSED_SIGNATURE = '1'.repeat(64)
/** About an hour: what an outage of the host may last without leaving intents unresolved. */
const MIN_HISTORY_SLOTS = 15_000
/** The search by reference, and the blocks at its two ends. */
const CALLS_IN_PROOF = 3

type Check = () => Promise<readonly (string | null)[]>

/** What to fix about this node, as sentences. Empty if all is well. It sends nothing to the chain. */
export async function checkNode(network: SolanaNetwork, endpoint: NodeEndpoint): Promise<string[]> {
  // These would pass every check from here, and then refuse the Worker.
  if (network.publicNodeUrls.some((url) => new URL(url).host === new URL(endpoint.url).host)) {
    return ["Solana's public nodes refuse calls from Cloudflare Workers, local ones too. Name a provider's node."]
  }
  const batcher = connect(endpoint)
  const rpc = new SolanaRpc(batcher)
  const wrongNode = await rpc.genesisHash().then(
    (hash) => (hash === network.genesisHash ? null : `The node is on another chain than ${network.name}.`),
    (error: unknown) => unlessRateLimited(error, 'The node does not answer getGenesisHash. Check its URL and its key.'),
  )
  if (wrongNode) return [wrongNode]

  const answers =
    (call: () => Promise<unknown>): Check =>
    () =>
      call().then(() => [])
  const checks: Record<string, Check> = {
    'the Clock sysvar': async () => [await checkLag(() => rpc.headTimeMs(), MAX_LAG_MS)],
    getMinimumBalanceForRentExemption: answers(() => rpc.rentFloor()),
    getRecentPrioritizationFees: answers(() => rpc.recentUnitPrices([WRAPPED_SOL_MINT])),
    getSignatureStatuses: answers(() => rpc.statuses([UNUSED_SIGNATURE], true)),
    getSignaturesForAddress: answers(() => rpc.citing(UNUSED_ADDRESS)),
    getTransaction: answers(() => rpc.transaction(UNUSED_SIGNATURE)),
    'getEpochInfo and getFirstAvailableBlock': () => checkHistory(rpc),
    getBlock: () => checkProofOfAbsence(batcher),
    simulateTransaction: () => checkSimulation(rpc),
    getMultipleAccounts: async () => (await Promise.all([checkTokens(network, rpc), checkPools(network, rpc)])).flat(),
  }
  const findings = await Promise.all(
    Object.entries(checks).map(([method, check]) =>
      check().catch((error: unknown) => {
        const code = error instanceof RpcError ? ` (error ${Number(error.code)})` : ''
        return [unlessRateLimited(error, `The node does not serve ${method}${code}. Use one that does.`)]
      }),
    ),
  )
  return [...new Set(findings.flat())].filter((finding) => finding !== null)
}

async function checkHistory(rpc: SolanaRpc): Promise<string[]> {
  const [{ absoluteSlot }, firstSlot] = await Promise.all([rpc.finalizedTip(), rpc.firstAvailableSlot()])
  if (firstSlot <= Math.max(0, absoluteSlot - MIN_HISTORY_SLOTS)) return []
  return ['The node keeps less than an hour of history. Add one with more, or intents may end unresolved.']
}

async function checkProofOfAbsence(batcher: RpcBatcher): Promise<string[]> {
  const rpc = new SolanaRpc(batcher)
  await rpc.requireBlock((await rpc.finalizedTip()).absoluteSlot)
  const [first] = await batcher.inOneRequest(
    Array.from({ length: CALLS_IN_PROOF }, () => ({ method: 'getGenesisHash', params: [] })),
  )
  if (!(first instanceof RpcError && first.code === BUNDLE_REFUSED)) return []
  return [
    `The node takes fewer than ${CALLS_IN_PROOF} calls in a request, so it cannot prove that a payment lapsed, and such payments would end unresolved. Use a plan or a node that takes batches.`,
  ]
}

async function checkSimulation(rpc: SolanaRpc): Promise<string[]> {
  const budget = { units: MAX_COMPUTE_UNITS, microLamportsPerUnit: 0n }
  const stamp = { budget, blockhash: UNUSED_ADDRESS, reference: WRAPPED_SOL_MINT }
  const { value } = await rpc.simulate(encodeTransaction({ from: UNUSED_ADDRESS, instructions: [] }, stamp))
  if (value.replacementBlockhash && 'postTokenBalances' in value) return []
  return ["The node's simulations give no blockhash or no balances. Use one that runs a current Agave release."]
}

async function checkTokens(network: SolanaNetwork, rpc: SolanaRpc): Promise<(string | null)[]> {
  const tokens = keptOpen(network.assets)
  const { accounts } = await rpc.accounts(tokens.map(mintOf))
  return tokens.map((token) => whyNotMovable(token, accounts.get(mintOf(token))))
}

function checkPools(network: SolanaNetwork, rpc: SolanaRpc): Promise<(string | null)[]> {
  return Promise.all(
    network.pools.map(async (pool) => {
      if (network.venue !== 'meteora') return `Jupiter finds its own pools: remove ${pool.base}/${pool.quote}.`
      try {
        const trade = {
          from: UNUSED_ADDRESS,
          sell: requireAsset(network, pool.base),
          buy: requireAsset(network, pool.quote),
        }
        await createMeteora({ ...network, pools: [pool] }).router(trade, rpc)(1n)
        return null
      } catch (error) {
        if (error instanceof Problem) return error.message
        throw error
      }
    }),
  )
}
