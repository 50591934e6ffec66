import { type Address, decodeFunctionResult, encodeFunctionData, type Hex, parseAbi } from 'viem'
import { SECOND_MS } from '../../intents/time.ts'
import { expectResult, type RpcCall, RpcError } from '../nodes/json-rpc.ts'
import { askQuantity, mapQuery, type Query } from './query.ts'
import { UNUSED_ADDRESS } from './simulation.ts'

/** `Reader.sol`, compiled. A test compiles it again and compares. */
export const READER_CODE =
  '0x60806040526003361161001157600080fd5b60003560e01c63a5ce507d1461002657600080fd5b34610361576020366003190112610361576004356001600160401b03811161036157366023820112156103615760048101356001600160401b038111610361573660248260051b840101116103615761007e816103ba565b61008b6040519182610397565b818152601f1961009a836103ba565b0160005b81811061033c575050368390036082190160005b838110156102935760009060248160051b870101358381121561028f578601602481013592600484101561028c576001840361014457506001925060446100f991016103d1565b3160405190602082015260208152610112604082610397565b6040519061011f82610366565b83825260208201526101318286610410565b5261013c8185610410565b505b016100b2565b9192600281036101a357509061015f604460019493016103d1565b90813b9061016c826103e5565b9260208401903c6040519061018082610366565b83825260208201526101928286610410565b5261019d8185610410565b5061013e565b6003036101d4575050600190604051426020820152602081526101c7604082610397565b6040519061018082610366565b621e84805a111561028a576101eb604482016103d1565b90606481013590604219368290030182121561028657016024018035906001600160401b038211610286576020018136038113610286579280928282600197968195604051938492833781018281520392620f4240f13d1561027d576102503d6103e5565b913d90602084013e5b6102638387610410565b519160206102718589610410565b5101521515905261013e565b60609150610259565b8380fd5b505b80fd5b8280fd5b8260405160208101916020825280518093526040820192602060408260051b8501019201906000945b8186106102c95784840385f35b909192603f198582030182526020845180511515835201516040602083015280519081604084015260005b8281106103265750506020606083836000838596600198010152601f80199101160101950192019501949190916102bc565b80602080928401015160608287010152016102f4565b60209060405161034b81610366565b600081526060838201528282860101520161009e565b600080fd5b604081019081106001600160401b0382111761038157604052565b634e487b7160e01b600052604160045260246000fd5b601f909101601f19168101906001600160401b0382119082101761038157604052565b6001600160401b0381116103815760051b60200190565b356001600160a01b03811681036103615790565b906001600160401b038211610381576040519161040c601f8201601f191660200184610397565b8252565b80518210156104245760209160051b010190565b634e487b7160e01b600052603260045260246000fd'

export const READER_ABI = parseAbi([
  'function readAll((uint8 kind, address target, bytes data)[] reads) returns ((bool ok, bytes output)[] answers)',
])
/** No node has this method: only the reader answers it. */
const BLOCK_TIME = 'blockTime'
/** By `Reader.Kind`. */
export const READER_METHODS = ['eth_call', 'eth_getBalance', 'eth_getCode', BLOCK_TIME]

interface Read {
  readonly kind: number
  readonly target: Address
  readonly data: Hex
}

/**
 * Makes a query's reads of the latest state in one `eth_call`, since providers bill by the call. They then also come
 * from one block. It comes last, after the calls that cannot join it. The reads run in order at `caller`, whose own code
 * they do not see.
 */
export function inOneCall<Value>({ calls, parse }: Query<Value>, caller: string = UNUSED_ADDRESS): Query<Value> {
  const readsByCall = calls.map((call) => readOf(call, caller))
  const reads = readsByCall.filter((read) => read !== null)
  const data = encodeFunctionData({ abi: READER_ABI, args: [reads] })
  const joint = { method: 'eth_call', params: [{ to: caller, data }, 'latest', { [caller]: { code: READER_CODE } }] }
  return {
    calls: [...calls.filter((_, index) => !readsByCall[index]), joint],
    parse(results) {
      const apart = [...results]
      const answers = decodeFunctionResult({ abi: READER_ABI, data: expectResult<Hex>(apart.pop()) })
      const joined = answers.map(({ ok, output }) =>
        ok ? output : new RpcError({ code: 3, message: 'execution reverted' }),
      )
      return parse(readsByCall.map((read) => (read ? joined : apart).shift()))
    },
  }
}

/** The time of the block that the other reads come from. It can only be read `inOneCall`. */
export function readBlockTimeMs(): Query<number> {
  return mapQuery(askQuantity(BLOCK_TIME, UNUSED_ADDRESS, 'latest'), (seconds) => Number(seconds) * SECOND_MS)
}

/** Null for a call that the reader cannot make as it is. */
function readOf({ method, params: [subject, block, overrides] }: RpcCall, caller: string): Read | null {
  const kind = READER_METHODS.indexOf(method)
  if (kind < 0 || block !== 'latest' || overrides) return null
  const request = typeof subject === 'string' ? { to: subject } : (subject as Record<string, string>)
  const { to, data = '0x', from = caller, value = '0x0' } = request as Record<string, string>
  // viem would work out the checksum of an address in mixed case.
  return from === caller && value === '0x0' ? { kind, target: to?.toLowerCase() as Address, data: data as Hex } : null
}
