import { createTestClient, http, publicActions } from 'viem'

/** Raises a local EVM node's base fee to a multiple of what a wallet would now bid. */
export async function raiseBaseFee(nodeUrl: string, factor: number): Promise<void> {
  const node = createTestClient({ mode: 'anvil', transport: http(nodeUrl) }).extend(publicActions)
  const { maxFeePerGas } = await node.estimateFeesPerGas()
  await node.setNextBlockBaseFeePerGas({ baseFeePerGas: maxFeePerGas * BigInt(factor) })
  await node.mine({ blocks: 1 })
}
