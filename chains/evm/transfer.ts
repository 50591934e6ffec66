import { simulationRefusal } from '../../intents/failure.ts'
import { CHAINS } from '../../words/en/chains.ts'
import { say } from '../../words/say.ts'
import type { Prepared, TransferOrder } from '../chain.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import type { EvmChainData, EvmLane } from './chain-data.ts'
import { isOperatorsToken, readTransferSkims } from './delivery.ts'
import { expectedFeeOf } from './fees.ts'
import { estimateJointly } from './joint-estimates.ts'
import { read, together } from './query.ts'
import { buildRelease, costOrder, type PlannedCall, type Setting, wouldFail } from './release.ts'
import { buildReplacement } from './replacement.ts'
import { estimateGas, estimateTokenGas } from './simulation.ts'
import { transferCall } from './tokens.ts'

/** Used only to estimate the fee of a transfer whose simulation fails. Nothing is released with them. */
const TYPICAL_COIN_GAS = 21_000n
const TYPICAL_TOKEN_GAS = 65_000n

interface TransferTrial {
  /** The gas that the transfer uses, or null if it would fail. */
  readonly gas: bigint | null
  /** The token would not move exactly the amount. */
  readonly skims: boolean
}

export async function simulateTransfer(node: RpcBatcher, order: TransferOrder): Promise<TransferTrial> {
  const { from, asset, to, amount } = order
  const call = transferCall(asset, to, amount)
  if (asset.address === null) return { gas: await read(node, estimateGas(from, call)), skims: false }
  if (!isOperatorsToken(asset)) return { gas: await estimateJointly(node, from, call), skims: false }
  const [gas, skims] = await read(node, together([estimateTokenGas(from, call), readTransferSkims(order)]))
  return { gas, skims }
}

export function planTransfer(
  setting: Setting,
  order: TransferOrder,
  { gas, skims }: TransferTrial,
  lane: EvmLane,
): Prepared<EvmChainData> {
  const { asset, to } = order
  const stepsFor = (amount: bigint): PlannedCall[] => [
    {
      purpose: 'transfer',
      call: transferCall(asset, to, amount),
      estimatedGas: gas ?? (asset.address === null ? TYPICAL_COIN_GAS : TYPICAL_TOKEN_GAS),
      proceeds: asset.address === null ? null : { token: asset.address, holder: to },
    },
  ]
  const { budget, amount, failure } = costOrder(setting, order, stepsFor(order.amount), lane)
  const steps = stepsFor(amount)
  const rejection =
    asset.address === null
      ? say(CHAINS.recipientRejects, { asset: asset.symbol })
      : say(CHAINS.tokenRejects, { asset: asset.symbol })
  return {
    amount,
    maxFee: budget.maxFee,
    expectedFee: expectedFeeOf(setting.market, steps),
    swap: null,
    funds: setting.wallet.funds,
    failure:
      failure ?? (gas === null ? wouldFail(rejection) : null) ?? (skims ? simulationRefusal('token_takes_fee') : null),
    warnings: [],
    build: (laneNow) =>
      buildReplacement(setting, order, budget, { all: steps, neededOn: () => steps }, laneNow) ??
      buildRelease(setting, budget, steps, laneNow),
  }
}
