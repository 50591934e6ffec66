import { BUILT_IN_CATALOGUE, type NetworkId, requireNetwork } from '../../intents/catalogue/index.ts'
import { isCloseName, partsOf } from '../../intents/contact-name.ts'
import { plainName } from '../../intents/plain-name.ts'
import type { IntentRequest } from '../../intents/request.ts'
import type { Terms } from '../../intents/terms.ts'
import type { AccountReader, ActivityFilter } from '../../src/agent/world.ts'
import type { Balances, BudgetView } from '../../src/protocol/account.ts'
import type { ActivityItem } from '../../src/protocol/activity.ts'
import type { Intent } from '../../src/protocol/intents.ts'
import type { Exchange, Payee } from '../../src/protocol/plan.ts'

// The account that the README describes. Its records hold only the fields that the agent reads.

export const NOW_MS = Date.parse('2026-03-18T12:00:00Z')
export const NETWORKS: NetworkId[] = ['base-sepolia', 'solana-devnet', 'sui-testnet']
export const CATALOGUE = BUILT_IN_CATALOGUE.filter(({ id }) => NETWORKS.includes(id))

/** Each one's id is its name, so a proposal reads as it is labelled. */
const payee = (name: string, networks = NETWORKS): Payee => ({ id: name, name, networks })
export const CAROL = payee('Carol', ['base-sepolia'])
export const CAROLS_ADDRESS = `0x${'1'.repeat(40)}`
export const PAYEES = [
  ...['Alice', 'Bob', 'Mom', 'Max', 'José', 'Sam Lee', 'Sam Park'].map((name) => payee(name)),
  CAROL,
  payee('Landlord', ['base-sepolia']),
  payee('Dave', ['solana-devnet']),
  payee('Priya', ['sui-testnet']),
]

const HOLDINGS: Readonly<Record<string, readonly [coins: bigint, usd: string]>> = {
  ETH: [10n, '20000.00'],
  SOL: [100n, '10000.00'],
  SUI: [1000n, '2000.00'],
  USDC: [5000n, '5000.00'],
}
const BALANCES: Balances = {
  items: CATALOGUE.flatMap(({ id, assets }) =>
    assets.map(({ symbol, decimals }) => {
      const [coins, usd] = HOLDINGS[symbol] ?? [0n, '0.00']
      const amount = String(coins * 10n ** BigInt(decimals))
      return { network: id, asset: symbol, amount, available: amount, display: String(coins), usd }
    }),
  ),
  next: null,
  unavailable: [],
}

const unspent = (usd: string): BudgetView => ({ limitUsd: usd, spentUsd: '0.00', heldUsd: '0.00', remainingUsd: usd })
const LIMITS = {
  perTransactionUsd: '1000.00',
  day: { limitUsd: '2500.00', spentUsd: '25.02', heldUsd: '40.02', remainingUsd: '2434.96' },
  month: { limitUsd: '10000.00', spentUsd: '1305.13', heldUsd: '40.02', remainingUsd: '8654.85' },
  swap: null,
  noCode: unspent('0.00'),
  newAddress: unspent('100.00'),
}

const PRICES: Readonly<Record<string, number>> = { ETH: 2000, WETH: 2000, SOL: 100, SUI: 2, USDC: 1, DBUSDC: 1 }
const FEES_USD: Partial<Record<NetworkId, string>> = {
  'base-sepolia': '0.02',
  'solana-devnet': '0.01',
  'sui-testnet': '0.03',
}

const decimal = (value: number): string => value.toFixed(9).replace(/\.?0+$/, '')
const priceOf = (asset: string): number => PRICES[asset] ?? 0

function moved(
  day: string,
  direction: ActivityItem['direction'],
  coins: number,
  asset: string,
  name: string | null,
  network: NetworkId = 'base-sepolia',
): ActivityItem {
  const item: Partial<ActivityItem> = {
    direction,
    status: 'confirmed',
    network,
    asset,
    amount: String(coins),
    usd: (coins * priceOf(asset)).toFixed(2),
    bought: direction === 'swap' ? { asset: 'ETH', amount: '0.05' } : null,
    feeUsd: direction === 'in' ? null : FEES_USD[network],
    at: `2026-${day}T09:00:00.000Z`,
    counterparty: { address: '', contact: name, name, lookalike: false },
    topUp: false,
    count: 1,
  }
  return { ...item, exactUsd: item.usd, exactFeeUsd: item.feeUsd } as ActivityItem
}

const ACTIVITY = [
  moved('03-18', 'out', 25, 'USDC', 'Alice'),
  moved('03-17', 'in', 75, 'USDC', 'Bob'),
  moved('03-17', 'out', 2, 'SOL', 'Dave', 'solana-devnet'),
  moved('03-16', 'swap', 100, 'USDC', null),
  moved('03-16', 'out', 10, 'SUI', 'Priya', 'sui-testnet'),
  moved('03-12', 'out', 60, 'USDC', 'Alice'),
  moved('03-10', 'in', 3, 'SOL', null, 'solana-devnet'),
  moved('03-02', 'out', 900, 'USDC', 'Landlord'),
  moved('02-10', 'in', 500, 'USDC', 'Mom'),
  moved('02-05', 'out', 0.1, 'ETH', 'Carol'),
]

function activityFor({ direction, asset, contact, since = '', until = '9' }: ActivityFilter): ActivityItem[] {
  return ACTIVITY.filter(
    (item) =>
      item.direction === (direction ?? item.direction) &&
      (!asset || item.asset === asset || item.bought?.asset === asset) &&
      (!contact || item.counterparty?.contact === contact) &&
      item.at >= since &&
      item.at < until,
  )
}

/** A payment to the contact `to`, or a swap for the asset `buy`. */
function intentFor(
  network: NetworkId,
  coins: number,
  asset: string,
  end: { to?: string | null; buy?: string },
  more: object = {},
): Intent {
  const { name } = requireNetwork(CATALOGUE, network)
  const { to, buy } = end
  const [amount, fee] = [decimal(coins), FEES_USD[network]]
  const received = buy && decimal((coins * priceOf(asset)) / priceOf(buy))
  // The agent takes its figures from `display`. The terms are whole all the same, since shared code reads them.
  const common = { network, from: '', amount: '0', maxFee: '0' }
  const terms: Terms = buy
    ? { kind: 'swap', ...common, sell: asset, buy, minReceived: '0' }
    : { kind: 'transfer', ...common, asset, to: { contact: `${to}`, version: 1, name: `${to}`, address: '' } }
  return {
    id: `in_${amount}_${to}`,
    status: 'confirmed',
    actions: [],
    warnings: [],
    summary: `${buy ? `Swap ${amount} ${asset} for ${received} ${buy}` : `Send ${amount} ${asset} to ${to}`} on ${name}.`,
    terms,
    display: {
      network: name,
      amount,
      asset,
      buy,
      expectedFeeUsd: fee,
      maxFeeUsd: fee,
      expectedReceived: received,
      minReceived: received,
    },
    ...more,
  } as unknown as Intent
}

const PENDING = intentFor(
  'base-sepolia',
  40,
  'USDC',
  { to: 'Bob' },
  { status: 'submitted', actions: ['cancel'], createdAt: '2026-03-18T11:00:00.000Z' },
)
const REFUSAL = {
  code: 'over_transaction_limit',
  detail: 'That is $1500.02 with its fee, over the limit of $1000.00 per transaction. Up to 999.98 USDC would fit.',
}
const INTENTS = [
  intentFor(
    'base-sepolia',
    1500,
    'USDC',
    { to: 'Landlord' },
    { status: 'refused', refusal: REFUSAL, createdAt: '2026-03-18T11:30:00.000Z' },
  ),
  PENDING,
  ...ACTIVITY.filter(({ direction }) => direction !== 'in').map(
    ({ network, amount, asset, counterparty, bought, at }) => {
      const outcome = { received: bought && String(Number(bought.amount) * 1e18) }
      return intentFor(
        network,
        Number(amount),
        asset,
        { to: counterparty?.name, buy: bought?.asset },
        { createdAt: at, outcome },
      )
    },
  ),
]

function quoteFor(request: IntentRequest): Intent {
  const { network, amount } = request
  const [asset, end] =
    request.kind === 'swap' ? [request.sell, { buy: request.buy }] : [request.asset, { to: String(request.to) }]
  const measured = 'of' in amount && amount.of === 'buy' && 'buy' in end ? (end.buy ?? asset) : asset
  const unitUsd = { usd: 1, asset: priceOf(measured), percent: Number(HOLDINGS[asset]?.[1] ?? 0) / 100 }[amount.unit]
  return intentFor(network, (Number(amount.value) * unitUsd) / priceOf(asset), asset, end)
}

/** It notes in `subjects` what the agent looks up. */
export function fixedReader(subjects: string[], history: readonly Exchange[]): AccountReader {
  const noting = async <Value>(subject: string, value: Value): Promise<Value> => {
    subjects.push(subject)
    return value
  }
  const wallet = { address: '' }
  return {
    payeesNear: (typed) =>
      noting(
        'contacts',
        PAYEES.filter(({ name }) => isCloseName(partsOf(plainName(typed)), partsOf(plainName(name)))),
      ),
    payees: () => noting('contacts', { items: PAYEES, hasMore: false }),
    balances: () => noting('balances', BALANCES),
    spendable: async () => BALANCES,
    limits: () => noting('limits', { testnet: LIMITS, mainnet: LIMITS }),
    prices: async () => ({
      items: Object.entries(PRICES).map(([asset, usd]) => ({ asset, usd: String(usd) })),
      next: null,
    }),
    profile: async () => ({ wallets: { evm: wallet, solana: wallet, sui: wallet }, frozen: false, suspended: false }),
    quote: async (request) => quoteFor(request),
    intents: ({ open }) => noting('activity', open ? [PENDING] : INTENTS),
    refusals: async () => ({ items: [], next: null }),
    activity: (filter) => noting('activity', { items: activityFor(filter), isComplete: true }),
    history: async () => history,
  }
}
