import { type Address, createAddressWithSeed, createNoopSigner, type Instruction } from '@solana/kit'
import { Keypair, PublicKey, VersionedTransaction } from '@solana/web3.js'
import { getCreateAccountWithSeedInstruction } from '@solana-program/system'
import { AccountState, getCloseAccountInstruction, getInitializeAccount3Instruction } from '@solana-program/token'
import { describe, expect, it } from 'vitest'
import { tokenAccountOf, tokenProgramOf } from '../../chains/solana/addresses.ts'
import { encodeTransaction } from '../../chains/solana/encode.ts'
import { readTransaction } from '../../chains/solana/message.ts'
import { transferInstructions } from '../../chains/solana/payment.ts'
import { requireAsset } from '../../intents/network.ts'
import { swap, type TestUser, transfer, useSandbox } from '../support/index.ts'
import { chainOn, newAddress, SOL, USD, Wallet } from './harness.ts'
import { nodeInFrontOf, rpcError } from './proxy.ts'

const NETWORK = 'solana-devnet'
const sandbox = await useSandbox({ networks: [NETWORK] })
const local = sandbox.chains[NETWORK]
const { bank, clock, ledger, network } = local.node
const [usdc, pyusd] = ['USDC', 'PYUSD'].map((symbol) => requireAsset(network, symbol))

const carolAt = (address: string) => ({ body: { name: 'Carol', addresses: { [NETWORK]: address } } })
const newVault = () =>
  PublicKey.findProgramAddressSync([Buffer.from('vault')], new PublicKey(newAddress()))[0].toBase58()
const refusalOf = (user: TestUser, ...request: [string, string, string?]) =>
  user.refused('proposeIntent', { body: transfer(NETWORK, ...request) })
const usdcOf = async (user: TestUser) => (await user.call('getBalances')).items.find(({ asset }) => asset === 'USDC')

function land(keypair: Keypair, instructions: Instruction[]) {
  const unsigned = encodeTransaction(
    { from: keypair.publicKey.toBase58(), instructions },
    {
      budget: { units: 100_000, microLamportsPerUnit: 0n },
      reference: newAddress(),
      ...clock.lifetimeAt(clock.tip('confirmed')),
    },
  )
  const transaction = VersionedTransaction.deserialize(Buffer.from(unsigned, 'base64'))
  transaction.sign([keypair])
  const wire = Buffer.from(transaction.serialize()).toString('base64')
  ledger.land(readTransaction(wire), wire)
}

/** Pays an address from another wallet app, which checks nothing. */
async function payByMistake(to: string, symbol: string, payer = Keypair.generate()) {
  const from = payer.publicKey.toBase58()
  await Promise.all([local.fund(from, 'SOL', SOL), local.fund(from, 'PYUSD', SOL)])
  land(payer, transferInstructions({ from, to, asset: requireAsset(network, symbol), amount: 2_000_000n }, true))
  expect(await local.balance(to, symbol)).toBeGreaterThan(0n)
  return to
}

/** Opens a USDC account and has its owner close it, in a real transaction. */
async function closedAccount(addressFor: (owner: string) => string, keypair = Keypair.generate()) {
  const owner = createNoopSigner(keypair.publicKey.toBase58() as Address)
  const account = addressFor(owner.address) as Address
  await local.fund(owner.address, 'SOL', SOL)
  bank.addTokens(account, owner.address, usdc, 0n)
  land(keypair, [getCloseAccountInstruction({ account, destination: owner.address, owner })])
  expect(bank.account(account)).toBeNull()
  return account
}

/** An auxiliary account that lives for one transaction, as some swap programs make them. */
async function passingAccount() {
  const keypair = Keypair.generate()
  const owner = createNoopSigner(keypair.publicKey.toBase58() as Address)
  const programAddress = tokenProgramOf(usdc)
  const account = await createAddressWithSeed({ baseAddress: owner.address, programAddress, seed: 'swap' })
  await local.fund(owner.address, 'SOL', SOL)
  const seeded = { base: owner.address, baseAccount: owner, seed: 'swap', programAddress }
  land(keypair, [
    getCreateAccountWithSeedInstruction({
      ...seeded,
      payer: owner,
      newAccount: account,
      amount: SOL / 100n,
      space: 165,
    }),
    getInitializeAccount3Instruction({ account, mint: usdc.address as Address, owner: owner.address }),
    getCloseAccountInstruction({ account, destination: owner.address, owner }),
  ])
  return account
}

function paidByItsOwner(symbol: string) {
  const owner = Keypair.generate()
  return payByMistake(tokenAccountOf(owner.publicKey.toBase58(), usdc), symbol, owner)
}

describe('a token account is no contact', () => {
  it.each<[string, RegExp, () => Promise<string>]>([
    ['not yet opened', /not yet opened/, async () => tokenAccountOf(newAddress(), usdc)],
    ['closed', /has been closed/, () => closedAccount((owner) => tokenAccountOf(owner, usdc))],
    ['auxiliary and closed', /has been closed/, () => closedAccount(newAddress)],
    [
      'closed, and paid by mistake since',
      /has been closed/,
      async () => {
        const address = await closedAccount((owner) => tokenAccountOf(owner, usdc))
        await Promise.all([local.fund(address, 'USDC', USD), local.fund(address, 'SOL', SOL)])
        return address
      },
    ],
    [
      'opened and closed in one transaction',
      /has been closed/,
      async () => payByMistake(await passingAccount(), 'SOL'),
    ],
    ['not yet opened, and was sent SOL', /has not been opened/, () => paidByItsOwner('SOL')],
    ['not yet opened, and was sent a token', /has not been opened/, () => paidByItsOwner('PYUSD')],
    [
      'auxiliary, closed, and holds SOL',
      /has been closed/,
      async () => payByMistake(await closedAccount(newAddress), 'SOL'),
    ],
    [
      'closed, and paid many times since',
      /has been closed/,
      async () => {
        const address = await closedAccount((owner) => tokenAccountOf(owner, usdc))
        for (let count = 0; count < 8; count++) await payByMistake(address, 'SOL')
        return address
      },
    ],
  ])('when it is %s', async (_name, cause, makeAddress) => {
    const user = await sandbox.user()
    expect(await user.refused('addContact', carolAt(await makeAddress()))).toMatchObject({
      code: 'invalid_address',
      detail: expect.stringMatching(cause),
    })
  })

  it('nor a payee that was opened, closed and sent SOL after it was saved', async () => {
    const user = await sandbox.user()
    const owner = Keypair.generate()
    const address = tokenAccountOf(owner.publicKey.toBase58(), usdc)
    await local.fund(address, 'SOL', SOL)
    await user.approve(await user.call('addContact', carolAt(address)))
    bank.addLamports(address, -SOL)
    await payByMistake(await closedAccount(() => address, owner), 'SOL')
    expect((await refusalOf(user, '50', 'USDC', 'Carol')).detail).toMatch(/has been closed/)
    expect((await refusalOf(user, '0.1', 'SOL', 'Carol')).detail).toMatch(/has been closed/)
  })

  it("nor a payee that is the sender's own unopened one", async () => {
    const wallet = await Wallet.holding(local, { SOL })
    const own = await payByMistake(tokenAccountOf(wallet.address, usdc), 'SOL')
    expect((await wallet.prepare(wallet.transfer('SOL', SOL / 10n, own))).failure?.detail).toMatch(/not been opened/)
  })

  it.each<[string, object]>([
    ['getSignaturesForAddress', rpcError(-32603)],
    ['getSignaturesForAddress', rpcError(-32011)],
    ['getTransaction', rpcError(-32019)],
    ['getTransaction', { result: null }],
  ])('even if a node answers %s with %j', async (method, answer) => {
    const address = await payByMistake(await closedAccount((owner) => tokenAccountOf(owner, usdc)), 'SOL')
    const { url } = await nodeInFrontOf(local.url, { [method]: answer })
    const checkOn = (...urls: string[]) => chainOn(local, { urls }).checkRecipient(address)
    await expect(checkOn(url)).rejects.toMatchObject({ code: 'chain_unavailable' })
    await expect(checkOn(url, local.url)).rejects.toMatchObject({ code: 'invalid_address' })
  })

  it('nor a payee, if it is in the book already', async () => {
    const user = await sandbox.user()
    const address = tokenAccountOf(newAddress(), usdc)
    await local.fund(address, 'SOL', SOL)
    await user.approve(await user.call('addContact', carolAt(address)))
    bank.addLamports(address, -SOL)
    expect((await refusalOf(user, '50', 'USDC', 'Carol')).code).toBe('invalid_address')
    expect((await refusalOf(user, '0.1', 'SOL', 'Carol')).code).toBe('invalid_address')
  })
})

it('a wallet that a failed transaction tried to close is still a contact', async () => {
  const [keypair, account] = [Keypair.generate(), newAddress() as Address]
  const owner = createNoopSigner(keypair.publicKey.toBase58() as Address)
  await local.fund(owner.address, 'SOL', SOL)
  land(keypair, [getCloseAccountInstruction({ account, destination: owner.address, owner })])
  expect(ledger.citing(account, 'confirmed')).toHaveLength(1)
  await expect(chainOn(local).checkRecipient(account)).resolves.toBeUndefined()
})

describe("a program's vault", () => {
  it.each(['SOL', 'PYUSD'])('that holds only %s is paid', async (held) => {
    const user = await sandbox.user()
    const vault = newVault()
    await local.fund(vault, held, SOL)
    await user.approve(await user.call('addContact', carolAt(vault)))
    await user.run(transfer(NETWORK, '50', 'USDC', 'Carol'))
    expect(await local.balance(vault, 'USDC')).toBe(50n * USD)
  })

  it('is still paid after it has spent all that it was sent', async () => {
    const user = await sandbox.user()
    const vault = newVault()
    await local.fund(vault, 'SOL', SOL)
    await user.approve(await user.call('addContact', carolAt(vault)))
    await user.run(transfer(NETWORK, '0.1', 'SOL', 'Carol'))
    bank.addLamports(vault, -(await local.balance(vault, 'SOL')))
    expect((await user.run(transfer(NETWORK, '50', 'USDC', 'Carol'))).status).toBe('confirmed')
  })
})

describe('a refusal names its cause', () => {
  it("when the wallet's token account is frozen, whose balance is not available", async () => {
    const user = await sandbox.user()
    bank.editToken(tokenAccountOf(user.address(NETWORK), usdc), () => ({ state: AccountState.Frozen }))
    const amount = String(100_000n * USD)
    expect(await usdcOf(user)).toMatchObject({ amount, available: '0', locked: [{ reason: 'frozen', amount }] })
    const { reply } = await user.call('sendMessage', { body: { text: 'what is my balance?' } })
    expect(reply.text).toContain('cannot be spent: frozen')
    for (const body of [
      transfer(NETWORK, '5', 'USDC'),
      transfer(NETWORK, '100%', 'USDC'),
      swap(NETWORK, '5', 'USDC', 'SOL'),
    ]) {
      expect((await user.refused('proposeIntent', { body })).detail).toMatch(/USDC is frozen by the token's issuer/)
    }
  })

  it('when the tokens are in an auxiliary account', async () => {
    const user = await sandbox.user()
    bank.editToken(tokenAccountOf(user.address(NETWORK), usdc), () => ({ amount: USD }))
    bank.addTokens(newAddress(), user.address(NETWORK), usdc, 70n * USD)
    expect(await usdcOf(user)).toMatchObject({ display: '71', available: String(USD) })
    expect(await refusalOf(user, '5', 'USDC')).toMatchObject({
      code: 'insufficient_funds',
      detail: expect.stringContaining('It can spend 1 USDC. 70 USDC is in an auxiliary token account'),
    })
  })

  it("when the recipient's token account is frozen", async () => {
    const user = await sandbox.user()
    await local.fund(user.address(NETWORK, 'Alice'), 'USDC', USD)
    bank.editToken(tokenAccountOf(user.address(NETWORK, 'Alice'), usdc), () => ({ state: AccountState.Frozen }))
    expect((await refusalOf(user, '5', 'USDC')).detail).toMatch(/recipient's USDC account is frozen/)
  })

  it('when the recipient needs a memo', async () => {
    const user = await sandbox.user()
    await Promise.all(
      [user.address(NETWORK), user.address(NETWORK, 'Alice')].map((owner) => local.fund(owner, 'PYUSD', 9n * USD)),
    )
    const account = tokenAccountOf(user.address(NETWORK, 'Alice'), pyusd)
    const requireMemoExtension = [8, 0, 1, 0, 1]
    bank.write(
      account,
      tokenProgramOf(pyusd),
      Uint8Array.of(...(bank.account(account)?.data ?? []), ...requireMemoExtension),
    )
    expect(await refusalOf(user, '5', 'PYUSD')).toMatchObject({ code: 'would_fail', params: { reason: 'needs_memo' } })
  })

  it('with the largest amount that leaves the rent minimum', async () => {
    const user = await sandbox.user()
    bank.addLamports(user.address(NETWORK), -99n * SOL)
    const { code, detail, params } = await refusalOf(user, '0.9999', 'SOL')
    expect([code, params.maxAmount]).toEqual(['below_rent_minimum', '0.99934376'])
    expect(detail).toContain('at most 0.99934376 SOL')
    expect((await refusalOf(user, '0.999343761', 'SOL')).code).toBe('below_rent_minimum')
    expect((await user.run(transfer(NETWORK, '0.99934376', 'SOL'))).status).toBe('confirmed')
  })

  it('when a swap would pay into a frozen account', async () => {
    const user = await sandbox.user()
    bank.editToken(tokenAccountOf(user.address(NETWORK), usdc), () => ({ state: AccountState.Frozen }))
    const { params } = await user.refused('proposeIntent', { body: swap(NETWORK, '0.1', 'SOL', 'USDC') })
    expect(params.reason).toBe('token_blocked')
  })
})
