import { type Address, decodeFunctionResult, encodeFunctionData, type Hex, parseAbi } from 'viem'
import { max } from '../../intents/amount.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import type { EvmCall } from './call.ts'
import { ask, mapQuery, orNull, type Query, read, together } from './query.ts'
import { estimateGas, estimateTokenGas } from './simulation.ts'

/** `GasMeter.sol`, compiled. A test compiles it again and compares. */
export const GAS_METER_CODE =
  '0x60806040526003361161001157600080fd5b60003560e01c8063018faea11461012e57635217b8401461003157600080fd5b346100d65760403660031901126100d65761004a610326565b6024356001600160401b0381116100d657366023820112156100d65780600401359061007582610375565b92610083604051948561033c565b8284526020840136602485850101116100d657600060208582966024849701853787010152825a9551925af16100b76103a7565b5a830392831161011857816100db575b50156100d65760005260206000fd5b600080fd5b80518015925082156100f0575b5050386100c7565b60201115915081610104575b5038806100e8565b60019150610111906103d7565b14386100fc565b634e487b7160e01b600052601160045260246000fd5b346100d65760403660031901126100d657610147610326565b602435906001600160401b0382116100d657366023830112156100d6576004820135906001600160401b0382116100d6573660248360051b850101116100d65761019082610390565b61019d604051918261033c565b8281526101a983610390565b6020820190601f19013682373685900360421901926001600160a01b03169060005b858110156102e15760008160051b6024818a010135878112156102dd5789016024810135906001600160401b0382116102d95760440181360381136102d957303b156102d9579083816064829460405194859384926301485ee160e61b84528d600485015260406024850152816044850152848401378181018301859052601f01601f191681010301818330620f4240f191826102c9575b50506102bf576102716103a7565b6020815114610288575b5050506001905b016101cb565b610291906103d7565b9186518410156102ab57508501602001526001888061027b565b634e487b7160e01b81526032600452602490fd5b5050600190610282565b6102d29161033c565b8a83610263565b8380fd5b8280fd5b81846040519182916020830190602084525180915260408301919060005b81811061030d575050500390f35b82518452859450602093840193909201916001016102ff565b600435906001600160a01b03821682036100d657565b601f909101601f19168101906001600160401b0382119082101761035f57604052565b634e487b7160e01b600052604160045260246000fd5b6001600160401b03811161035f57601f01601f191660200190565b6001600160401b03811161035f5760051b60200190565b3d156103d2573d906103b882610375565b916103c6604051938461033c565b82523d6000602084013e565b606090565b6020815191015190602081106103eb575090565b6000199060200360031b1b169056'

export const GAS_METER_ABI = parseAbi([
  'function measureEach(address token, bytes[] inputs) returns (uint256[] gasUsed)',
])
/** A few million gas, which is well within what nodes allow a call. */
const MAX_JOINT_TRANSFERS = 50
/** An estimate and an `eth_call`, whether for one transfer or for many. */
const CALLS_A_ROUND = 2

/** A transaction's 21,000, less the 2,600 that the meter pays to reach the token and a transaction does not. */
const LEAST_OVERHEAD_GAS = 18_400n

type Calls = [EvmCall, ...EvmCall[]]

/** One wallet's transfers of one token that wait for the same request. */
interface Round {
  readonly calls: Calls
  readonly estimates: Promise<readonly (bigint | null)[]>
}

/** By node, then by wallet and token. */
const waitingRounds = new WeakMap<RpcBatcher, Map<string, Round>>()

/**
 * As `estimateTokenGas`, but the transfers of a burst that wait for a connection share their calls. The wallet has code
 * while they are tried, so this is only for tokens that are known not to care. One that fails is tried again alone.
 */
export async function estimateJointly(node: RpcBatcher, from: string, call: EvmCall): Promise<bigint | null> {
  const rounds = waitingRounds.get(node) ?? new Map<string, Round>()
  waitingRounds.set(node, rounds)
  const key = `${from} ${call.to}`
  let round = rounds.get(key)
  if (round && round.calls.length < MAX_JOINT_TRANSFERS) round.calls.push(call)
  else round = openRound(node, from, [call], () => rounds.get(key) === round && rounds.delete(key))
  rounds.set(key, round)
  const { calls, estimates } = round
  const gas = (await estimates)[calls.indexOf(call)]
  return gas ?? (calls.length > 1 ? read(node, estimateTokenGas(from, call)) : null)
}

/** `close` is called once no more can join. */
function openRound(node: RpcBatcher, from: string, calls: Calls, close: () => unknown): Round {
  let query: Query<readonly (bigint | null)[]>
  const results = node.batchWhenSent(CALLS_A_ROUND, () => {
    close()
    query = calls.length === 1 ? together([estimateTokenGas(from, calls[0])]) : estimateEach(from, calls)
    return query.calls
  })
  return { calls, estimates: results.finally(close).then((answered) => query.parse(answered)) }
}

/**
 * The node estimates the first, which counts all that a chain charges besides execution, such as Arbitrum's L1 gas. The
 * others are of the same size, and differ from it by what they use when they run.
 */
function estimateEach(from: string, calls: Calls): Query<readonly (bigint | null)[]> {
  const data = encodeFunctionData({
    abi: GAS_METER_ABI,
    args: [calls[0].to as Address, calls.map((call) => call.data)],
  })
  const measured = ask<Hex>('eth_call', { from, to: from, data }, 'latest', { [from]: { code: GAS_METER_CODE } })
  // A node may refuse so large a call, in words of its own.
  return mapQuery(together([estimateGas(from, calls[0]), orNull(measured, () => true)]), ([firstEstimate, output]) => {
    const gasUsed = output ? decodeFunctionResult({ abi: GAS_METER_ABI, data: output }) : []
    const [firstUsed] = gasUsed
    if (!firstEstimate || !firstUsed) return []
    // Behind one URL the two answers may be from different blocks, in which the first transfer costs differently.
    const overheadGas = max(firstEstimate - firstUsed, LEAST_OVERHEAD_GAS)
    return gasUsed.map((used) => (used > 0n ? used + overheadGas : null))
  })
}
