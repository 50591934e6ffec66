import type { SuiNetwork } from '../../intents/network.ts'
import { visibleAddress } from '../../intents/typed-address.ts'
import { invalidAddress } from '../codec.ts'

const ADDRESS_DIGITS = 64
const EVM_ADDRESS_DIGITS = 40
/** A hash never starts with this many zeros: it is a system address, a burn address, or a shorter one padded out. */
const KEYLESS = /^(0{24}|(.)\2{63}$)/

/** Never pads, as Sui's own tools do: that would turn an EVM address or a clipped one into an address with no key. */
export function parseAddress(network: SuiNetwork, typed: string): string {
  const text = visibleAddress(typed)
  const digits = /^(?:0x)?([0-9a-f]+)$/.exec(text.toLowerCase())?.[1]
  if (!digits) throw invalidAddress(whyNotHex(text))
  if (digits.length === EVM_ADDRESS_DIGITS) {
    throw invalidAddress('That is an EVM address. A Sui address has 64 digits after 0x.')
  }
  if (digits.length !== ADDRESS_DIGITS) {
    throw invalidAddress(`A Sui address has ${ADDRESS_DIGITS} digits after 0x, and that has ${digits.length}.`)
  }
  if (KEYLESS.test(digits))
    throw invalidAddress('That is a zero, burn, system or padded address. Nobody holds its key.')

  const address = `0x${digits}`
  const token = network.assets.find((asset) => asset.address?.startsWith(`${address}::`))
  if (token) throw invalidAddress(`That is the package of the token ${token.symbol}, not a wallet.`)
  if (address === network.deepBookPackage || network.pools.some((pool) => pool.address === address)) {
    throw invalidAddress('That is part of the DeepBook exchange, not a wallet.')
  }
  return address
}

function whyNotHex(text: string): string {
  if (text.includes('::')) return 'That is a coin type, not a wallet address.'
  if (/^[1-9A-HJ-NP-Za-km-z]{32,44}$/.test(text)) return 'That looks like a Solana address, not a Sui one.'
  if (/^@|\.sui$/i.test(text)) return 'That is a SuiNS name. Give the address that it stands for.'
  return 'A Sui address is 0x and 64 hexadecimal digits.'
}
