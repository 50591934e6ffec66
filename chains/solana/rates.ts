import { isSignerRole, isWritableRole } from '@solana/kit'
import { max, min } from '../../intents/amount.ts'
import { SECOND_MS } from '../../intents/time.ts'
import type { MessageParts } from './encode.ts'
import type { Rates } from './fees.ts'
import type { SolanaRpc } from './rpc.ts'

export const RATES_MAX_AGE_MS = 30 * SECOND_MS

/** In micro-lamports a compute unit. The cap keeps a spike, or a lying node, to 0.0014 SOL on the largest swap. */
const MIN_UNIT_PRICE = 10_000n
const MAX_UNIT_PRICE = 1_000_000n
const UNIT_PRICE_PERCENTILE = 0.75

export async function readRates(rpc: SolanaRpc): Promise<Rates> {
  return { rentFloor: await rpc.rentFloor() }
}

/**
 * What to bid for a draft, in micro-lamports a compute unit. Priority is priced account by account, and nodes record it
 * only for accounts that are written. The sender's is left out, as its price would be the sender's own last bid.
 */
export async function readUnitPrice(rpc: SolanaRpc, { instructions }: MessageParts, suggested = 0n): Promise<bigint> {
  const accounts = instructions.flatMap((instruction) => instruction.accounts ?? [])
  const written = accounts.filter(({ role }) => isWritableRole(role) && !isSignerRole(role))
  const prices = await rpc.recentUnitPrices([...new Set(written.map(({ address }) => address))])
  const going = prices.sort((a, b) => Number(a - b))[Math.floor(prices.length * UNIT_PRICE_PERCENTILE)] ?? 0n
  return min(max(going, suggested, MIN_UNIT_PRICE), MAX_UNIT_PRICE)
}
