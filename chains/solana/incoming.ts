import { nativeAsset, type SolanaNetwork } from '../../intents/network.ts'
import { SECOND_MS } from '../../intents/time.ts'
import {
  type BalanceChanges,
  type Blank,
  heightReachedBy,
  type IncomingQuery,
  type IncomingReading,
  sortChanges,
} from '../incoming.ts'
import { tokenAccountOf } from './addresses.ts'
import type { Citation, SolanaRpc, TokenBalance, TransactionAccounts } from './rpc.ts'

const TRANSACTIONS_PER_READING = 40
/** Most looks find little, so the first page is short. */
const PAGE_SIZES = [25, 1000, 1000, 1000, 1000, 1000]
const SLOT_MS = 400

export interface SolanaCursor {
  /** Everything up to this final slot has been read. Later slots are read again, in case a block was dropped. */
  readonly slot: number
  readonly timeMs: number
  /** The latest slot in which anything was seen. A server that is behind it would make that look like a reorg. */
  readonly seenSlot: number
}

/** A token transfer need not name the wallet, so each of its token accounts is searched too. */
export async function readIncoming(
  rpc: SolanaRpc,
  network: SolanaNetwork,
  { owner, cursor, sinceMs, ownAfter }: IncomingQuery<SolanaCursor>,
  nowMs: number,
): Promise<IncomingReading<SolanaCursor>> {
  const [tip, firstSlot] = await Promise.all([rpc.finalizedTip(), rpc.firstAvailableSlot()])
  // The cursor moves up to this block, so the node must have indexed it.
  await rpc.requireBlock(tip.absoluteSlot)
  const { slot: afterHeight, timeMs: startMs, seenSlot } = cursor ?? { slot: 0, timeMs: sinceMs, seenSlot: 0 }
  const timeOf = ({ blockTime }: Pick<Citation, 'blockTime'>): number => (blockTime ? blockTime * SECOND_MS : nowMs)
  const isNew = (citation: Citation): boolean => citation.slot > afterHeight && timeOf(citation) >= sinceMs
  const blanks: Blank[] = []
  const firstSlotAtMs = nowMs - (tip.absoluteSlot - firstSlot) * SLOT_MS
  if (firstSlot > afterHeight + 1 && (cursor || firstSlotAtMs > sinceMs)) {
    blanks.push({ reason: 'no_history', sinceMs: startMs, untilMs: Math.max(startMs, firstSlotAtMs) })
  }

  async function newCitationsOf(address: string): Promise<Citation[]> {
    const found: Citation[] = []
    const minContextSlot = Math.max(seenSlot, tip.absoluteSlot)
    for (const limit of PAGE_SIZES) {
      const page = (await rpc.citing(address, limit, { before: found.at(-1)?.signature, minContextSlot })).filter(isNew)
      found.push(...page)
      if (page.length < limit) return found
    }
    blanks.push({ reason: 'no_history', sinceMs: startMs, untilMs: timeOf(found.at(-1) as Citation) })
    return found
  }
  const addresses = network.assets.map((asset) => (asset.address === null ? owner : tokenAccountOf(owner, asset)))
  const listed = (await Promise.all(addresses.map(newCitationsOf))).flat()
  const citations = [...new Map(listed.map((citation) => [citation.signature, citation])).values()]
  const own = ownAfter(Math.min(tip.absoluteSlot, ...citations.map(({ slot }) => slot - 1)))
  const ownHashes = new Set(own.landings.map(({ hash }) => hash))
  const others = citations.filter(({ signature }) => !ownHashes.has(signature))
  const upToHeight = Math.min(
    own.upToHeight,
    heightReachedBy(
      TRANSACTIONS_PER_READING,
      others.map(({ slot }) => slot),
    ),
  )

  async function changesOf(citation: Citation): Promise<BalanceChanges> {
    const { signature: hash, slot: height } = citation
    const landed = await rpc.transactionAccounts(hash)
    if (!landed) throw new Error('The node lists a transaction that it cannot show.')
    return { hash, height, atMs: timeOf(citation), changes: changesIn(network, landed) }
  }
  const due = others.filter(({ slot }) => slot <= upToHeight).sort((a, b) => a.slot - b.slot)
  const sorted = sortChanges(owner, await Promise.all(due.map(changesOf)))
  const unread = citations.filter(({ slot }) => slot > upToHeight)
  const stoppedAtMs = unread.length > 0 ? Math.min(...unread.map(timeOf)) : null
  const finalHeight = Math.max(afterHeight, Math.min(upToHeight, tip.absoluteSlot))
  return {
    transfers: sorted.transfers,
    afterHeight: Math.max(afterHeight, firstSlot - 1),
    upToHeight,
    finalHeight,
    blanks: [...blanks, ...sorted.blanks],
    stoppedAtMs,
    cursor: { slot: finalHeight, timeMs: stoppedAtMs ?? nowMs, seenSlot: Math.max(seenSlot, due.at(-1)?.slot ?? 0) },
  }
}

function changesIn(network: SolanaNetwork, { keys, meta }: TransactionAccounts): BalanceChanges['changes'] {
  const coin = keys.map((owner, at) => ({
    owner,
    symbol: nativeAsset(network).symbol,
    amount: BigInt(meta.postBalances[at] ?? 0) - BigInt(meta.preBalances[at] ?? 0),
  }))
  const tokens = new Map<string, BalanceChanges['changes'][number]>()
  const add = ({ owner, mint, uiTokenAmount }: TokenBalance, sign: bigint): void => {
    const symbol = network.assets.find(({ address }) => address === mint)?.symbol
    if (!symbol || !owner) return
    const amount = (tokens.get(owner + mint)?.amount ?? 0n) + sign * BigInt(uiTokenAmount.amount)
    tokens.set(owner + mint, { owner, symbol, amount })
  }
  for (const balance of meta.preTokenBalances) add(balance, -1n)
  for (const balance of meta.postTokenBalances) add(balance, 1n)
  return [...coin, ...tokens.values()]
}
