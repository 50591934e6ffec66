import { SUI_DECIMALS } from '@mysten/sui/utils'
import { formatAmount, max } from '../../intents/amount.ts'
import { type FailureReason, simulationRefusal } from '../../intents/failure.ts'
import { type Asset, nativeAsset, type SuiNetwork } from '../../intents/network.ts'
import { Problem, type Refusal } from '../../intents/problem.ts'
import type { Build, Order, Prepared } from '../chain.ts'
import { amountAfterFee, assetSentBy } from '../order.ts'
import { buildTransaction, type SuiChainData, type SuiEntry } from './chain-data.ts'
import { coinTypeOf, SUI_TYPE } from './coin-types.ts'
import { type Envelope, encodeDraft, type Payment } from './draft.ts'
import { allot, chooseFunding, type Need, sourcesToSimulate } from './funding.ts'
import { budgetFor, feeOf, type GasUsed, typicalGas } from './gas.ts'
import { fundsOf, type Holdings, holdingOf, reachOf } from './holdings.ts'
import { type Epoch, Rejection, type SuiNode } from './node.ts'
import { type Epochs, envelopeFor, readWallet } from './reader.ts'
import { buildReplacement } from './replacement.ts'
import type { SizedOrder, Venue } from './venues/venue.ts'

export interface Tools {
  readonly network: SuiNetwork
  readonly node: SuiNode
  readonly epochs: Epochs
  readonly venue: Venue
}

interface Trial {
  readonly gas: GasUsed
  /** `unproven`: there was nothing to run it with, or its coins moved after they were listed. */
  readonly verdict: 'passed' | 'unproven' | FailureReason
}

/** How a node words its refusal of a sender or a token that the token's issuer has blocked. */
const DENY_LIST_REJECTION = /denied for coin|globally paused/i

/** Two round trips: the wallet (and a swap's quote), then the simulation. */
export async function prepareOrder(
  tools: Tools,
  order: Order,
  lane: readonly SuiEntry[],
): Promise<Prepared<SuiChainData>> {
  const { network, node, epochs } = tools
  const asset = assetSentBy(order)
  const assets = [nativeAsset(network), asset]
  const readingEpoch = epochs.read(node)
  const [{ holdings, status, latestHeight }, whole] = await Promise.all([
    readWallet(node, order.from, assets, lane),
    propose(tools, order, readingEpoch),
    readingEpoch,
  ])
  const envelope = envelopeFor(order.from, await epochs.read(node, status.epoch), status.timeMs)
  const { gas, verdict } = await tryOut(tools, envelope, holdings, whole.payment)
  const gasBudget = budgetFor(gas, order.maxFee)

  // Only now is the fee known that comes out of "everything", so a swap of everything is quoted once more.
  const { amount } = amountAfterFee(network, order, gasBudget)
  const { payment, swap, warnings } =
    amount === order.amount ? whole : await propose(tools, { ...order, amount }, readingEpoch)
  const need = { coinType: payment.coinType, amount: payment.amount, gasBudget }
  const failure = shortfall(holdings, asset, need) ?? refusalOf(verdict, order)

  return {
    amount: payment.amount,
    maxFee: gasBudget,
    expectedFee: feeOf(gas),
    swap,
    funds: fundsOf(holdings, assets),
    failure,
    warnings,
    build(laneNow): Build<SuiChainData> {
      if (failure) throw Problem.from(failure)
      const replacement = buildReplacement(order, holdings, status.epoch, laneNow)
      if (replacement) return replacement
      const allotment = allot(holdings, laneNow, need)
      if (!('funding' in allotment)) return allotment
      if (verdict !== 'passed') return { stale: true }
      const { gasCoins, sources } = allotment.funding
      const [nonce = 0] = crypto.getRandomValues(new Uint32Array(1))
      const draft = { ...envelope, gasCoins, gasBudget, nonce, action: { ...payment, sources } }
      return { transactions: [buildTransaction(network, draft, latestHeight)] }
    },
  }
}

async function propose({ node, venue }: Tools, order: Order, epoch: Promise<Epoch>): Promise<SizedOrder> {
  if (order.kind === 'swap') return venue.propose(node, order, epoch)
  const { asset, amount, to } = order
  return { payment: { kind: 'transfer', coinType: coinTypeOf(asset), amount, to }, swap: null, warnings: [] }
}

async function tryOut(tools: Tools, envelope: Envelope, holdings: Holdings, payment: Payment): Promise<Trial> {
  const unmeasured = (verdict: Trial['verdict']): Trial => ({ gas: typicalGas(envelope.gasPrice), verdict })
  const drawn = sourcesToSimulate(holdings, payment.coinType, payment.amount)
  if (!drawn) return unmeasured('unproven')
  const bytes = encodeDraft(tools.network, { ...envelope, action: { ...payment, ...drawn } })
  try {
    const { gas, fault } = await tools.node.simulate(bytes)
    return fault ? unmeasured(fault) : { gas, verdict: 'passed' }
  } catch (error) {
    if (!(error instanceof Rejection)) throw error
    return unmeasured(DENY_LIST_REJECTION.test(error.message) ? 'token_blocked' : 'unproven')
  }
}

/**
 * Why the wallet could not fund this even with nothing else in flight. The rules report the simple shortfalls first.
 */
function shortfall(holdings: Holdings, asset: Asset, need: Need): Refusal | null {
  if (chooseFunding(holdings, need)) return null
  const holding = holdingOf(holdings, need.coinType)
  const reach = max(0n, reachOf(holding) - (need.coinType === SUI_TYPE ? need.gasBudget : 0n))
  if (need.amount <= reach) {
    const needed = formatAmount(need.gasBudget, SUI_DECIMALS)
    const detail = `The fee needs ${needed} SUI, either all in coins or all in the address balance.`
    return { code: 'needs_gas', detail, params: { asset: 'SUI', needed } }
  }
  const available = formatAmount(reach, asset.decimals)
  const params = { asset: asset.symbol, available }
  if (need.amount > reach + holding.unlisted) {
    return { code: 'insufficient_funds', detail: `Only ${available} ${asset.symbol} can be sent.`, params }
  }
  const detail = `This wallet's ${asset.symbol} is in too many small coins for one transaction. Send up to ${available} at a time.`
  return { code: 'would_fail', detail, params }
}

function refusalOf(verdict: Trial['verdict'], order: Order): Refusal | null {
  if (verdict === 'passed' || verdict === 'unproven') return null
  // A Move abort is blamed on the pool, except in a transfer, which calls no pool.
  const blamesPool = verdict === 'price_moved' || verdict === 'pool_rejected'
  return simulationRefusal(blamesPool && order.kind === 'transfer' ? 'unknown' : verdict)
}
