import { min } from '../../intents/amount.ts'
import type { SuiNetwork } from '../../intents/network.ts'
import type { BuiltTransaction } from '../transaction.ts'
import { buildTransaction, type SuiChainData, type SuiEntry } from './chain-data.ts'
import { isGasless } from './draft.ts'
import { COIN_STORAGE_MIST, MIN_COMPUTATION_UNITS } from './gas.ts'
import { readDraft } from './read-draft.ts'

/** Validators order rival transactions by gas price. */
const OUTBID_PERCENT = 125n

/**
 * A void has the payment's own gas and epochs, so it can land whenever the payment could, and needs no node to build.
 * A payment made wholly from address balances takes no coin: nothing can stop it before its last epoch ends.
 */
export function voidsFor(
  network: SuiNetwork,
  intentId: string,
  lane: readonly SuiEntry[],
): BuiltTransaction<SuiChainData>[] {
  const entries = lane.filter((entry) => entry.intentId === intentId)
  const latest = entries.at(-1)
  const couldLand = latest?.observation === null || latest?.observation.state === 'pending'
  if (!latest || !couldLand || latest.chainData.coins.length === 0 || latest.chainData.hasNoVoid) return []
  const { action, ...envelope } = readDraft(network, latest.unsigned)
  if (action.kind === 'void') return []

  const gasPrice = (envelope.gasPrice * OUTBID_PERCENT) / 100n
  const gasBudget = min(envelope.gasBudget, MIN_COMPUTATION_UNITS * gasPrice + COIN_STORAGE_MIST)
  const coin = envelope.gasCoins.length > 0 ? null : (action.sources.coins[0] ?? null)
  const used = coin && isGasless(envelope) ? { coin, coinType: action.coinType } : { coin }
  const draft = { ...envelope, gasPrice, gasBudget, action: { kind: 'void', ...used } } as const
  return [buildTransaction(network, draft, latest.chainData.builtAtHeight)]
}
