import { type Address, decodeFunctionResult, encodeFunctionData, getAddress, type Hex, parseAbi } from 'viem'
import type { Asset } from '../../intents/network.ts'
import type { EvmCall } from './call.ts'
import { ask, askQuantity, callRequest, firstWord, mapQuery, type Query, together, unlessItFails } from './query.ts'
import { transferCall } from './tokens.ts'

/** `Simulator.sol`, compiled. A test compiles it again and compares. */
export const SIMULATOR_CODE =
  '0x60806040526003361161001a575b361561001857600080fd5b005b60003560e01c806354ebc7a514610421578063818626b2146101a75763a68499350361000d5734610129576060366003190112610129576004356001600160a01b0381168103610129576024356001600160401b03811161012957610083903690600401610471565b90916044356100918361069a565b9161009f6040519384610560565b838352601f196100ae8561069a565b0160005b81811061019657505060005b8481101561012e57825a1115610129576001906000806100e38360051b8a018a61052e565b9081604051928392833781018381520390828789f1610100610599565b9061010d575b50016100be565b61011782876106c1565b5261012281866106c1565b5038610106565b600080fd5b836040518091602082016020835281518091526040830190602060408260051b8601019301916000905b82821061016757505050500390f35b919360019193955060206101868192603f198a820301865288516104a1565b9601920192018594939192610158565b8060606020809388010152016100b2565b34610129576060366003190112610129576004356001600160401b038111610129576101d7903690600401610471565b6024356001600160a01b03811690819003610129576044356001600160401b0381116101295761020b903690600401610471565b916102158361069a565b936102236040519586610560565b83855261022f8461069a565b602086019690601f190136883760005b858110610387575090610251916105d8565b9260005b8181106102af5750505050604051916040830190604084525180915260608301939060005b818110610299578480610295888783820360208501526104a1565b0390f35b825186526020958601959092019160010161027a565b6102c26102bd8284876106b1565b61051a565b6040516370a0823160e01b81526001600160a01b03909116600482015290602082602481875afa91821561037b57600092610345575b5061030381886106c1565b516000838201938412911290801582169115161761032f5760019161032882896106c1565b5201610255565b634e487b7160e01b600052601160045260246000fd5b90916020823d8211610373575b8161035f60209383610560565b8101031261037057505190886102f8565b80fd5b3d9150610352565b6040513d6000823e3d90fd5b6103956102bd8288886106b1565b6040516370a0823160e01b81526001600160a01b03909116600482015290602082602481885afa91821561037b576000926103ee575b50600160ff1b821461032f576001916000036103e7828a6106c1565b520161023f565b90916020823d8211610419575b8161040860209383610560565b8101031261037057505190896103cb565b3d91506103fb565b34610129576020366003190112610129576004356001600160401b0381116101295761045d610457610295923690600401610471565b906105d8565b6040519182916020835260208301906104a1565b9181601f84011215610129578235916001600160401b038311610129576020808501948460051b01011161012957565b919082519283825260005b8481106104cd575050826000602080949584010152601f8019910116010190565b806020809284010151828286010152016104ac565b91908110156105045760051b81013590605e1981360301821215610129570190565b634e487b7160e01b600052603260045260246000fd5b356001600160a01b03811681036101295790565b903590601e198136030182121561012957018035906001600160401b0382116101295760200191813603831361012957565b601f909101601f19168101906001600160401b0382119082101761058357604052565b634e487b7160e01b600052604160045260246000fd5b3d156105d3573d906001600160401b03821161058357604051916105c7601f8201601f191660200184610560565b82523d6000602084013e565b606090565b91906060926000915b8083106105ed57505050565b909193506000806106026102bd8785876104e2565b602061060f8886886104e2565b013561062961061f8987896104e2565b604081019061052e565b9190826040519384928337810185815203925af193610646610599565b94156106925784518015908115610668575b50156101295760010191906105e1565b60208781015192508110610680575b50151538610658565b6000199060200360031b1b1638610677565b845160208601fd5b6001600160401b0381116105835760051b60200190565b91908110156105045760051b0190565b80518210156105045760209160051b01019056'

const SIMULATOR_ABI = parseAbi([
  'function runAll((address to, uint256 value, bytes data)[] calls)',
  'function measure((address to, uint256 value, bytes data)[] calls, address token, address[] holders) returns (int256[] gains, bytes output)',
  'function tryEach(address to, bytes[] inputs, uint256 gasEach) returns (bytes[] outputs)',
])
export const UNUSED_ADDRESS = '0x51a01a7051a01a7051a01a7051a01a7051a01a70'

/** The gas that a call uses, or null if it would fail. */
export function estimateGas(from: string, call: EvmCall): Query<bigint | null> {
  return unlessItFails(askQuantity('eth_estimateGas', callRequest(from, call), 'latest'))
}

/** As `estimateGas`, for a token, which may also fail by returning false. Returning nothing is success. */
export function estimateTokenGas(from: string, call: EvmCall): Query<bigint | null> {
  const output = unlessItFails(ask<Hex>('eth_call', callRequest(from, call), 'latest'))
  return mapQuery(together([estimateGas(from, call), output]), ([gas, returned]) =>
    isTokenSuccess(returned) ? gas : null,
  )
}

/**
 * Whether a wallet cannot send even one unit of a token. Each issuer has its own way to ask who is blocked, and this
 * works for all.
 */
export function readIsFrozen(owner: string, token: Asset): Query<boolean> {
  const call = callRequest(owner, transferCall(token, UNUSED_ADDRESS, 1n))
  return mapQuery(unlessItFails(ask<Hex>('eth_call', call, 'latest')), (returned) => !isTokenSuccess(returned))
}

function isTokenSuccess(returned: Hex | null): boolean {
  return returned === '0x' || (returned !== null && firstWord(returned) === 1n)
}

/**
 * The gas that several calls use when each sees what the last did, or null if any would fail. Unlike
 * `eth_simulateV1`, which providers often lack, an estimate also counts Arbitrum's L1 gas.
 */
export function estimateSequenceGas(from: string, calls: readonly EvmCall[]): Query<bigint | null> {
  const data = encodeFunctionData({ abi: SIMULATOR_ABI, functionName: 'runAll', args: [calls] })
  const overrides = { [from]: { code: SIMULATOR_CODE } }
  return unlessItFails(askQuantity('eth_estimateGas', { from, to: from, data }, 'latest', overrides))
}

/** How much of a token each holder gains by the wallet's calls, and what the last call returns. Null if any would fail. */
export function measureBalances(
  from: string,
  calls: readonly EvmCall[],
  token: string,
  holders: readonly string[],
): Query<{ gains: readonly bigint[]; output: Hex } | null> {
  const measureAbi = { abi: SIMULATOR_ABI, functionName: 'measure' } as const
  const data = encodeFunctionData({ ...measureAbi, args: [calls, getAddress(token), holders as Address[]] })
  const trial = ask<Hex>('eth_call', { from, to: from, data }, 'latest', { [from]: { code: SIMULATOR_CODE } })
  return mapQuery(unlessItFails(trial), (returned) => {
    if (returned === null) return null
    const [gains, output] = decodeFunctionResult({ ...measureAbi, data: returned })
    return { gains, output }
  })
}

/** Many reads of one contract in a single call. One that fails gives `0x`. */
export function tryEach(to: string, inputs: readonly Hex[], gasEach: bigint): Query<readonly Hex[]> {
  const tryEachAbi = { abi: SIMULATOR_ABI, functionName: 'tryEach' } as const
  const data = encodeFunctionData({ ...tryEachAbi, args: [to as Address, inputs, gasEach] })
  const output = ask<Hex>('eth_call', { to: UNUSED_ADDRESS, data }, 'latest', {
    [UNUSED_ADDRESS]: { code: SIMULATOR_CODE },
  })
  return mapQuery(output, (returned) => decodeFunctionResult({ ...tryEachAbi, data: returned }))
}
