import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base58 } from '@scure/base'
import { type Address, isAddress, isOffCurveAddress } from '@solana/kit'
import { COMPUTE_BUDGET_PROGRAM_ADDRESS } from '@solana-program/compute-budget'
import { SYSTEM_PROGRAM_ADDRESS } from '@solana-program/system'
import { ASSOCIATED_TOKEN_PROGRAM_ADDRESS, TOKEN_PROGRAM_ADDRESS } from '@solana-program/token'
import type { Asset, SolanaNetwork } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import { visibleAddress } from '../../intents/typed-address.ts'
import { SOLANA_ADDRESSES } from '../../words/en/solana-addresses.ts'
import { say } from '../../words/say.ts'

export const ADDRESS_BYTES = 32

const TOKEN_2022_PROGRAM = 'TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb' as Address
export const WRAPPED_SOL_MINT = 'So11111111111111111111111111111111111111112' as Address
export const TOKEN_PROGRAMS: readonly string[] = [TOKEN_PROGRAM_ADDRESS, TOKEN_2022_PROGRAM]

const BURN_ADDRESSES: readonly string[] = [SYSTEM_PROGRAM_ADDRESS, '1nc1nerator11111111111111111111111111111111']
const PROGRAMS: readonly string[] = [
  ...TOKEN_PROGRAMS,
  ASSOCIATED_TOKEN_PROGRAM_ADDRESS,
  COMPUTE_BUDGET_PROGRAM_ADDRESS,
]
const DERIVATION_MARKER = utf8ToBytes('ProgramDerivedAddress')
const MAX_REMEMBERED_ACCOUNTS = 4096

/** A derivation costs a square root on the curve, and one payment asks for the same account several times. */
const derivedAccounts = new Map<string, Address>()

export function addressBytes(address: string): Uint8Array {
  const bytes = base58.decode(address)
  if (bytes.length !== ADDRESS_BYTES) throw new Error('An address is 32 bytes long.')
  return bytes
}

/** Venues trade SOL as its wrapped token. */
export function mintOf(asset: Asset): Address {
  return (asset.address as Address | null) ?? WRAPPED_SOL_MINT
}

export function tokenProgramOf(asset: Asset): Address {
  return asset.isToken2022 ? TOKEN_2022_PROGRAM : TOKEN_PROGRAM_ADDRESS
}

/** The owner's associated token account. Kit derives it asynchronously, which a release cannot wait for. */
export function tokenAccountOf(owner: string, asset: Asset): Address {
  const seeds = [owner, tokenProgramOf(asset), mintOf(asset)]
  const key = seeds.join()
  const account = derivedAccounts.get(key) ?? deriveTokenAccount(concatBytes(...seeds.map(addressBytes)))
  if (derivedAccounts.size >= MAX_REMEMBERED_ACCOUNTS) derivedAccounts.clear()
  derivedAccounts.set(key, account)
  return account
}

function deriveTokenAccount(seeds: Uint8Array): Address {
  const program = addressBytes(ASSOCIATED_TOKEN_PROGRAM_ADDRESS)
  for (let bump = 255; bump > 0; bump--) {
    const hash = sha256(concatBytes(seeds, Uint8Array.of(bump), program, DERIVATION_MARKER))
    const candidate = base58.encode(hash) as Address
    if (isOffCurveAddress(candidate)) return candidate
  }
  throw new Error('No bump puts the token account off the curve.')
}

/** Base58 has one spelling, so an address keeps its letter case. What was typed is never repeated: it could be a key. */
export function parseAddress(network: SolanaNetwork, typed: string): string {
  const text = visibleAddress(typed)
  const cause = whyNotRecipient(network, text)
  if (cause) throw new Problem('invalid_address', cause, { network: network.id })
  return text
}

function whyNotRecipient(network: SolanaNetwork, text: string): string | null {
  if (/^0x/i.test(text)) return say(SOLANA_ADDRESSES.hex, { network: network.name })
  if (/[^1-9A-HJ-NP-Za-km-z]/.test(text)) {
    return SOLANA_ADDRESSES.letters
  }
  if (!isAddress(text)) return SOLANA_ADDRESSES.length
  if (BURN_ADDRESSES.includes(text)) return SOLANA_ADDRESSES.burn
  if (PROGRAMS.includes(text)) return SOLANA_ADDRESSES.program
  const token = network.assets.find((asset) => mintOf(asset) === text)
  return token ? say(SOLANA_ADDRESSES.mint, { asset: token.symbol }) : null
}
