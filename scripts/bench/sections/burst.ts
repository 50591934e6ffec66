import { MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { NewUser } from '../../../src/sandbox/control-schemas.ts'
import type { DefaultNetwork } from '../../../src/sandbox/sandbox.ts'
import { type Conditions, DISTANT, NOTHING_FINAL, type Traffic } from '../link.ts'
import { atOnce, interleave, type Summary } from '../measure.ts'
import { connectPeers } from '../peers.ts'
import { figure, type Options, type Row, ratio, type Table, verdict, withSpread } from '../report.ts'
import { type Rig, withRig } from '../rig.ts'
import { execute, transferOn, type User } from '../user.ts'

const TRANSFERS = 100
const DELAY_MS = 200
const LEAST_LEAD_OVER_GOAT = 40
const MANY_ON_SUI = 200
const MOST_HOST_REQUESTS = 5
/** About what a wallet that pays once a second has waiting, over Base's 15 minutes to finality. */
const UNFINAL_PAYMENTS = 1000
/** A trial takes seconds, and varies little. */
const MAX_ROUNDS = 5

interface Wallet {
  readonly name: string
  readonly network: DefaultNetwork
  readonly mostSlowdown: number
  readonly holds?: NewUser
}

const EVM: Wallet = { name: 'base-sepolia', network: 'base-sepolia', mostSlowdown: 4 }
const SOLANA: Wallet = { name: 'solana-devnet', network: 'solana-devnet', mostSlowdown: 4 }
const ON_SUI: readonly Wallet[] = [
  { name: 'sui-testnet, one coin each of USDC and SUI', network: 'sui-testnet', mostSlowdown: 10 },
  { name: 'sui-testnet, one USDC coin', network: 'sui-testnet', mostSlowdown: 10, holds: { gas: false } },
]

type Burst = Traffic & { readonly hostRequests: number }
/** `undelayed` is the burst with the node on this machine, which leaves only the CPU's share. */
type Comparison = Record<'one' | 'many' | 'undelayed', Summary<Burst>>

export async function burst(options: Options): Promise<Table[]> {
  const rounds = Math.min(options.rounds, MAX_ROUNDS)
  const onEvm = await compare(EVM, rounds)
  const rows = [rowOf(EVM, onEvm)]
  for (const wallet of [SOLANA, ...ON_SUI]) rows.push(rowOf(wallet, await compare(wallet, rounds)))
  const requestRows: Row[] = []
  for (const wallet of ON_SUI) requestRows.push(await countHostRequests(wallet))
  return [
    { title: `${TRANSFERS} transfers at once from one wallet, all confirmed, node ${DELAY_MS} ms away`, rows },
    { title: 'The same on EVM, beside GOAT', rows: [await besideGoat(onEvm.many, rounds)] },
    { title: `The same, with ${UNFINAL_PAYMENTS} or more payments awaiting finality`, rows: [await whileBusy(rounds)] },
    { title: `Requests to the host for ${MANY_ON_SUI} at once`, rows: requestRows },
  ]
}

function compare(wallet: Wallet, rounds: number): Promise<Comparison> {
  return withRig({ networks: [wallet.network] }, async (rig) => {
    // A burst rearranges a Sui wallet's coins, which would make the next one easier.
    const regular = ON_SUI.includes(wallet) ? undefined : await rig.newUser()
    const trial =
      (count: number, delayMs = DELAY_MS) =>
      async (): Promise<Burst> => {
        const paid = await payAtOnce(rig, wallet, regular ?? (await rig.newUser(wallet.holds)), count, delayMs)
        // They become final, so that following them takes nothing from the next trial.
        await rig.control.advance(MINUTE_MS / SECOND_MS)
        return paid
      }
    return interleave(rounds, { one: trial(1), many: trial(TRANSFERS), undelayed: trial(TRANSFERS, 0) })
  })
}

async function payAtOnce(
  { link }: Pick<Rig, 'link'>,
  { network }: Wallet,
  user: User,
  count: number,
  delayMs = DELAY_MS,
): Promise<Burst> {
  let hostRequests = 0
  const device = await user.device(() => hostRequests++)
  // Each has its own amount, so that no two simulations are the same call.
  const pay = (index: number): Promise<unknown> => execute(device, transferOn(network, `1.${index}1`))
  const traffic = await link.watch({ ...conditionsOn(network), delayMs }, () => atOnce(count, pay))
  return { ...traffic, hostRequests }
}

function conditionsOn(network: DefaultNetwork): Conditions {
  return { ...(network === EVM.network ? NOTHING_FINAL : DISTANT), delayMs: DELAY_MS }
}

function rowOf({ name, mostSlowdown }: Wallet, { one, many, undelayed }: Comparison): Row {
  const slowdown = many.ms.median / one.ms.median
  return {
    Wallet: name,
    'One, ms': withSpread(one.ms),
    [`${TRANSFERS}, ms`]: withSpread(many.ms),
    'With no delay, ms': figure(undelayed.ms.median),
    'Round trips': `${figure(one.roundTrips.median)} and ${figure(many.roundTrips.median)}`,
    Requests: figure(many.requests.median),
    Calls: figure(many.calls.median),
    'To the host': figure(many.hostRequests.median),
    Ratio: ratio(slowdown),
    Target: verdict(ratio(mostSlowdown), slowdown <= mostSlowdown),
  }
}

/** GOAT's transfers take each other's nonces unless each waits for the last, so one is timed and multiplied. */
function besideGoat(proviso: Summary<Burst>, rounds: number): Promise<Row> {
  return withRig({ networks: ['base-sepolia'] }, async (rig) => {
    const peers = await connectPeers(rig)
    const trial = (): Promise<Traffic> => rig.link.watch(conditionsOn(EVM.network), () => peers.goat())
    const { goat } = await interleave(rounds, { goat: trial })
    const lead = (TRANSFERS * goat.ms.median) / proviso.ms.median
    return {
      'GOAT, ms each': withSpread(goat.ms),
      [`${TRANSFERS} in turn, ms`]: figure(TRANSFERS * goat.ms.median),
      'Proviso, ms': figure(proviso.ms.median),
      "GOAT's speed": ratio(lead),
      Target: verdict(ratio(LEAST_LEAD_OVER_GOAT), lead >= LEAST_LEAD_OVER_GOAT),
    }
  })
}

function whileBusy(rounds: number): Promise<Row> {
  return withRig({ networks: [EVM.network] }, async (rig) => {
    const regular = await rig.newUser()
    for (let paid = 0; paid < UNFINAL_PAYMENTS; paid += TRANSFERS) await payAtOnce(rig, EVM, regular, TRANSFERS, 0)
    const { idle, busy } = await interleave(rounds, {
      idle: async () => payAtOnce(rig, EVM, await rig.newUser(), TRANSFERS),
      busy: () => payAtOnce(rig, EVM, regular, TRANSFERS),
    })
    return {
      'With none, ms': withSpread(idle.ms),
      'With them, ms': withSpread(busy.ms),
      Ratio: ratio(busy.ms.median / idle.ms.median),
    }
  })
}

function countHostRequests(wallet: Wallet): Promise<Row> {
  return withRig({ networks: [wallet.network] }, async (rig) => {
    const { hostRequests } = await payAtOnce(rig, wallet, await rig.newUser(wallet.holds), MANY_ON_SUI)
    const each = hostRequests / MANY_ON_SUI
    return {
      Wallet: wallet.name,
      Requests: figure(hostRequests),
      'For each': figure(each),
      Target: verdict(`${MOST_HOST_REQUESTS}`, each <= MOST_HOST_REQUESTS),
    }
  })
}
