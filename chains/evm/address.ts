import { type Address, getAddress } from 'viem'
import { EVM_NETWORKS } from '../../intents/catalogue/evm.ts'
import type { EvmNetwork } from '../../intents/network.ts'
import { visibleAddress } from '../../intents/typed-address.ts'
import { invalidAddress } from '../codec.ts'
import { isSameAddress, tokenAt } from './tokens.ts'

/** Zero, precompiles, `0x…dEaD`, OP Stack system contracts, and the usual burn and placeholder addresses. */
const OWNERLESS = /^(0{32}.{8}|420{34}.{4}|dead0{16}.{20}|(dead){10}|e{40}|f{40})$/i

export function parseAddress(network: EvmNetwork, typed: string): Address {
  const text = visibleAddress(typed)
  const digits = /^0x([0-9a-f]{40})$/i.exec(text)?.[1]
  if (!digits) throw invalidAddress(whyNotAnAddress(network, text))

  const address = getAddress(`0x${digits.toLowerCase()}`)
  if (hasChecksum(digits) && address !== `0x${digits}`) {
    throw invalidAddress("That address's checksum is wrong, so a character is mistyped. Copy it again.")
  }
  if (OWNERLESS.test(digits)) throw invalidAddress('That is a zero, burn or system address. Funds sent to it are lost.')

  // A contract of another network is just as wrong: the same address here belongs to nobody.
  for (const known of [network, ...EVM_NETWORKS]) {
    const token = tokenAt(known, address)
    if (token) throw invalidAddress(`That is the contract of ${token.symbol} on ${known.name}, not a wallet.`)
    if (Object.values(known.uniswap).some((contract) => isSameAddress(contract, address))) {
      throw invalidAddress("That is one of Uniswap's contracts, not a wallet.")
    }
  }
  return address
}

/** EIP-55 keeps its checksum in the case of the letters, so an address typed in one case has none. */
export function hasChecksum(typed: string): boolean {
  return /[a-f]/.test(typed) && /[A-F]/.test(typed)
}

function whyNotAnAddress(network: EvmNetwork, text: string): string {
  const form = `An address on ${network.name} is 0x and 40 hex digits.`
  if (/^0x[0-9a-f]{64}$/i.test(text)) return `That looks like a Sui address or a transaction's hash. ${form}`
  if (/^[0-9a-f]{40}$/i.test(text)) return `That lacks its 0x. ${form}`
  if (/^[1-9A-HJ-NP-Za-km-z]{32,44}$/.test(text)) return `That looks like a Solana address. ${form}`
  if (/\.[a-z]+$/i.test(text)) return `Names are not looked up. ${form}`
  if (/^0x[0-9a-f]*$/i.test(text)) return `That has ${text.length - 2} digits. ${form}`
  return form
}
