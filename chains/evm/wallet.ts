import { type Address, encodeFunctionData, type Hex } from 'viem'
import { type Asset, type EvmNetwork, nativeAsset } from '../../intents/network.ts'
import type { Funds } from '../chain.ts'
import type { EvmNotes } from './chain-data.ts'
import { ask, askQuantity, mapReading, type Reading, requireWord, together } from './query.ts'
import { TOKEN_ABI } from './tokens.ts'

export interface Wallet {
  readonly address: string
  /** Its transaction count in the latest block. */
  readonly count: number
  readonly hasCode: boolean
  readonly funds: Funds<EvmNotes>
}

export function readCount(owner: string, block: Hex | 'latest' = 'latest'): Reading<number> {
  return mapReading(askQuantity('eth_getTransactionCount', owner, block), Number)
}

export function readCode(address: string): Reading<Hex> {
  return ask<Hex>('eth_getCode', address, 'latest')
}

export function readWallet(network: EvmNetwork, address: string, assets: readonly Asset[]): Reading<Wallet> {
  // The count goes first: if a block arrives in mid-batch, a payment is then counted twice rather than not at all.
  const readings = together([readCount(address), readBalances(network, address, assets), readCode(address)])
  return mapReading(readings, ([count, balances, code]) => ({
    address,
    count,
    hasCode: code !== '0x',
    funds: {
      balances,
      nativeFloor: 0n,
      reflects: ({ notes, fate }) => notes.nonce < count || fate?.state === 'dead',
    },
  }))
}

function readBalances(network: EvmNetwork, owner: string, assets: readonly Asset[]): Reading<Record<string, bigint>> {
  const balanceOf = encodeFunctionData({ abi: TOKEN_ABI, functionName: 'balanceOf', args: [owner as Address] })
  const readings = [nativeAsset(network), ...assets.filter(({ address }) => address !== null)].map(
    ({ address, symbol }) =>
      mapReading(
        address === null ? askQuantity('eth_getBalance', owner, 'latest') : requireWord(address, balanceOf),
        (balance) => [symbol, balance] as const,
      ),
  )
  return mapReading(together(readings), Object.fromEntries)
}
