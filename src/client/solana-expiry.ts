import { readTransaction } from '../../chains/solana/message.ts'
import type { Network, SolanaNetwork } from '../../intents/network.ts'
import { SECOND_MS } from '../../intents/time.ts'
import { withDeadline } from './abort.ts'
import type { ExpiryChecker, ExpiryStatus } from './signer.ts'

export type SolanaNodes = Readonly<Partial<Record<'solana' | 'solana-devnet', string>>>

interface AtSlot<Value> {
  readonly context: { readonly slot: number }
  readonly value: Value
}

type Block = object | null

const TIMEOUT_MS = 3 * SECOND_MS
const BLOCK_HEADER_ONLY = { commitment: 'finalized', transactionDetails: 'none', rewards: false }

/**
 * A node calls a blockhash invalid both when it is too old and when the node has not reached it yet. So a blockhash
 * has lapsed only if it was seen valid at some slot, and is invalid at a finalized slot no earlier than that one.
 */
export function solanaExpiryChecker(nodes: SolanaNodes): ExpiryChecker {
  /** One request, and so one server, even where the URL fronts several. A call that it refuses has no result. */
  async function ask<Results extends unknown[]>(
    network: Network,
    ...calls: [method: string, ...params: unknown[]][]
  ): Promise<Partial<Results>> {
    const url = nodes[network.id as keyof SolanaNodes]
    if (!url) throw new Error('No node is named for this network.')
    const body = JSON.stringify(calls.map(([method, ...params], id) => ({ jsonrpc: '2.0', id, method, params })))
    const replies = await withDeadline(TIMEOUT_MS, undefined, async (signal) => {
      const headers = { 'content-type': 'application/json' }
      return (await (await fetch(url, { method: 'POST', headers, body, signal })).json()) as {
        id: number
        result?: unknown
      }[]
    })
    return calls.map((_, id) => replies.find((reply) => reply.id === id)?.result) as Partial<Results>
  }

  async function askIsValid(network: Network, unsigned: string, commitment: string): Promise<AtSlot<boolean>> {
    const blockhash = readTransaction(unsigned).message.lifetimeToken
    const [validity] = await ask<[AtSlot<boolean>]>(network, ['isBlockhashValid', blockhash, { commitment }])
    if (!validity) throw new Error('The node refused the call.')
    return validity
  }

  async function seeAlive(network: Network, unsigned: string): Promise<number | null> {
    const { context, value } = await askIsValid(network, unsigned, 'processed')
    return value === true ? context.slot : null
  }

  async function judge(
    network: Network,
    unsigned: string,
    hashes: readonly string[],
    aliveAtSlot: number,
  ): Promise<ExpiryStatus> {
    const final = await askIsValid(network, unsigned, 'finalized')
    const hasLapsed = final.value === false && final.context.slot >= aliveAtSlot
    if (!hasLapsed) return 'pending'
    // It could land only between `aliveAtSlot` and the final slot, so this server must serve both blocks. Its first
    // available block would hide a restart from a snapshot, and the statuses' slot runs ahead of its index.
    const [lastBlock, statuses, firstBlock, genesisHash] = await ask<[Block, AtSlot<unknown[]>, Block, string]>(
      network,
      ['getBlock', final.context.slot, BLOCK_HEADER_ONLY],
      ['getSignatureStatuses', hashes, { searchTransactionHistory: true }],
      ['getBlock', aliveAtSlot, BLOCK_HEADER_ONLY],
      ['getGenesisHash'],
    )
    const hasHistory = genesisHash === (network as SolanaNetwork).genesisHash && Boolean(firstBlock)
    if (!hasHistory || !statuses || !hashes.every((_, index) => statuses.value[index] === null)) return 'unproved'
    return lastBlock && statuses.context.slot >= final.context.slot ? 'dead' : 'pending'
  }

  // A node that fails proves nothing, and must not hold up a first signature.
  return {
    seeAlive: (...query) => seeAlive(...query).catch(() => null),
    judge: (...query) => judge(...query).catch(() => 'unproved'),
  }
}
