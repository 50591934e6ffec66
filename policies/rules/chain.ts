import { BPS_IN_WHOLE, divideUp, formatAmount, max } from '../../intents/amount.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { explainLocked } from '../../intents/locked-funds.ts'
import { type Asset, nativeAsset } from '../../intents/network.ts'
import type { ProblemCode, Refusal } from '../../intents/problem.ts'
import { describeAmount, spentAsset } from '../../intents/summary.ts'
import { mostThatCanLand } from '../reservations.ts'
import { type Balance, type ChainRuleInput, refuse, type Verdict } from '../rule.ts'

export function enoughFunds({ network, terms, spentBalance }: ChainRuleInput): Verdict {
  const lacking = -leftAfter(spentBalance)
  if (lacking <= 0n) return 'pass'
  const asset = spentAsset(network, terms)
  const purpose = asset.address === null ? 'for this and its fee' : 'for this'
  return shortOf('insufficient_funds', asset, spentBalance, lacking, purpose)
}

export function enoughGas({ network, terms, nativeBalance, nativeFloor }: ChainRuleInput): Verdict {
  const left = leftAfter(nativeBalance)
  // Another intent may cost less than it reserved, which would leave dust below the rent minimum instead of zero.
  const mayEmpty = mostThatCanLand(nativeBalance.committed) === 0n
  if (left >= nativeFloor || (left === 0n && mayEmpty)) return 'pass'
  const native = nativeAsset(network)
  if (spentAsset(network, terms) !== native) {
    return shortOf('needs_gas', native, nativeBalance, nativeFloor - left, 'for the fee')
  }
  const everything = mayEmpty ? 'everything' : 'everything once its other payments have landed'
  const maxAmount = max(0n, movementOf(terms).leaves.amount - (nativeFloor - left))
  const advice = maxAmount > 0n ? `at most ${describeAmount(native, maxAmount)}, or ${everything}` : everything
  return refuse(
    'below_rent_minimum',
    `The wallet must keep at least ${describeAmount(native, nativeFloor)} or nothing. Send ${advice}.`,
    {
      asset: native.symbol,
      minimum: formatAmount(nativeFloor, native.decimals),
      maxAmount: formatAmount(maxAmount, native.decimals),
    },
  )
}

export function simulates({ simulationFailure }: ChainRuleInput): Verdict {
  return simulationFailure ?? 'pass'
}

export function fairPrice({ terms, fairReturn, policy: { maxPriceGapBps } }: ChainRuleInput): Verdict {
  const { exchange } = movementOf(terms)
  if (!exchange) return 'pass'
  if (!fairReturn) return refuse('price_gap', 'There is no price to hold this swap against.')
  const gapBps = Number(divideUp(max(0n, fairReturn - exchange.minAmount) * BPS_IN_WHOLE, fairReturn))
  if (gapBps <= maxPriceGapBps) return 'pass'
  return refuse(
    'price_gap',
    `The swap could return ${gapBps / 100}% less than it is worth; the limit is ${maxPriceGapBps / 100}%.`,
    { gapBps, maxPriceGapBps },
  )
}

function leftAfter({ amount, committed, needed }: Balance): bigint {
  return amount - mostThatCanLand([...committed, ...needed])
}

function shortOf(code: ProblemCode, asset: Asset, balance: Balance, lacking: bigint, purpose: string): Refusal {
  const committed = mostThatCanLand(balance.committed)
  const inFlight = committed > 0n ? `, of which ${describeAmount(asset, committed)} is already on its way out` : ''
  const { locked = [] } = balance
  const holds = locked.length > 0 ? 'can spend' : 'holds'
  return refuse(
    code,
    `The wallet lacks ${describeAmount(asset, lacking)} ${purpose}. It ${holds} ${describeAmount(asset, balance.amount)}${inFlight}.${explainLocked(asset, locked)}`,
    {
      asset: asset.symbol,
      lacking: formatAmount(lacking, asset.decimals),
      balance: formatAmount(balance.amount, asset.decimals),
      committed: formatAmount(committed, asset.decimals),
      ...Object.fromEntries(locked.map(({ reason, amount }) => [reason, formatAmount(amount, asset.decimals)])),
    },
  )
}
