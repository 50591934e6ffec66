import { type Address, decodeFunctionResult, encodeFunctionData, type Hex, parseAbi } from 'viem'
import { HOUR_MS, SECOND_MS } from '../../intents/time.ts'
import { PRICE_DECIMALS } from '../../intents/usd.ts'
import type { JsonRpcNode } from '../nodes/json-rpc.ts'
import { MAX_CLOCK_SKEW_MS, type PriceAnswer, type PriceAnswers, ProviderError } from './provider.ts'

export const MULTICALL = '0xcA11bde05977b3631167028862bE2a173976CA11'
export const SEQUENCER_FEED = '0xFdB631F5EE196F0ed6FAa767959853A9F217697D'
/** After an outage, the feeds need time to catch up with the market. */
const SEQUENCER_GRACE_MS = HOUR_MS

export const abi = parseAbi([
  'function aggregate3((address target, bool allowFailure, bytes callData)[] calls) returns ((bool success, bytes returnData)[])',
  'function getCurrentBlockTimestamp() view returns (uint256)',
  'function description() view returns (string)',
  'function decimals() view returns (uint8)',
  'function latestRoundData() view returns (uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredInRound)',
])
const FEED_GETTERS = ['description', 'decimals', 'latestRoundData'] as const
type Getter = (typeof FEED_GETTERS)[number] | 'getCurrentBlockTimestamp'

interface Feed {
  readonly priceId: string
  readonly address: string
}

/** Reads the feeds, their names and decimals, and the sequencer's state, all from one block. Throws if the node lags. */
export async function readFeeds(node: JsonRpcNode, feeds: readonly Feed[], now: () => number): Promise<PriceAnswers> {
  const [clock = '0x', sequencer = '0x', ...answers] = await callAll(node, [
    [MULTICALL, 'getCurrentBlockTimestamp'],
    [SEQUENCER_FEED, 'latestRoundData'],
    ...feeds.flatMap(({ address }) => FEED_GETTERS.map((getter) => [address, getter] as const)),
  ])
  const blockAtMs = toMs(decodeFunctionResult({ abi, functionName: 'getCurrentBlockTimestamp', data: clock }))
  // A feed may rightly be a day old, so its own date would not give away a node that stopped hours ago.
  if (now() - blockAtMs > MAX_CLOCK_SKEW_MS) throw new ProviderError('The node is behind the chain.')

  const flaw = sequencerFlaw(sequencer, blockAtMs)
  return Object.fromEntries(
    feeds.map(({ priceId }) => [priceId, flaw ? { flaw } : readFeed(priceId, answers.splice(0, FEED_GETTERS.length))]),
  )
}

/** What each getter returned; empty for one that reverted. */
async function callAll(node: JsonRpcNode, getters: readonly (readonly [string, Getter])[]): Promise<Hex[]> {
  const calls = getters.map(([target, functionName]) => ({
    target: target.toLowerCase() as Address,
    allowFailure: true,
    callData: encodeFunctionData({ abi, functionName }),
  }))
  const data = encodeFunctionData({ abi, functionName: 'aggregate3', args: [calls] })
  const reply = await node.call<Hex>('eth_call', { to: MULTICALL, data }, 'latest')
  const results = decodeFunctionResult({ abi, functionName: 'aggregate3', data: reply })
  return results.map(({ success, returnData }) => (success ? returnData : '0x'))
}

function sequencerFlaw(data: Hex, blockAtMs: number): string | null {
  const [, isDown, changedAt] = decodeFunctionResult({ abi, functionName: 'latestRoundData', data })
  if (isDown !== 0n || changedAt === 0n) return "Arbitrum's sequencer is down"
  return blockAtMs - toMs(changedAt) <= SEQUENCER_GRACE_MS ? "Arbitrum's sequencer came back within the hour" : null
}

function readFeed(priceId: string, [description = '0x', decimals = '0x', round = '0x']: readonly Hex[]): PriceAnswer {
  try {
    const name = decodeFunctionResult({ abi, functionName: 'description', data: description })
    if (name.toUpperCase() !== `${priceId} / USD`) return { flaw: `the feed is not named "${priceId} / USD"` }
    const scale = 10n ** BigInt(decodeFunctionResult({ abi, functionName: 'decimals', data: decimals }))
    const [, answer, , updatedAt] = decodeFunctionResult({ abi, functionName: 'latestRoundData', data: round })
    return { usd: (answer * 10n ** BigInt(PRICE_DECIMALS)) / scale, updatedAtMs: toMs(updatedAt) }
  } catch {
    return { flaw: 'no feed answers at that address' }
  }
}

function toMs(unixSeconds: bigint): number {
  return Number(unixSeconds) * SECOND_MS
}
