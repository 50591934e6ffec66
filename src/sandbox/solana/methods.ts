import { base58, base64 } from '@scure/base'
import { isAddress } from '@solana/kit'
import { RpcError } from '../../../chains/nodes/json-rpc.ts'
import { isOversized, type ReadTransaction, readTransaction } from '../../../chains/solana/message.ts'
import { CLOCK_SYSVAR } from '../../../chains/solana/rpc.ts'
import { formatAmount } from '../../../intents/amount.ts'
import type { SolanaNetwork } from '../../../intents/network.ts'
import type { Bank } from './bank.ts'
import type { BlockClock, Tip } from './block-clock.ts'
import { isSigned, type Landed, type Ledger, signatureOf } from './ledger.ts'
import { POOL } from './market.ts'
import type { Runtime } from './runtime.ts'

const SLOTS_IN_EPOCH = 432_000
const NEVER_PAYS_RENT = 2n ** 64n - 1n
const REJECTIONS: Readonly<Record<string, string>> = {
  BlockhashNotFound: 'Blockhash not found',
  AlreadyProcessed: 'This transaction has already been processed',
}

interface Options {
  readonly commitment?: string
  readonly minContextSlot?: number
  readonly encoding?: string
  readonly sigVerify?: boolean
  readonly replaceRecentBlockhash?: boolean
  readonly skipPreflight?: boolean
  readonly maxSupportedTransactionVersion?: number
  readonly limit?: number
  readonly before?: string
  readonly until?: string
}

export interface NodeParts {
  readonly network: SolanaNetwork
  readonly bank: Bank
  readonly clock: BlockClock
  readonly runtime: Runtime
  readonly ledger: Ledger
  /** What recent blocks charged to write a pool or a token account, in micro-lamports a compute unit. */
  unitPrice: number
}

export type Methods = Readonly<Record<string, (...params: never[]) => unknown>>

/** The part of Solana's JSON-RPC that Proviso, its SDK and a wallet use. Accounts are always read at the tip. */
export function createMethods(node: NodeParts): Methods {
  const { network, bank, clock, runtime, ledger } = node

  const tipFor = ({ commitment, minContextSlot = 0 }: Options = {}): Tip => {
    const tip = clock.tip(commitment)
    if (tip.slot >= minContextSlot) return tip
    throw new RpcError({
      code: -32016,
      message: 'Minimum context slot has not been reached',
      data: { contextSlot: tip.slot },
    })
  }
  const inContext = (options: Options | undefined, read: (tip: Tip) => unknown): unknown => {
    const tip = tipFor(options)
    return { context: { slot: tip.slot }, value: read(tip) }
  }
  const describeAccount = (address: string): unknown => {
    if (address === CLOCK_SYSVAR) bank.setTime(clock.nowMs)
    const account = bank.account(requireAddress(address))
    if (!account) return null
    const { lamports, programAddress: owner, executable, space } = account
    const data = [Buffer.from(account.data).toString('base64'), 'base64']
    return { lamports, owner, executable, space, data, rentEpoch: NEVER_PAYS_RENT }
  }
  const describeStatus = ({ slot, run: { err } }: Landed): object => {
    const isFinal = slot <= clock.tip('finalized').slot
    return { slot, err, confirmations: isFinal ? null : 1, confirmationStatus: isFinal ? 'finalized' : 'confirmed' }
  }
  const simulate = (transaction: ReadTransaction, rejection: string | null): { err: unknown } => {
    if (rejection) return { err: rejection }
    const { keys: _keys, isCharged: _isCharged, ...result } = runtime.run(transaction, 'simulate')
    return result
  }

  return {
    getHealth: () => 'ok',
    getGenesisHash: () => network.genesisHash,
    getSlot: (options?: Options) => tipFor(options).slot,
    getBlockHeight: (options?: Options) => tipFor(options).height,
    getFirstAvailableBlock: () => ledger.firstAvailableSlot,
    /** No block's contents are kept, so this says only whether the node has it. */
    getBlock(slot: number, options: Options = {}) {
      if (slot > tipFor(requireConfirmed(options)).slot) {
        throw new RpcError({ code: -32004, message: `Block not available for slot ${slot}` })
      }
      if (slot < ledger.firstAvailableSlot) {
        throw new RpcError({ code: -32001, message: `Block ${slot} cleaned up, does not exist on node.` })
      }
      return { parentSlot: slot - 1, blockHeight: null, blockTime: null }
    },
    getEpochInfo(options?: Options) {
      const { slot, height } = tipFor(options)
      const epoch = Math.floor(slot / SLOTS_IN_EPOCH)
      return {
        absoluteSlot: slot,
        blockHeight: height,
        epoch,
        slotIndex: slot % SLOTS_IN_EPOCH,
        slotsInEpoch: SLOTS_IN_EPOCH,
      }
    },
    getLatestBlockhash: (options?: Options) => inContext(options, (tip) => clock.lifetimeAt(tip)),
    isBlockhashValid: (blockhash: string, options?: Options) =>
      inContext(options, (tip) => clock.isValid(blockhash, tip)),
    getMinimumBalanceForRentExemption: (bytes: number) => bank.rentFor(bytes),
    /** A validator records prices only for accounts that were written, which a mint is not. */
    getRecentPrioritizationFees(addresses: string[] = []) {
      const isWritten = requireAtMost(128, addresses).some((address) => address === POOL || bank.token(address))
      return [{ slot: clock.tip('processed').slot, prioritizationFee: isWritten ? node.unitPrice : 0 }]
    },

    getBalance: (address: string, options?: Options) =>
      inContext(options, () => bank.account(requireAddress(address))?.lamports ?? 0n),
    getAccountInfo: (address: string, options?: Options) => inContext(options, () => describeAccount(address)),
    getMultipleAccounts: (addresses: string[], options?: Options) =>
      inContext(options, () => requireAtMost(100, addresses).map(describeAccount)),
    getTokenAccountsByOwner: (owner: string, { mint }: { mint: string }, options?: Options) =>
      inContext(options, () => {
        if (!bank.account(requireAddress(mint))) throw new Error('could not find mint')
        const found = bank.tokenAccounts(requireAddress(owner), mint)
        return found.map((pubkey) => ({ pubkey, account: describeAccount(pubkey) }))
      }),
    getTokenAccountBalance: (address: string, options?: Options) =>
      inContext(options, () => {
        const token = bank.token(requireAddress(address))
        if (!token) throw new Error('could not find account')
        const { decimals } = network.assets.find((asset) => asset.address === token.mint) ?? network.assets[0]
        const uiAmountString = formatAmount(token.amount, decimals)
        return { amount: token.amount.toString(), decimals, uiAmount: Number(uiAmountString), uiAmountString }
      }),

    simulateTransaction: (encoded: string, options: Options = {}) =>
      inContext(options, (tip) => {
        const transaction = readTransaction(toWire(encoded, options))
        if (options.sigVerify) requireSigned(transaction)
        if (!options.replaceRecentBlockhash) return simulate(transaction, ledger.whyRejected(transaction))
        return { ...simulate(transaction, null), replacementBlockhash: clock.lifetimeAt(tip) }
      }),
    sendTransaction(encoded: string, options: Options = {}) {
      const wire = toWire(encoded, options)
      const transaction = readTransaction(wire)
      if (!options.skipPreflight) {
        requireSigned(transaction)
        const data = simulate(transaction, ledger.whyRejected(transaction))
        const cause = REJECTIONS[String(data.err)] ?? JSON.stringify(data.err)
        if (data.err) throw new RpcError({ code: -32002, message: `Transaction simulation failed: ${cause}`, data })
      }
      ledger.land(transaction, wire)
      return signatureOf(transaction)
    },

    getSignatureStatuses: (signatures: string[]) =>
      inContext({ commitment: 'processed' }, () =>
        requireAtMost(256, signatures).map((signature) => {
          const landed = ledger.find(signature, 'processed')
          return landed ? describeStatus(landed) : null
        }),
      ),
    getSignaturesForAddress(address: string, options: Options = {}) {
      tipFor(requireConfirmed(options))
      const all = ledger.citing(requireAddress(address), options.commitment)
      const start = all.findIndex(({ signature }) => signature === options.before) + 1
      const end = all.findIndex(({ signature }) => signature === options.until)
      return all
        .slice(start, end < 0 ? undefined : end)
        .slice(0, options.limit ?? 1000)
        .map((landed) => ({
          ...describeStatus(landed),
          signature: landed.signature,
          blockTime: landed.blockTime,
          memo: null,
        }))
    },
    getTransaction(signature: string, options: Options = {}) {
      const landed = ledger.find(signature, requireConfirmed(options).commitment)
      if (!landed) return null
      const { version, staticAccounts, header, instructions: compiled } = readTransaction(landed.wire).message
      if (version === 0 && options.maxSupportedTransactionVersion === undefined) {
        throw new RpcError({
          code: -32015,
          message: 'Transaction version (0) is not supported by the requesting client.',
        })
      }
      const { keys: _keys, isCharged: _isCharged, logs, unitsConsumed, ...result } = landed.run
      const meta = { ...result, logMessages: logs, computeUnitsConsumed: unitsConsumed }
      const instructions = compiled.map(({ programAddressIndex, accountIndices = [], data = [] }) => ({
        programIdIndex: programAddressIndex,
        accounts: accountIndices,
        data: base58.encode(Uint8Array.from(data)),
      }))
      const message = {
        accountKeys: staticAccounts,
        instructions,
        header: { numRequiredSignatures: header.numSignerAccounts },
      }
      const transaction = options.encoding === 'json' ? { signatures: [signature], message } : [landed.wire, 'base64']
      return { slot: landed.slot, blockTime: landed.blockTime, version, transaction, meta }
    },
  }
}

function toWire(encoded: string, { encoding }: Options): string {
  const wire = encoding === 'base64' ? encoded : base64.encode(base58.decode(encoded))
  if (isOversized(wire)) throw new Error('the transaction is too large')
  return wire
}

function requireSigned(transaction: ReadTransaction): void {
  if (!isSigned(transaction)) {
    throw new RpcError({ code: -32003, message: 'Transaction signature verification failure' })
  }
}

function requireAddress(address: string): string {
  if (!isAddress(address)) throw new Error('not a public key')
  return address
}

function requireAtMost<Item>(limit: number, items: Item[]): Item[] {
  if (items.length > limit) throw new Error(`Too many inputs provided; max ${limit}`)
  return items
}

function requireConfirmed(options: Options): Options {
  if (options.commitment === 'processed') throw new Error('Method does not support commitment below `confirmed`')
  return options
}
