import { parseBounds } from '../../../intents/bounds.ts'
import { type Asset, type Network, nativeAsset, requireAsset } from '../../../intents/network.ts'
import type { Refusal } from '../../../intents/problem.ts'
import { spentAsset } from '../../../intents/summary.ts'
import { convertAtMarket } from '../../../intents/usd.ts'
import type { Balance, Case, Ledgers, ReadCase } from '../../../policies/rule.ts'
import type { Context } from '../common/context.ts'
import { coolingOffMs, ledgersOf, limitsInForce } from '../keys/limits-in-force.ts'
import { claimOn, commitments } from '../lifecycle/lane.ts'
import type { IntentRecord } from '../store/intent-record.ts'
import { keyStatus } from '../store/keys.ts'
import type { Outline } from './appraise.ts'
import type { Reading } from './snapshot.ts'

export type Judged = Pick<
  IntentRecord,
  | 'id'
  | 'keyId'
  | 'request'
  | 'terms'
  | 'slippageBps'
  | 'alwaysNeedsCode'
  | 'appraisal'
  | 'approval'
  | 'replaces'
  | 'replacedBy'
>

/** Gathers what the rules need, from live state and never from a caller. */
export function caseOf(
  context: Context,
  network: Network,
  intent: Judged,
  ledgers: Ledgers = ledgersOf(context, intent.id),
): Case {
  const { store } = context
  const { terms, appraisal, keyId } = intent
  const nowMs = context.now()
  const profile = store.profile.get()
  const key = keyId ? store.keys.get(keyId) : undefined
  const contact = terms.kind === 'transfer' ? store.contacts.get(terms.to.contact) : undefined
  const addedAtMs = contact?.addresses[terms.network]?.addedAtMs
  const newUntilMs = addedAtMs === undefined ? 0 : addedAtMs + coolingOffMs(context, network.realm)
  const isNewAddress = nowMs < newUntilMs
  const hasCode = intent.approval?.hasCode ?? false
  const { policy, budgets } = limitsInForce(context, network.realm, key)
  return {
    nowMs,
    network,
    terms,
    slippageBps: intent.slippageBps,
    maxFeeCents: appraisal.maxFeeCents,
    holds: appraisal.holds,
    hasCode,
    alwaysNeedsCode: intent.alwaysNeedsCode,
    isFrozen: profile.isFrozen,
    wallet: profile.wallets[network.family] ?? null,
    contactVersion: contact?.version ?? null,
    newUntilMs,
    policy,
    key: keyId
      ? {
          isActive: key !== undefined && keyStatus(key, nowMs) === 'active',
          realm: key?.realm ?? network.realm,
          policy: key?.policy ?? {},
        }
      : null,
    budgets: budgets.filter(({ kind }) => (kind !== 'newAddress' || isNewAddress) && (kind !== 'noCode' || !hasCode)),
    ledgers,
  }
}

export function readCaseOf(
  context: Context,
  intent: Judged,
  reading: Reading,
  outlines: readonly Outline[],
  simulationFailure: Refusal | null,
): ReadCase {
  const { chain, prepared, lane } = reading
  const { network } = chain
  const others = lane.intents()
  const balanceOf = (asset: Asset): Balance => ({
    amount: prepared.funds.balances[asset.symbol] ?? 0n,
    locked: prepared.funds.locked?.[asset.symbol],
    committed: commitments(others, prepared.funds, network, asset),
    needed: outlines.map((outline) => claimOn(network, asset, intent, outline)),
  })
  return {
    ...caseOf(context, network, intent),
    spentBalance: balanceOf(spentAsset(network, intent.terms)),
    nativeBalance: balanceOf(nativeAsset(network)),
    nativeFloor: prepared.funds.nativeFloor,
    simulationFailure,
    fairReturn: fairReturnOf(intent, reading),
    expectedReceived: prepared.swap?.expectedReceived ?? null,
    bounds: parseBounds(network, intent.request),
  }
}

/** A testnet pool has no reason to follow the market, so it is held to its own price. */
function fairReturnOf({ terms }: Judged, { chain: { network }, prepared, prices }: Reading): bigint | null {
  if (terms.kind !== 'swap') return null
  if (network.realm === 'testnet') return prepared.swap?.receivedAtPoolPrice ?? null
  return convertAtMarket(
    BigInt(terms.amount),
    requireAsset(network, terms.sell),
    requireAsset(network, terms.buy),
    prices,
  )
}
