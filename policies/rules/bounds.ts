import { formatAmount } from '../../intents/amount.ts'
import { type BoundName, missedBound } from '../../intents/bounds.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { type Asset, nativeAsset } from '../../intents/network.ts'
import { assetsMoved, describeAmount, spentAsset } from '../../intents/summary.ts'
import { type ChainRuleInput, refuse, type Verdict } from '../rule.ts'

const WORDING: Record<BoundName, readonly [input: string, comparison: string]> = {
  maxAmount: ['It would move', 'more'],
  minReceived: ['The swap would return', 'less'],
  maxFee: ['The fee could be', 'more'],
}

/** The caller's own bounds. A miss gives the whole quote, so that the caller can decide without asking again. */
export function withinBounds({ network, terms, bounds, expectedReceived }: ChainRuleInput): Verdict {
  const bound = missedBound(bounds, terms)
  if (!bound) return 'pass'
  const [spent, native] = [spentAsset(network, terms), nativeAsset(network)]
  const bought = assetsMoved(network, terms)[1] ?? spent
  const quoted: Record<BoundName, [Asset, bigint]> = {
    maxAmount: [spent, movementOf(terms).leaves.amount],
    minReceived: [bought, expectedReceived ?? 0n],
    maxFee: [native, movementOf(terms).fee.max],
  }
  const decimal = ([{ decimals }, units]: [Asset, bigint]): string => formatAmount(units, decimals)
  const [[asset, units], [input, comparison]] = [quoted[bound], WORDING[bound]]
  return refuse(
    'outside_bounds',
    `${input} ${describeAmount(asset, units)}, ${comparison} than the ${describeAmount(asset, bounds[bound] ?? 0n)} that was asked for.`,
    {
      bound,
      amount: decimal(quoted.maxAmount),
      maxFee: decimal(quoted.maxFee),
      expectedReceived: expectedReceived === null ? null : decimal(quoted.minReceived),
    },
  )
}
