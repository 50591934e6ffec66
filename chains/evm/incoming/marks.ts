import { type Address, encodeFunctionData, type Hex, size, toHex } from 'viem'
import type { EvmNetwork } from '../../../intents/network.ts'
import { MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { RpcBatcher } from '../../nodes/rpc-batcher.ts'
import { ask, askQuantity, mapQuery, orNull, type Query, read, together } from '../query.ts'
import { TOKEN_ABI } from '../tokens.ts'
import { readCount } from '../wallet.ts'

export interface Header {
  readonly height: number
  readonly hash: string
  readonly timeMs: number
}

/** A block, and the wallet as it was after it. */
export interface Mark extends Header {
  /** Null where the node no longer has that block's state. */
  readonly wallet: { readonly count: number; readonly balances: Readonly<Record<string, bigint>> } | null
}

export type MarkReader = (height: number) => Promise<Mark>

/** How nodes say that they have discarded something old. Other errors may pass, and are tried again. */
export const IS_DISCARDED =
  /prun|archive|histor|missing trie|state.*(not |un)available|no state|OutOfRange|too old|distance to target/i

export function readHeader(block: number | 'latest' | 'finalized'): Query<Header> {
  type Block = { number: Hex; hash: Hex; timestamp: Hex } | null
  const tag = typeof block === 'number' ? toHex(block) : block
  return mapQuery(ask<Block>('eth_getBlockByNumber', tag, false), (found) => {
    if (!found) throw new Error('The node has not reached a block that was read before.')
    return { height: Number(found.number), hash: found.hash, timeMs: Number(found.timestamp) * SECOND_MS }
  })
}

export function readMark({ assets }: EvmNetwork, owner: string, height: number): Query<Mark> {
  const block = toHex(height)
  const data = encodeFunctionData({ abi: TOKEN_ABI, functionName: 'balanceOf', args: [owner as Address] })
  const balances = assets.map(({ address, symbol }) => {
    // Before a token was deployed, its address does not answer with a word.
    const balance = address
      ? mapQuery(ask<Hex>('eth_call', { to: address, data }, block), (output) =>
          size(output) === 32 ? BigInt(output) : 0n,
        )
      : askQuantity('eth_getBalance', owner, block)
    return mapQuery(balance, (units) => [symbol, units] as const)
  })
  const state = orNull(together([readCount(owner, block), together(balances)]), ({ message }) =>
    IS_DISCARDED.test(message),
  )
  return mapQuery(together([readHeader(height), state]), ([header, found]) => ({
    ...header,
    wallet: found && { count: found[0], balances: Object.fromEntries(found[1]) },
  }))
}

/** The height of a block from just before this time, or of the first block. */
export async function heightBefore(
  node: RpcBatcher,
  timeMs: number,
  head: Header,
  blockTimeMs: number,
): Promise<number> {
  let [early, late] = [head, head]
  for (
    let step = Math.ceil((head.timeMs - timeMs + 1) / blockTimeMs);
    early.timeMs >= timeMs && early.height > 0;
    step *= 2
  ) {
    late = early
    early = await read(node, readHeader(Math.max(0, early.height - step)))
  }
  while (late.height - early.height > 1 && timeMs - early.timeMs > MINUTE_MS) {
    const middle = await read(node, readHeader(Math.floor((early.height + late.height) / 2)))
    if (middle.timeMs < timeMs) early = middle
    else late = middle
  }
  return early.height
}
