import { randomBytes } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { BUILT_IN_CATALOGUE, type NetworkId, requireNetwork } from '../../intents/catalogue/index.ts'
import { requireAsset } from '../../intents/network.ts'
import { useSandbox } from '../support/index.ts'
import { approval, HOUR, NETWORK, newAddress, newContact, pay, statusOfChange } from './helpers.ts'

const sandbox = await useSandbox({ networks: ['base-sepolia', 'solana-devnet', 'sui-testnet'] })
const { controls } = sandbox
const reader = await sandbox.user()

const usdcOn = (network: NetworkId) => requireAsset(requireNetwork(BUILT_IN_CATALOGUE, network), 'USDC').address ?? ''
const copyOf = (address: string) => `${address.slice(0, 6)}${'5a'.repeat(16)}${address.slice(-4)}`.toLowerCase()
const contactAt = (network: NetworkId, address: string) => ({
  body: { name: 'Carol', addresses: { [network]: address } },
})
const [EVM, SOLANA, SUI] = [
  newAddress(),
  sandbox.chains['solana-devnet'].addressOf(randomBytes(32)),
  `0x${randomBytes(32).toString('hex')}`,
]

async function usdcAccountOf(owner: string) {
  const [{ findAssociatedTokenPda, TOKEN_PROGRAM_ADDRESS }, { address }] = await Promise.all([
    import('@solana-program/token'),
    import('@solana/kit'),
  ])
  const seeds = { owner: address(owner), mint: address(usdcOn('solana-devnet')), tokenProgram: TOKEN_PROGRAM_ADDRESS }
  return (await findAssociatedTokenPda(seeds))[0]
}

describe('an address', () => {
  test.each<[NetworkId, string, string, string]>([
    [NETWORK, 'in lower case', EVM.toLowerCase(), EVM],
    [NETWORK, 'in upper case', EVM.toUpperCase(), EVM],
    [NETWORK, 'with stray spaces', `\u00a0${EVM} \r\n`, EVM],
    ['solana-devnet', 'with stray spaces', ` ${SOLANA}\t`, SOLANA],
    ['sui-testnet', 'in upper case', ` 0x${SUI.slice(2).toUpperCase()}`, SUI],
  ])('on %s is taken %s', async (network, _, typed, stored) => {
    const { result } = await reader.call('addContact', contactAt(network, typed))
    expect(result.addresses).toEqual({ [network]: stored })
  })

  test.each<[NetworkId, string, string, RegExp]>([
    [NETWORK, 'a bad checksum', '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAeD', /checksum/],
    [NETWORK, "Solana's", SOLANA, /Solana/],
    [NETWORK, "Sui's", SUI, /Sui/],
    [NETWORK, 'zero', `0x${'0'.repeat(40)}`, /zero/],
    [NETWORK, 'a burn address', '0x000000000000000000000000000000000000dEaD', /burn/],
    [NETWORK, "a token's contract", usdcOn(NETWORK), /USDC/],
    ['solana-devnet', "an EVM chain's", EVM, /EVM/],
    ['solana-devnet', 'a burn address', '1nc1nerator11111111111111111111111111111111', /burn/],
    ['solana-devnet', 'a mint', usdcOn('solana-devnet'), /mint/],
    ['solana-devnet', 'a program', 'TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA', /program/],
    ['sui-testnet', "an EVM chain's", EVM, /EVM|Ethereum/],
    ['sui-testnet', 'zero', `0x${'0'.repeat(64)}`, /zero|burn|system/],
    ['sui-testnet', "a token's package", usdcOn('sui-testnet').slice(0, 66), /USDC|package/],
  ])('on %s is refused when it is %s', async (network, _, typed, cause) => {
    const refusal = await reader.refused('addContact', contactAt(network, typed))
    expect(refusal).toMatchObject({ status: 422, code: 'invalid_address', detail: expect.stringMatching(cause) })
  })

  test('is refused when it is a token account', async () => {
    const tokenAccount = await usdcAccountOf(reader.address('solana-devnet'))
    expect((await reader.refused('addContact', contactAt('solana-devnet', tokenAccount))).detail).toMatch(
      /token account/,
    )
  })

  test("is refused when it is a near-copy of a contact's or of one's own", async () => {
    const alice = reader.address(NETWORK, 'Alice')
    const oneDigitOff = alice.toLowerCase().replace(/.$/, (digit) => (digit === '0' ? '1' : '0'))
    for (const [address, whose] of [
      [copyOf(alice), "Alice's"],
      [oneDigitOff, "Alice's"],
      [copyOf(reader.address(NETWORK)), 'your own'],
    ] as const) {
      const refusal = await reader.refused('addContact', newContact('Carol', address))
      expect(refusal).toMatchObject({ code: 'lookalike_address', detail: expect.stringContaining(whose) })
    }
    const edit = { id: reader.profile.contacts.Alice.id, body: { addresses: { [NETWORK]: copyOf(alice) } } }
    expect((await reader.refused('editContact', edit)).code).toBe('lookalike_address')
  })

  test('is refused when it is a near-copy of one that comes with it', async () => {
    const addresses = {
      [NETWORK]: EVM,
      'sui-testnet': `${EVM.slice(0, 6)}${'5a'.repeat(28)}${EVM.slice(-4)}`.toLowerCase(),
    }
    expect((await reader.refused('addContact', { body: { name: 'Carol', addresses } })).code).toBe('lookalike_address')
  })

  test('is not taken unchecked while its node is down, but can be removed', async () => {
    const user = await sandbox.user()
    await controls.setFaults({ down: ['solana-devnet'] })
    expect((await user.refused('addContact', contactAt('solana-devnet', SOLANA))).status).toBe(503)
    const removal = { id: user.profile.contacts.Bob.id, body: { addresses: { 'solana-devnet': null } } }
    const { status, result } = await user.call('editContact', removal)
    expect([status, Object.keys(result.addresses)]).toEqual(['applied', [NETWORK, 'sui-testnet']])
  })

  test('is removed by a form that sends the others unchanged, while their nodes are down', async () => {
    const user = await sandbox.user()
    await controls.setFaults({ down: [NETWORK] })
    const addresses = { [NETWORK]: user.address(NETWORK, 'Bob').toLowerCase(), 'solana-devnet': null }
    const { status, result } = await user.call('editContact', { id: user.profile.contacts.Bob.id, body: { addresses } })
    expect([status, Object.keys(result.addresses)]).toEqual(['applied', [NETWORK, 'sui-testnet']])
  })

  test('is not checked again by a retry, which gives the same change while its node is down', async () => {
    const user = await sandbox.user()
    const request = { ...newContact('Carol'), idempotencyKey: 'carol' }
    const first = await user.call('addContact', request)
    await controls.setFaults({ down: [NETWORK] })
    const { body, headers } = await user.send('addContact', request)
    expect([body, headers.get('idempotent-replayed')]).toEqual([first, 'true'])
  })

  test('is capped while it is new, together with all other new ones, and its contact shows until when', async () => {
    const user = await sandbox.user()
    await controls.advance(HOUR)
    await user.setPolicy({ coolingOffSeconds: HOUR })
    const asked = [await user.call('addContact', newContact('Carol')), await user.call('addContact', newContact('Dan'))]
    await controls.advance(300)
    const [carol] = await user.approveAll(asked)
    const untilMs = Date.parse(carol?.result.newUntil[NETWORK] ?? '')
    expect(Math.round((untilMs - (await controls.now())) / 60_000)).toBe(60)

    expect((await user.run(pay('60', 'Carol'))).status).toBe('confirmed')
    expect((await user.refused('proposeIntent', { body: pay('60', 'Dan') })).code).toBe('over_new_address_limit')
    expect((await user.propose(pay('500', 'Alice'))).status).toBe('awaiting_approval')
    await controls.advance(HOUR)
    expect((await user.propose(pay('500', 'Dan'))).status).toBe('awaiting_approval')
    expect((await user.call('listContacts')).items.map(({ newUntil }) => newUntil)).toEqual([{}, {}, {}, {}])
  })
})

describe('a name', () => {
  test.each([
    'alice',
    ' ALICE ',
    'Alíce',
    'Al\u200bice',
    'Al\u200dice',
    '\u0410lice',
    'AIice',
    'A1ice',
    'Ａｌｉｃｅ',
    '\u202eAlice',
  ])('%j cannot stand beside Alice', async (name) => {
    expect((await reader.refused('addContact', newContact(name))).code).toBe('name_taken')
    const rename = { id: reader.profile.contacts.Bob.id, body: { name } }
    expect((await reader.refused('editContact', rename)).code).toBe('name_taken')
  })

  test('that two waiting contacts share goes to the first approved', async () => {
    const user = await sandbox.user()
    const [first, second] = [
      await user.call('addContact', newContact('Zoë')),
      await user.call('addContact', newContact('zoe')),
    ]
    await user.approve(first)
    expect((await user.refused('approve', approval(await user.nextCode(), second))).code).toBe('name_taken')
  })

  test('stays text', async () => {
    const user = await sandbox.user()
    const names = ["<img src=x>'; DROP TABLE contacts;--", '=1+1', '山田 太郎']
    await user.approveAll(await Promise.all(names.map((name) => user.call('addContact', newContact(name)))))
    expect((await user.call('listContacts')).items.map(({ name }) => name)).toEqual(expect.arrayContaining(names))
  })

  test('that fits two contacts is never guessed, by any door', async () => {
    const user = await sandbox.user()
    const sams = ['Sam Lee', 'Sam Roy']
    await user.approveAll([
      await user.call('addContact', newContact('Sam Lee')),
      await user.call('addContact', newContact('Sam Roy')),
    ])
    await user.setPolicy({ noCodePerDayUsd: '100' })
    const refusal = await user.refused('proposeIntent', { body: pay('5', 'Sam') })
    expect(refusal.code).toBe('ambiguous_recipient')
    expect(refusal.params.candidates).toEqual(expect.arrayContaining(sams))

    const { reply } = await user.call('sendMessage', { body: { text: 'send Sam 5 USDC on Base Sepolia' } })
    expect([reply.kind, ...reply.choices.map(({ label }) => label).sort()]).toEqual(['question', ...sams])
    const body = { asset: 'USDC', amount: { value: '5', unit: 'asset' }, recipient: 'Sam', network: NETWORK }
    const { result } = await user.call('runTool', { params: { name: 'propose_transfer' }, body })
    expect(result).toMatchObject({ status: 'question', choices: sams })
    expect((await user.call('listIntents')).items).toEqual([])
  })
})

describe('editing a contact', () => {
  const moveAlice = (id: string) => ({ id, body: { addresses: { [NETWORK]: newAddress() } } })

  test('needs a code for a new name or address, and changes nothing until then', async () => {
    const user = await sandbox.user()
    const { id } = user.profile.contacts.Alice
    const moved = await user.send('editContact', moveAlice(id))
    const renamed = await user.send('editContact', { id, body: { name: 'Mum' } })
    expect([moved.status, renamed.status, await statusOfChange(user, moved.body)]).toEqual([202, 202, 'cancelled'])
    expect((await user.propose(pay('1'))).terms).toMatchObject({
      to: { version: 1, address: user.address(NETWORK, 'Alice') },
    })
    expect((await user.approve(renamed.body)).result).toMatchObject({
      name: 'Mum',
      version: 2,
      addresses: user.profile.contacts.Alice.addresses,
    })
  })

  test('after the person reviewed a payment refuses that payment, at the old address and the new', async () => {
    const user = await sandbox.user()
    const reviewed = await user.propose(pay('5'))
    await user.approve(await user.call('editContact', moveAlice(user.profile.contacts.Alice.id)))
    const refused = { status: 'refused', refusal: { code: 'contact_changed' }, transactions: [], terms: reviewed.terms }
    expect(await user.approve(reviewed)).toMatchObject(refused)
  })

  test('with the same code as a payment to it refuses that payment', async () => {
    const user = await sandbox.user()
    const intent = await user.propose(pay('5'))
    const edit = await user.call('editContact', moveAlice(user.profile.contacts.Alice.id))
    const { items } = await user.call('approve', approval(await user.nextCode(), intent, edit))
    expect(items).toMatchObject([{ refusal: { code: 'contact_changed' }, transactions: [] }, { status: 'applied' }])
  })

  test('to what it already is outdates nothing', async () => {
    const user = await sandbox.user()
    const intent = await user.release(pay('5'))
    const { id, addresses } = user.profile.contacts.Alice
    expect((await user.call('editContact', { id, body: { name: 'Alice', addresses } })).result.version).toBe(1)
    expect((await user.finish(intent)).status).toBe('confirmed')
  })

  test('cannot bring it back once it is deleted', async () => {
    const user = await sandbox.user()
    const { id } = user.profile.contacts.Alice
    const edit = await user.call('editContact', moveAlice(id))
    await user.call('deleteContact', { id })
    expect((await user.refused('approve', approval(await user.nextCode(), edit))).code).toBe('wrong_status')
    expect((await user.refused('proposeIntent', { body: pay('1', id) })).code).toBe('unknown_recipient')
  })
})
