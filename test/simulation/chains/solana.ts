import { base58 } from '@scure/base'
import type { Chain } from '../../../chains/chain.ts'
import { createSolanaChain } from '../../../chains/solana/chain.ts'
import { readTransaction } from '../../../chains/solana/message.ts'
import { BUILT_IN_CATALOGUE, requireNetwork } from '../../../intents/catalogue/index.ts'
import type { SolanaNetwork } from '../../../intents/network.ts'
import { SimulatedNode } from '../world/node.ts'
import { Process } from '../world/process.ts'
import type { World } from '../world/world.ts'
import { RpcFault, type Signed, SimulatedChain, type Transaction } from './chain.ts'

export interface SolanaTransaction extends Transaction {
  readonly keys: readonly string[]
  readonly lastValidHeight: number
}

export const BLOCKHASH_LIFE_BLOCKS = 150
export const FEE_LAMPORTS = 6000n
export const SYSTEM_PROGRAM = '1'.repeat(32)
const SIGNATURE_BYTES = 64

/** A blockhash spells out its slot. */
export function slotOf(blockhash: string): number {
  return Number(Buffer.from(base58.decode(blockhash)).toString())
}

/** Every slot has a block, so a slot is also a height. */
export class SimulatedSolana extends SimulatedChain<SolanaTransaction, SolanaNetwork> {
  readonly network = requireNetwork(BUILT_IN_CATALOGUE, 'solana') as SolanaNetwork
  readonly wallet = 'AKnL4NNf3DGWZJS6cPknBuEGnVsV4A4m5tgebLHaRSZ9'
  readonly spareWallet = 'EdmxWPmx2WH6WgFfTdu9xfkYf3k1g5wD1zccTVySEEh1'
  readonly stranger = 'mvines9iiHiQTysrwkJjGf2gb9Ex9jXJX8ns3qwf2kN'
  readonly recipients = ['9hSR6S7WPtxmTojgo6GG3k4yDPecgJY292j7xrsUGWBu', 'GyGKxMyg1p9SsHfm15MkNUu1u9TN2JtTspcdmrtGUdse']
  readonly symbols = ['SOL']
  readonly scarce = { symbol: 'SOL', amount: this.world.random.pick([2n, 10_000n]) * 10n ** 9n }
  /** The devices' own, by which the SDK proves a lapsed signature dead. */
  readonly deviceNode = new SimulatedNode(this.world, new Process(this.world, 0), {
    url: 'simulated:solana-deviceNode',
    keepsMs: Infinity,
    lossRate: 0.02,
    isBalanced: false,
    maxBatchCalls: 50,
  })

  constructor(world: World, nodes: readonly SimulatedNode[]) {
    super(world, nodes, { blockMs: 400, blocksToFinality: 32 })
  }

  open(): Chain {
    return createSolanaChain(this.settings).forAccount() as Chain
  }

  canLand({ identity, lastValidHeight }: SolanaTransaction): boolean {
    const landed = this.landings.find(({ transaction }) => transaction.identity === identity)
    return this.head < lastValidHeight && !(landed && this.isFinal(landed))
  }

  /** A message runs once, however many signatures it has. Leaders drop some, and say nothing. */
  send(transaction: Signed<SolanaTransaction>): void {
    const { world } = this
    const hasRun = (): boolean => this.landings.some((landed) => landed.transaction.identity === transaction.identity)
    if (hasRun()) throw new RpcFault('This transaction has already been processed')
    if (world.mishap(0.3)) return
    this.inBlock(world.random.between(1, world.mishap(0.2) ? 150 : 4), () => {
      if (hasRun() || this.head > transaction.lastValidHeight) return
      this.land({ transaction, height: this.head, succeeded: !world.mishap(0.08), fee: FEE_LAMPORTS })
    })
  }

  /** Its own transactions take nothing that the account's need. */
  sendWalletsOwn(): void {}

  override reorganise(): void {
    for (const transaction of this.undoBlocks().undone) if (this.world.random.chance(0.5)) this.offer(transaction)
  }

  protected parse(unsigned: string): SolanaTransaction {
    const { message, instructions } = readTransaction(unsigned)
    const transfer = Buffer.from(instructions.find(({ program }) => program === SYSTEM_PROGRAM)?.data ?? [])
    return {
      identity: unsigned,
      outflow: { symbol: 'SOL', amount: transfer.readBigUInt64LE(4) },
      maxFee: FEE_LAMPORTS,
      keys: message.staticAccounts,
      lastValidHeight: slotOf(message.lifetimeToken) + BLOCKHASH_LIFE_BLOCKS,
    }
  }

  /** Signing again gives another signature, as it does in wallets that share a key between parties. */
  protected seal(unsigned: string): Signed<SolanaTransaction> {
    const wire = Buffer.from(unsigned, 'base64')
    const signature = this.world.random.bytes(SIGNATURE_BYTES)
    wire.set(signature, 1)
    return { ...this.read(unsigned), hash: signature.toString('hex'), signed: wire.toString('base64') }
  }
}
