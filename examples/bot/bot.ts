// Keeps half of each testnet wallet in its native coin and half in dollars, within its key's limits.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { connectBot } from 'proviso/bot'
import { type Balances, type Intent, type NetworkId, ProvisoError, type SwapRequest } from 'proviso/client'

const ROUND_MS = Number(process.env.ROUND_SECONDS ?? 10) * 1000
const LONGEST_TIMER_MS = 2 ** 31 - 1
/** The Worker is often started beside the bot, and is not up yet. */
const START_PATIENCE_MS = 120_000
const MAX_TRADE_USD = 50
const MIN_TRADE_USD = 1
const TOLERATED_DRIFT = 0.02

type Holding = Balances['items'][number]
type Trade = { request: SwapRequest; idempotencyKey: string; minReceived: string }

const { proviso, store } = await connectBot()

async function plan(network: NetworkId, pair: readonly string[]): Promise<Trade | null> {
  const { items } = await proviso.api.getBalances({ query: { network } })
  const holdings = items.filter(({ asset, usd }) => pair.includes(asset) && usd !== null)
  const [light, heavy] = holdings.sort((one, other) => worth(one) - worth(other))
  if (!light || !heavy) {
    console.log(`${network}: a price or a balance is unavailable, so there is no trade this round.`)
    return null
  }

  const surplusUsd = (worth(heavy) - worth(light)) / 2
  if (surplusUsd < Math.max(MIN_TRADE_USD, (worth(heavy) + worth(light)) * TOLERATED_DRIFT)) return null
  const share = Math.min(surplusUsd, MAX_TRADE_USD) / worth(heavy)
  const amount = { value: (Number(heavy.display) * share).toFixed(6), unit: 'asset' } as const
  const request: SwapRequest = { kind: 'swap', network, sell: heavy.asset, buy: light.asset, amount }

  // Testnet pools stray far from the market, so the least that it will sign for is a quote less 1%.
  const quote = await proviso.api.proposeIntent({ body: request, query: { dryRun: true } })
  return { request, idempotencyKey: randomUUID(), minReceived: (Number(quote.display.minReceived) * 0.99).toFixed(6) }
}

/** Makes the network's next trade, or goes on with its last. Gives the budget's `retryAt`, if one refused it. */
async function rebalance(network: NetworkId, pair: readonly string[]): Promise<unknown> {
  const unfinished = await store.getItem(network)
  const trade: Trade | null = unfinished ? JSON.parse(unfinished) : await plan(network, pair)
  if (!trade) return null

  // Saved before it is sent. After a kill, an outage or a wait for budget, the same key carries the same trade on.
  await store.setItem(network, JSON.stringify(trade))
  const { request, ...terms } = trade
  let latest: Intent | undefined
  const onUpdate = (intent: Intent): void => {
    latest = intent
  }
  try {
    const intent = await proviso.execute(request, { ...terms, waitForApproval: true, onUpdate })
    const retryAt = intent.status === 'refused' ? intent.refusal?.params.retryAt : null
    // An abandoned trade has not ended: it could still land.
    if (intent.next === 'none' && intent.status !== 'abandoned' && !retryAt) await store.removeItem(network)
    const { amount, outcome } = await proviso.review(intent)
    const news = outcome && intent.status === 'confirmed' ? `Swap ${amount} done. ${outcome}` : intent.summary
    console.log(`${network}: ${intent.status}: ${news} ${intent.refusal?.detail ?? ''}`.trimEnd())
    return retryAt
  } catch (error) {
    if (!isRefusedForGood(error)) throw error
    // What was released holds its budget until it is cancelled.
    if (latest?.actions.includes('cancel')) await proviso.cancel(await proviso.review(latest))
    await store.removeItem(network)
    throw error
  }
}

function isRefusedForGood(error: unknown): boolean {
  if (!(error instanceof ProvisoError) || error.mayStillBePaid !== false) return false
  return error.status === 422 ? !error.params.retryAt : error.code === 'transaction_mismatch'
}

async function run(network: NetworkId, pair: readonly string[]): Promise<never> {
  console.log(`${network}: watching ${pair.join(' and ')}.`)
  for (;;) {
    const retryAt = await rebalance(network, pair).catch((error: unknown) => {
      if (!(error instanceof ProvisoError)) throw error
      const waitSeconds = Math.ceil(msUntilNextTry(error.params.retryAt) / 1000)
      console.log(`${network}: ${error.code}: ${error.message} Next try in ${waitSeconds} s.`)
      return error.params.retryAt
    })
    await sleep(msUntilNextTry(retryAt))
  }
}

function msUntilNextTry(retryAt: unknown): number {
  const untilBudgetMs = typeof retryAt === 'string' ? Date.parse(retryAt) - Date.now() : 0
  return Math.min(Math.max(ROUND_MS, untilBudgetMs), LONGEST_TIMER_MS)
}

function worth({ usd }: Holding): number {
  return Number(usd)
}

for (const { id, realm, assets, pairs } of (await proviso.api.getNetworks({ patienceMs: START_PATIENCE_MS })).items) {
  const native = assets[0]?.symbol ?? ''
  // DeepBook's pool on Sui's testnet trades a test dollar of its own.
  const dollar = ['USDC', 'DBUSDC'].find((symbol) =>
    pairs.some((pair) => pair.includes(native) && pair.includes(symbol)),
  )
  if (realm === 'testnet' && dollar) void run(id, [native, dollar])
  else console.log(`${id}: not traded, since it is a mainnet or no ${native}/USDC pool answered.`)
}
