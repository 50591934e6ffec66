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
  const account = derivedAccounts.get(key) ?? deriveTokenAccount(concatBytes(...seeds.map(base58.decode)))
  if (derivedAccounts.size >= MAX_REMEMBERED_ACCOUNTS) derivedAccounts.clear()
  derivedAccounts.set(key, account)
  return account
}

function deriveTokenAccount(seeds: Uint8Array): Address {
  const program = base58.decode(ASSOCIATED_TOKEN_PROGRAM_ADDRESS)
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
  if (/^0x/i.test(text)) return `That is an EVM or Sui address. One on ${network.name} does not start with 0x.`
  if (/[^1-9A-HJ-NP-Za-km-z]/.test(text)) {
    return 'A Solana address holds only letters and digits, and never 0, O, I or l. Letter case matters.'
  }
  if (!isAddress(text)) return 'That is too short or too long for a Solana address, which is 32 bytes in base58.'
  if (BURN_ADDRESSES.includes(text)) return 'That is a burn address: whatever is sent there is lost.'
  if (PROGRAMS.includes(text)) return 'That is a program, not a wallet.'
  const token = network.assets.find((asset) => mintOf(asset) === text)
  return token ? `That is the mint of ${token.symbol}, not a wallet.` : null
}
