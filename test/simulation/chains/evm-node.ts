import {
  decodeAbiParameters,
  decodeFunctionData,
  encodeAbiParameters,
  encodeFunctionResult,
  type Hex,
  pad,
  parseAbiParameters,
  toEventSelector,
  toFunctionSelector,
  toHex,
} from 'viem'
import { GAS_METER_ABI } from '../../../chains/evm/joint-estimates.ts'
import { READER_ABI, READER_METHODS } from '../../../chains/evm/one-call.ts'
import { requireAsset } from '../../../intents/network.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import type { SimulatedNode } from '../world/node.ts'
import { type Landed, RpcFault, type Signed } from './chain.ts'
import type { SimulatedEvm } from './evm.ts'
import {
  amountIn,
  argumentsOf,
  type EvmTransaction,
  GAS_USED,
  isMessage,
  TIP_PER_GAS,
  WALLET_WEI,
} from './evm-transaction.ts'

const TRANSFER_TOPIC = '0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef'
const USE_TOPICS = {
  authorization: toEventSelector('AuthorizationUsed(address,bytes32)'),
  cancellation: toEventSelector('AuthorizationCanceled(address,bytes32)'),
}
const SELECTORS = {
  balanceOf: '0x70a08231',
  allowance: '0xdd62ed3e',
  readAll: toFunctionSelector(READER_ABI[0]),
  measureEach: toFunctionSelector(GAS_METER_ABI[0]),
  tryEach: '0xa6849935',
  authorizationState: '0xe94a0102',
  l1FeeUpperBound: '0xf1c7a58b',
  operatorFee: '0x275aedd2',
}
const TRY_EACH = parseAbiParameters('address, bytes[], uint256')
const QUOTE = parseAbiParameters('bytes, uint256')
const OUTPUTS = parseAbiParameters('bytes[]')
const WEI_PER_MICRO = 10n ** 12n

/** An execution client's answers. One that prunes loses old state, and perhaps its index of logs, but keeps blocks and receipts. */
export function answerEvm(chain: SimulatedEvm, node: SimulatedNode, method: string, params: unknown[]): unknown {
  const head = chain.heightAt(node.seesMs)
  const landingsUpTo = (height: number): Landed<EvmTransaction>[] =>
    chain.landings.filter((landed) => landed.height <= height)
  const heightOf = (block: unknown): number => (block === 'latest' ? head : Number(block))
  const stateHeightOf = (block: unknown): number => {
    const height = heightOf(block)
    if (height > head) throw new RpcFault('header not found')
    if (height < chain.heightAt(node.remembersMs)) throw new RpcFault('missing trie node')
    return height
  }
  const [first, second] = params
  const { to = '', data = '0x' } = (first ?? {}) as { to?: string; data?: Hex }
  const isToken = (address: string): boolean => address.toLowerCase() === chain.token.toLowerCase()
  const askToken = (call: Hex): Hex => {
    if (call.startsWith(SELECTORS.allowance)) return word(chain.allowanceAfter(landingsUpTo(stateHeightOf(second))))
    if (call.startsWith(SELECTORS.balanceOf)) return word(chain.balanceAt(stateHeightOf(second)))
    if (!call.startsWith(SELECTORS.authorizationState)) return word(1n)
    return word(BigInt((chain.useOf(`0x${call.slice(-64)}`)?.height ?? Infinity) <= stateHeightOf(second)))
  }

  switch (method) {
    case 'eth_chainId':
      return toHex(chain.network.chainId)
    case 'eth_blockNumber':
      return toHex(head)
    case 'eth_feeHistory':
      return { baseFeePerGas: [toHex(chain.baseFeePerGas)], oldestBlock: toHex(head) }
    case 'eth_maxPriorityFeePerGas':
      return toHex(TIP_PER_GAS)
    case 'eth_getBalance':
      return toHex(first === chain.wallet ? chain.showGas(chain.weiAt(stateHeightOf(second))) : WALLET_WEI)
    case 'blockTime':
      return toHex(chain.timeOf(stateHeightOf(second)) / SECOND_MS)
    case 'eth_getCode':
      return chain.hasBytecode && first === chain.wallet ? `0xef0100${'7'.repeat(40)}` : '0x'
    case 'eth_getTransactionCount':
      return toHex(chain.countAt(stateHeightOf(second)))
    case 'eth_getBlockByNumber': {
      const height = first === 'finalized' ? head - chain.pace.blocksToFinality : heightOf(first)
      return height > head ? null : blockAt(chain, height, second === true)
    }
    case 'eth_getTransactionReceipt': {
      const landed = landingsUpTo(head).filter(({ transaction }) => transaction.hash === first)
      return landed[0] ? receiptOf(chain, landed[0], landed) : dudReceiptOf(chain, first as Hex, head)
    }
    case 'eth_getLogs': {
      const { fromBlock, toBlock, topics } = first as { fromBlock: Hex; toBlock: Hex; topics: [unknown, unknown, Hex] }
      const { maxLogBlocks = Infinity, prunesLogs } = node.traits
      if (Number(toBlock) - Number(fromBlock) >= maxLogBlocks) throw new RpcFault('block range is too wide', -32005)
      // It says nothing of the part of the range that it has not reached.
      const lowest = Math.max(Number(fromBlock), prunesLogs ? chain.heightAt(node.remembersMs) : 0)
      if (prunesLogs === 'with an error' && lowest > Number(fromBlock))
        throw new RpcFault('pruned history unavailable', 4444)
      const use = chain.useOf(topics[2])
      const isShown = use && lowest <= use.height && use.height <= Math.min(head, Number(toBlock))
      return isShown ? [{ transactionHash: use.transaction.hash }] : []
    }
    case 'eth_sendRawTransactionSync':
      throw new RpcFault('method not found')
    case 'eth_sendRawTransaction':
      chain.send(chain.signatureOf(first as string) as Signed<EvmTransaction>)
      return '0x'
    case 'eth_estimateGas': {
      const isSequence = to === chain.wallet && data !== '0x'
      const isTwoAllowances = isSequence && !data.includes(chain.network.uniswap.router.slice(2).toLowerCase())
      if (isTwoAllowances && chain.tokenNeedsReset) throw new RpcFault('execution reverted')
      return toHex(data === '0x' ? GAS_USED.coin : to === chain.token ? GAS_USED.token : GAS_USED.swap)
    }
    case 'eth_call':
      if (data.startsWith(SELECTORS.readAll)) {
        const answers = decodeFunctionData({ abi: READER_ABI, data }).args[0].map(({ kind, target, data: input }) => {
          const subject = READER_METHODS[kind] === 'eth_call' ? { to: target, data: input } : target
          const output = answerEvm(chain, node, READER_METHODS[kind] as string, [subject, second]) as Hex
          return { ok: true, output: output.length % 2 === 0 ? output : pad(output) }
        })
        return encodeFunctionResult({ abi: READER_ABI, result: answers })
      }
      if (data.startsWith(SELECTORS.measureEach)) {
        const [, inputs] = decodeFunctionData({ abi: GAS_METER_ABI, data }).args
        if (chain.world.mishap(0.2)) throw new RpcFault('gas required exceeds allowance')
        // The meter reports no gas for a transfer that fails.
        const result = inputs.map(() => (chain.world.mishap(0.3) ? 0n : GAS_USED.token - GAS_USED.coin))
        return encodeFunctionResult({ abi: GAS_METER_ABI, result })
      }
      if (data.startsWith(SELECTORS.tryEach)) {
        const [target, calls] = decodeAbiParameters(TRY_EACH, argumentsOf(data))
        const outputs = isToken(target) ? calls.map(askToken) : [quote(chain, calls[0] ?? '0x')]
        return encodeAbiParameters(OUTPUTS, [outputs])
      }
      if (isToken(to)) return askToken(data)
      if (chain.surcharge && data.startsWith(SELECTORS.l1FeeUpperBound))
        return word(chain.surcharge.l1FeeBound(amountIn(data)))
      if (chain.surcharge && data.startsWith(SELECTORS.operatorFee))
        return word(chain.surcharge.operatorFee(amountIn(data)))
      return data.startsWith(SELECTORS.balanceOf) ? word(0n) : '0x'
    default:
      throw new Error(`${method} is not simulated.`)
  }
}

function blockAt(chain: SimulatedEvm, height: number, withTransactions: boolean): object {
  const transactions = chain.landings
    .filter((landed) => withTransactions && landed.height === height && !isMessage(landed.transaction))
    .map(({ transaction: { hash, nonce, to, value, data } }) => ({
      hash,
      from: chain.wallet,
      nonce: toHex(nonce),
      to,
      value: toHex(value),
      input: data,
    }))
  const timestamp = toHex(chain.timeOf(height) / SECOND_MS)
  return { number: toHex(height), hash: chain.blockHashAt(height), timestamp, transactions }
}

/** `all` is what its transaction did, which for a relayer's may be more than one payment. */
function receiptOf(
  chain: SimulatedEvm,
  landed: Landed<EvmTransaction>,
  all: readonly Landed<EvmTransaction>[],
): object {
  const { transaction, height, succeeded, fee, surcharge = 0n } = landed
  const gasUsed = GAS_USED[transaction.kind]
  return {
    transactionHash: transaction.hash,
    blockNumber: toHex(height),
    blockHash: chain.blockHashAt(height),
    status: toHex(Number(succeeded)),
    gasUsed: toHex(gasUsed),
    effectiveGasPrice: toHex((fee - surcharge) / gasUsed),
    ...(chain.surcharge &&
      surcharge > 0n && {
        l1Fee: toHex(surcharge - chain.surcharge.operatorFee(gasUsed)),
        operatorFeeScalar: toHex(chain.surcharge.operatorScalar),
        operatorFeeConstant: toHex(chain.surcharge.operatorConstant),
      }),
    logs: succeeded ? all.flatMap((one) => logsOf(chain, one.transaction)) : [],
  }
}

function dudReceiptOf(chain: SimulatedEvm, hash: Hex, head: number): object | null {
  const dud = chain.relayer.duds.get(hash)
  if (!dud || dud.height > head) return null
  const logs = dud.forged ? logsOf(chain, dud.forged).map((log) => ({ ...log, address: chain.stranger })) : []
  const block = { blockNumber: toHex(dud.height), blockHash: chain.blockHashAt(dud.height) }
  return {
    transactionHash: hash,
    ...block,
    status: toHex(Number(dud.forged !== null)),
    gasUsed: '0x1',
    effectiveGasPrice: '0x1',
    logs,
  }
}

function logsOf({ token, wallet, network }: SimulatedEvm, transaction: EvmTransaction): object[] {
  const { kind, data, value, nonce, to, outflow } = transaction
  if (kind === 'authorization' || kind === 'cancellation') {
    const [payer, payee] = [wallet, to].map((address) => pad(address.toLowerCase() as Hex))
    const use = { address: token, topics: [USE_TOPICS[kind], payer, nonce], data: '0x' }
    return outflow
      ? [use, { address: token, topics: [TRANSFER_TOPIC, payer, payee], data: word(outflow.amount) }]
      : [use]
  }
  const credit = (address: string | null, holder: string): object[] => [
    { address, topics: [TRANSFER_TOPIC, word(0n), pad(holder as Hex)], data: word(1n) },
  ]
  if (kind === 'token') return credit(token, `0x${data.slice(34, 74)}`)
  if (kind !== 'swap') return []
  return value > 0n ? credit(token, wallet) : credit(requireAsset(network, 'WETH').address, network.uniswap.router)
}

/** There is one pool, which trades ETH and USDC at the market's price. */
function quote({ token, world }: SimulatedEvm, call: Hex): Hex {
  const [path, amount] = decodeAbiParameters(QUOTE, argumentsOf(call))
  const cents = world.priceCents('ETH')
  const sellsToken = path.startsWith(token.toLowerCase())
  const received = sellsToken ? (amount * WEI_PER_MICRO * 100n) / cents : (amount * cents) / 100n / WEI_PER_MICRO
  return word(received)
}

function word(value: bigint): Hex {
  return toHex(value, { size: 32 })
}
