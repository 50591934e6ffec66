import { base58 } from '@scure/base'
import { CLOCK_SYSVAR } from '../../../chains/solana/rpc.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import type { SimulatedNode } from '../world/node.ts'
import { type Landed, RpcFault, type Signed } from './chain.ts'
import {
  BLOCKHASH_LIFE_BLOCKS,
  FEE_LAMPORTS,
  type SimulatedSolana,
  type SolanaTransaction,
  SYSTEM_PROGRAM,
  slotOf,
} from './solana.ts'

const PLENTY = 10 ** 15

/** An RPC node's answers. One that prunes knows nothing of the transactions before its first block. */
export function answerSolana(
  chain: SimulatedSolana,
  node: SimulatedNode,
  method: string,
  [first, second]: unknown[],
): unknown {
  const slot = chain.heightAt(node.seesMs)
  const finalSlot = slot - chain.pace.blocksToFinality
  const firstSlot = chain.heightAt(node.remembersMs)
  const known = chain.landings.filter(({ height }) => firstSlot <= height && height <= slot)
  const withHash = (hash: unknown): Landed | undefined => known.find(({ transaction }) => transaction.hash === hash)
  const statusOf = ({ height, transaction }: Landed): object => ({
    signature: transaction.hash,
    slot: height,
    confirmationStatus: height <= finalSlot ? 'finalized' : 'confirmed',
  })
  const atSlot = (value: unknown): object => ({ context: { slot }, value })

  switch (method) {
    case 'getGenesisHash':
      return chain.network.genesisHash
    case 'getMinimumBalanceForRentExemption':
      return 890_880
    case 'getRecentPrioritizationFees':
      return []
    case 'getHealth':
      return 'ok'
    case 'getBlock':
      if ((first as number) > finalSlot) throw new RpcFault('Block not available', -32004)
      if ((first as number) < firstSlot) throw new RpcFault('Block cleaned up', -32001)
      return {}
    case 'getEpochInfo':
      return { absoluteSlot: finalSlot, blockHeight: finalSlot }
    case 'getMultipleAccounts':
      return atSlot(
        (first as string[]).map((address) => ({
          lamports: Number(chain.balanceAt(slot)),
          owner: SYSTEM_PROGRAM,
          data: [address === CLOCK_SYSVAR ? clockAt(chain.timeOf(slot)) : '', 'base64'],
        })),
      )
    case 'getTokenAccountsByOwner':
      return atSlot([])
    case 'simulateTransaction': {
      const blockhash = base58.encode(Buffer.from(String(slot).padStart(32)))
      const replacementBlockhash = { blockhash, lastValidBlockHeight: slot + BLOCKHASH_LIFE_BLOCKS }
      return atSlot({ ...execution(true, 0n), unitsConsumed: 450, replacementBlockhash })
    }
    case 'isBlockhashValid': {
      const at = (second as { commitment: string }).commitment === 'finalized' ? finalSlot : slot
      const age = at - slotOf(first as string)
      return { context: { slot: at }, value: age >= 0 && age <= BLOCKHASH_LIFE_BLOCKS }
    }
    case 'sendTransaction':
      chain.send(chain.signatureOf(first as string) as Signed<SolanaTransaction>)
      return ''
    case 'getSignatureStatuses':
      return atSlot((first as string[]).map(withHash).map((landed) => (landed ? statusOf(landed) : null)))
    case 'getSignaturesForAddress': {
      const { commitment, minContextSlot = 0 } = second as { commitment: string; minContextSlot?: number }
      const upTo = commitment === 'finalized' ? finalSlot : slot
      if (upTo < minContextSlot) throw new RpcFault('Minimum context slot has not been reached')
      const citing = known.filter(({ transaction }) => transaction.keys.includes(first as string))
      return citing.filter(({ height }) => height <= upTo).map(statusOf)
    }
    case 'getTransaction': {
      const landed = withHash(first)
      if (!landed) return null
      const { height, transaction, succeeded } = landed
      return {
        slot: height,
        blockTime: Math.ceil(chain.timeOf(height) / SECOND_MS),
        transaction: [transaction.signed, 'base64'],
        meta: execution(succeeded, transaction.outflow?.amount ?? 0n),
      }
    }
    default:
      throw new Error(`${method} is not simulated.`)
  }
}

function clockAt(timeMs: number): string {
  const seconds = BigInt(Math.floor(timeMs / SECOND_MS))
  return Buffer.from(BigInt64Array.of(0n, 0n, 0n, 0n, seconds).buffer).toString('base64')
}

function execution(succeeded: boolean, lamports: bigint): object {
  return {
    err: succeeded ? null : 'AccountInUse',
    fee: Number(FEE_LAMPORTS),
    preBalances: [PLENTY],
    postBalances: [PLENTY - Number(FEE_LAMPORTS + (succeeded ? lamports : 0n))],
    preTokenBalances: [],
    postTokenBalances: [],
  }
}
