import { createRequire } from 'node:module'
import { erc20Abi, maxUint256, toHex, zeroAddress } from 'viem'
import { contractOf, wrappedNative } from '../../../chains/evm/tokens.ts'
import type { Asset, EvmNetwork } from '../../../intents/network.ts'
import { type Anvil, type Artifact, OPERATOR } from './anvil.ts'
import type { LocalTokens } from './tokens.ts'

export const UNISWAP_MISSING_NOTICE =
  "EVM swaps are off, since Uniswap's contracts are GPL and are not installed with Proviso. To turn them on, run: " +
  'npm install --save-dev --legacy-peer-deps @uniswap/swap-router-contracts@1.3.1 @uniswap/v3-core@1.0.1 ' +
  '@uniswap/v3-periphery@1.4.4 @uniswap/v2-periphery@1.1.0-beta.0'

export type UniswapArtifacts = Readonly<
  Record<'factory' | 'pool' | 'positions' | 'router' | 'quoter' | 'weth', Artifact>
>

export interface PoolSeed {
  /** In hundredths of a basis point: 500, 3000 or 10000. */
  readonly feeTier: number
  /** The two sides in base units, which also sets the price. */
  readonly reserves: readonly [readonly [Asset, bigint], readonly [Asset, bigint]]
}

const POSITION_MANAGER = '0xC36442b4a4522E871399CD717aBDD847Ab11FE88'
/** The widest range that every tier's tick spacing divides. */
const WIDEST_TICK = 886_800
const OPERATOR_STOCK = 10n ** 30n

/** Null where the packages are not installed. */
export function loadUniswapArtifacts(): UniswapArtifacts | null {
  const require = createRequire(import.meta.url)
  const load = (name: string, folder: string, contract: string): Artifact =>
    require(`@uniswap/${name}/artifacts/contracts/${folder}${contract}.sol/${contract}.json`)
  try {
    const weth = require('@uniswap/v2-periphery/build/WETH9.json')
    return {
      factory: load('v3-core', '', 'UniswapV3Factory'),
      pool: load('v3-core', '', 'UniswapV3Pool'),
      positions: load('v3-periphery', '', 'NonfungiblePositionManager'),
      router: load('swap-router-contracts', '', 'SwapRouter02'),
      quoter: load('swap-router-contracts', 'lens/', 'QuoterV2'),
      weth: { abi: weth.abi, bytecode: `0x${weth.bytecode}` },
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') return null
    throw error
  }
}

/** The real Uniswap v3, at the catalogue's addresses. */
export class LocalUniswap {
  readonly #anvil: Anvil
  readonly #network: EvmNetwork
  readonly #tokens: LocalTokens
  readonly #artifacts: UniswapArtifacts

  constructor(anvil: Anvil, network: EvmNetwork, tokens: LocalTokens, artifacts: UniswapArtifacts) {
    this.#anvil = anvil
    this.#network = network
    this.#tokens = tokens
    this.#artifacts = artifacts
  }

  async deploy(): Promise<void> {
    const { factory, router, quoter } = this.#network.uniswap
    const weth = wrappedNative(this.#network).address
    await this.#anvil.deployAt(factory, this.#artifacts.factory)
    await this.#anvil.deployAt(POSITION_MANAGER, this.#artifacts.positions, [factory, weth, zeroAddress])
    await this.#anvil.deployAt(router, this.#artifacts.router, [zeroAddress, factory, POSITION_MANAGER, weth])
    await this.#anvil.deployAt(quoter, this.#artifacts.quoter, [factory, weth])
  }

  async addPool(seed: PoolSeed): Promise<void> {
    for (const [asset] of seed.reserves) {
      const token = contractOf(this.#network, asset)
      await this.#tokens.mint(asset, OPERATOR, OPERATOR_STOCK)
      for (const spender of [POSITION_MANAGER, this.#network.uniswap.router]) {
        await this.#anvil.write(token, erc20Abi, 'approve', [spender, maxUint256])
      }
    }
    const { token0, token1, amount0, amount1, sqrtPrice } = this.#inPoolOrder(seed)
    const { abi } = this.#artifacts.positions
    const pool = [token0, token1, seed.feeTier]
    await this.#anvil.write(POSITION_MANAGER, abi, 'createAndInitializePoolIfNecessary', [...pool, sqrtPrice])
    await this.#anvil.write(POSITION_MANAGER, abi, 'mint', [
      [...pool, -WIDEST_TICK, WIDEST_TICK, amount0, amount1, 0n, 0n, OPERATOR, maxUint256],
    ])
  }

  /** Trades against the pool until its price is that of the seed's reserves. */
  async movePrice(seed: PoolSeed): Promise<void> {
    const { factory, router } = this.#network.uniswap
    const { token0, token1, sqrtPrice } = this.#inPoolOrder(seed)
    const pool = await this.#anvil.read(factory, this.#artifacts.factory.abi, 'getPool', [token0, token1, seed.feeTier])
    const present = await this.#anvil.read(toHex(pool, { size: 20 }), this.#artifacts.pool.abi, 'slot0', [])
    if (present === sqrtPrice) return
    const direction = sqrtPrice < present ? [token0, token1] : [token1, token0]
    await this.#anvil.write(router, this.#artifacts.router.abi, 'exactInputSingle', [
      [...direction, seed.feeTier, OPERATOR, OPERATOR_STOCK / 2n, 0n, sqrtPrice],
    ])
  }

  #inPoolOrder({
    reserves,
  }: PoolSeed): Record<'token0' | 'token1', string> & Record<'amount0' | 'amount1' | 'sqrtPrice', bigint> {
    const isInOrder =
      BigInt(contractOf(this.#network, reserves[0][0])) < BigInt(contractOf(this.#network, reserves[1][0]))
    const [[asset0, amount0], [asset1, amount1]] = isInOrder ? reserves : [reserves[1], reserves[0]]
    return {
      token0: contractOf(this.#network, asset0),
      token1: contractOf(this.#network, asset1),
      amount0,
      amount1,
      sqrtPrice: BigInt(Math.round(Math.sqrt(Number(amount1) / Number(amount0)) * 2 ** 96)),
    }
  }
}
