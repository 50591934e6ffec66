import { type Address, type AddressesByLookupTableAddress, isSignerRole } from '@solana/kit'
import { type Asset, nativeAsset, type SolanaNetwork } from '../../intents/network.ts'
import { mintOf, tokenAccountOf } from './addresses.ts'
import type { Accounting } from './chain-data.ts'
import type { MessageParts } from './encode.ts'
import { keptOpen, rentInHand } from './fees.ts'
import { toVisible } from './message.ts'
import { swapFrame, type Trade } from './payment.ts'
import { receiptOf, tokensGained } from './receipt.ts'
import type { Simulation } from './simulation.ts'
import { SWAP_READERS } from './venues/readers.ts'
import { badQuote, type Route } from './venues/venue.ts'

/** A route for an amount, with the instructions and accounts that it needs. */
export interface SwapPlan {
  readonly trade: Trade
  readonly amount: bigint
  readonly route: Route
  readonly opens: readonly Asset[]
  /** The lamports that the sender holds as wrapped SOL, and must still hold afterwards. */
  readonly alreadyWrapped: bigint
}

/** `heldIn` gives the balance of the sender's token account, or null if that is not known to exist. */
export function planSwap(
  network: SolanaNetwork,
  trade: Trade,
  amount: bigint,
  route: Route,
  heldIn: (asset: Asset) => bigint | null,
): SwapPlan {
  const used = [trade.sell, trade.buy, ...route.via].map(({ symbol }) => symbol)
  const opens = network.assets.filter(
    (asset) =>
      used.includes(asset.symbol) &&
      (asset.address === null || !(asset.symbol === trade.sell.symbol || heldIn(asset) !== null)),
  )
  return { trade, amount, route, opens, alreadyWrapped: heldIn(nativeAsset(network)) ?? 0n }
}

export function draftSwap(
  { trade, amount, route, opens, alreadyWrapped }: SwapPlan,
  minReceived: bigint,
): MessageParts {
  const { before, after } = swapFrame(trade, amount, opens, alreadyWrapped)
  const checked = [
    ...[trade.sell, trade.buy].flatMap((asset) => [mintOf(asset), tokenAccountOf(trade.from, asset)]),
    ...[...before, ...after].flatMap(({ accounts = [] }) => accounts.map(({ address }) => address)),
  ]
  return {
    from: trade.from,
    instructions: [...before, route.instruction(minReceived), ...after],
    lookupTables: withoutAddresses(route.lookupTables, new Set(checked), trade.from as Address),
  }
}

/**
 * The device cannot read a lookup table, so whatever it checks must be a static key. Entries keep their places: the
 * signer, which is never looked up, stands in for each that is taken out.
 */
function withoutAddresses(
  tables: AddressesByLookupTableAddress,
  hidden: ReadonlySet<Address>,
  signer: Address,
): AddressesByLookupTableAddress {
  return Object.fromEntries(
    Object.entries(tables).map(([table, entries]) => [
      table,
      entries.map((entry) => (hidden.has(entry) ? signer : entry)),
    ]),
  )
}

export function accountingOf({ trade: { from, sell, buy }, amount, opens }: SwapPlan): Accounting {
  const sol = opens.find((asset) => asset.address === null)
  return {
    lamportsOut: sell.address === null ? amount : 0n,
    opened: keptOpen(opens).map((asset) => tokenAccountOf(from, asset)),
    wrapped: sol ? tokenAccountOf(from, sol) : null,
    credited: tokenAccountOf(from, buy),
  }
}

/** Refuses a route whose instruction is not this trade. The decoder would too, but only after a code was spent. */
export function assertRouteIsTrade(network: SolanaNetwork, { trade, amount, route }: SwapPlan): void {
  const { from, sell, buy } = trade
  const instruction = route.instruction(1n)
  const call = SWAP_READERS[network.venue].read(toVisible(instruction))
  if (call.destination !== tokenAccountOf(from, buy)) throw badQuote('its proceeds go to someone else')
  const isSameTrade =
    call.signer === from &&
    call.source === tokenAccountOf(from, sell) &&
    call.amount === amount &&
    [sell, buy].every((asset) => call.mints.includes(mintOf(asset)))
  if (!isSameTrade) throw badQuote('it is for another trade')
  if (instruction.accounts?.some(({ address, role }) => isSignerRole(role) && address !== from)) {
    throw badQuote('it needs another signer')
  }
}

/** A route's steps are opaque and run with the sender's signature, so its simulation must show nothing else leaving. */
export function assertTakesOnlyAmount(plan: SwapPlan, { reply, keys }: Simulation, rentFloor: bigint): void {
  if (reply.err !== null) return
  const { from, sell } = plan.trade
  const accounting = accountingOf(plan)
  const sourceIndex = keys.indexOf(tokenAccountOf(from, sell))
  const takesTokens = reply.preTokenBalances.some(
    ({ owner, accountIndex }) =>
      owner === from &&
      keys[accountIndex] !== accounting.wrapped &&
      tokensGained(reply, accountIndex) < (accountIndex === sourceIndex ? -plan.amount : 0n),
  )
  const beyondNetworkFee = receiptOf(reply, keys, accounting).fee - BigInt(reply.fee)
  if (takesTokens || beyondNetworkFee > rentInHand(keptOpen(plan.opens), rentFloor)) {
    throw badQuote('it takes more from the wallet than the amount sold')
  }
}
