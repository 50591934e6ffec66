import { expect, test } from 'vitest'
import { BUILT_IN_CATALOGUE, extendNetwork, requireNetwork } from '../../intents/catalogue/index.ts'
import { parsePaymentLink } from '../../intents/payment-link.ts'

// The addresses of the examples in ERC-681, Solana Pay and CAIP-10.
const PAYEE = '0xfb6916095ca1df60bb79Ce92ce3ea74c37c5d359'
const UNICORN = '0x89205a3a3b2a69de6dbf7f01ed13b2108b2c43e7'
const HOLDER = '0x8e23ee67d1332ad560396262c48ffbb01f93d052'
const MICHAEL = 'mvines9iiHiQTysrwkJjGf2gb9Ex9jXJX8ns3qwf2kN'
const SOLANA_USDC = 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v'
const CAIP = '0xab16a96d359ec26a11e2c2b3d8f8b8942d5bfcdb'
const BASE_USDC = '0x833589fcd6edb6e08f4c7c32d4f71b54bda02913'
const SUI = `0x${'d2e7'.repeat(16)}`

test("ERC-681's examples", () => {
  const ether = parsePaymentLink(`ethereum:${PAYEE}?value=2.014e18`)
  expect(ether).toMatchObject({ to: { address: PAYEE }, asset: 'ETH', amount: '2.014' })
  expect(ether.networks).toContain('base')
  expect(ether.networks).not.toContain('polygon')

  const unicorn = { symbol: 'UNICORN', name: 'Unicorn', decimals: 0, address: UNICORN, priceId: 'x', isDollar: false }
  const catalogue = [extendNetwork(requireNetwork(BUILT_IN_CATALOGUE, 'ethereum'), { tokens: [unicorn] })]
  expect(parsePaymentLink(`ethereum:${UNICORN}/transfer?address=${HOLDER}&uint256=1`, catalogue)).toMatchObject({
    to: { address: HOLDER },
    asset: 'UNICORN',
    amount: '1',
  })
})

test("Solana Pay's examples", () => {
  const words = 'label=Michael&message=Thanks%20for%20all%20the%20fish'
  expect(parsePaymentLink(`solana:${MICHAEL}?amount=1&${words}&memo=OrderId12345`)).toEqual({
    to: { address: MICHAEL, memo: 'OrderId12345' },
    networks: ['solana', 'solana-devnet'],
    asset: 'SOL',
    amount: '1',
    label: 'Michael',
    message: 'Thanks for all the fish',
  })
  expect(parsePaymentLink(`solana:${MICHAEL}?amount=0.01&spl-token=${SOLANA_USDC}`)).toMatchObject({
    networks: ['solana'],
    asset: 'USDC',
    amount: '0.01',
  })
  expect(parsePaymentLink(`solana:${MICHAEL}?label=Michael`)).toMatchObject({ amount: null, label: 'Michael' })
})

test.each([
  [`eip155:1:${CAIP}`, { to: { address: CAIP }, networks: ['ethereum'] }],
  [`solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp:${MICHAEL}`, { to: { address: MICHAEL }, networks: ['solana'] }],
  [`sui:testnet:${SUI}`, { to: { address: SUI }, networks: ['sui-testnet'] }],
  [`sui:${SUI}`, { networks: ['sui', 'sui-testnet'] }],
  [`arb1:${CAIP}`, { networks: ['arbitrum'] }],
  [` \u200bBaseSep:${CAIP}\n`, { to: { address: CAIP }, networks: ['base-sepolia'] }],
  [MICHAEL, { networks: ['solana', 'solana-devnet'], asset: null }],
  [`ethereum:pay-${CAIP}@137?value=1e18&gas=21000`, { networks: ['polygon'], asset: 'POL', amount: '1' }],
  [`ethereum:${CAIP}@8453`, { networks: ['base'], asset: null, amount: null }],
  [`ethereum:${BASE_USDC}/transfer?address=${CAIP}&uint256=2.5e6`, { networks: ['base'], amount: '2.5' }],
  [`ethereum:${BASE_USDC}@8453/transfer?address=${CAIP}`, { asset: 'USDC', amount: null }],
  [
    `solana:${MICHAEL}?reference=${SOLANA_USDC}&memo=a+b%2B%3D&reference=${MICHAEL}`,
    { to: { memo: 'a b+=', references: [SOLANA_USDC, MICHAEL] } },
  ],
])('%s is read', (text, expected) => {
  expect(parsePaymentLink(text)).toMatchObject(expected)
})

test.each([
  ['solana:https://example.com/solana-pay', 'unsupported_link', /transaction request/],
  ['solana:https%3A%2F%2Fexample.com%2Fsolana-pay%3Forder%3D12345', 'unsupported_link', /transaction request/],
  [`ethereum:${BASE_USDC}@8453/approve?address=${CAIP}&uint256=1`, 'unsupported_link', /transaction request/],
  [`ethereum:${BASE_USDC}/transfer?address=${CAIP}&uint256=1&value=1`, 'unsupported_link', /transaction request/],
  [`ethereum:${CAIP}?value=1&data=0x00`, 'unsupported_link', /field/],
  [`sui:pay?receiver=${SUI}&amount=1`, 'unsupported_link', /Payment Kit/],
  ['https://example.com/pay', 'unsupported_link', /known kind/],
  [`ethereum:${CAIP}@56?value=1`, 'unsupported_network', /another network/],
  ['cosmos:cosmoshub-3:cosmos1t2uflqwqe0fsj0shcfkrvpukewcw40yjj6hdc0', 'unsupported_network', /another network/],
  [`constructor:${CAIP}`, 'unsupported_network', /another network/],
  [`ethereum:${UNICORN}/transfer?address=${HOLDER}&uint256=1`, 'unsupported_asset', /not listed/],
  [`ethereum:${BASE_USDC}@1/transfer?address=${CAIP}`, 'unsupported_asset', /not listed on Ethereum/],
  [`solana:${MICHAEL}?spl-token=`, 'unsupported_asset', /not listed/],
  ['vitalik.eth', 'invalid_address', /ENS/],
  ['ethereum:vitalik.eth?value=1', 'invalid_address', /ENS/],
  ['example.sui', 'invalid_address', /SuiNS/],
  [`ethereum:${CAIP}1?value=1`, 'invalid_address', /whole address/],
  [`ethereum:${BASE_USDC}/transfer?uint256=1`, 'invalid_address', /whole address/],
  [`eth:${MICHAEL}`, 'invalid_address', /whole address/],
  [`ethereum:${CAIP}?value=1.5`, 'invalid_link', /amount/],
  [`ethereum:${CAIP}?value=-1`, 'invalid_link', /amount/],
  [`ethereum:${CAIP}?value=1e999999999`, 'invalid_link', /amount/],
  [`ethereum:${CAIP}?value=1&value=2`, 'invalid_link', /twice/],
  [`solana:${MICHAEL}?amount=1e3`, 'invalid_link', /amount/],
  [`solana:${MICHAEL}?amount=.5`, 'invalid_link', /amount/],
  [`solana:${MICHAEL}?amount=0.0000000001`, 'invalid_amount', /9 decimals/],
  [`solana:${MICHAEL}?reference=nope`, 'invalid_link', /reference/],
  [`solana:${MICHAEL}?memo=%E0%A4`, 'invalid_link', /encoding/],
])('%s is refused by name', (text, code, detail) => {
  expect(() => parsePaymentLink(text)).toThrow(
    expect.objectContaining({ code, message: expect.stringMatching(detail) }),
  )
})
