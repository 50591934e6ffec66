import type { Chain, Controller } from '../../../chains/chain.ts'
import { withTimeout } from '../../../chains/nodes/timeout.ts'
import type { NetworkId } from '../../../intents/catalogue/index.ts'
import { byRecipient } from '../../../intents/movement.ts'
import type { Network } from '../../../intents/network.ts'
import type { TransferTerms } from '../../../intents/terms.ts'
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { Warning } from '../../protocol/intents.ts'
import type { Context } from '../common/context.ts'
import type { Cautions } from '../store/intent-record.ts'
import type { Resolved } from './resolve.ts'

/** Another network's trouble must not hold up a payment on this one for long. */
const OTHER_NETWORK_TIMEOUT_MS = 2 * SECOND_MS
/** Bounds the search for an earlier payment, which no index serves. */
const MAX_INTENTS_SEARCHED = 1000
const NEVER_MS = Number.MAX_SAFE_INTEGER

const NO_CAUTIONS: Cautions = { doubts: [], warnings: [] }

interface Control {
  /** Who controls the address on the network that is paid. */
  readonly here: Controller | null
  readonly elsewhere: readonly { readonly network: Network; readonly controller: Controller | null }[]
  /** How long this can be relied on. */
  readonly validForMs: number
}

/** Checks a recipient's address, concurrently with the payment's own reads. `found` is set once `done` resolves. */
export class RecipientCheck {
  found: Cautions = NO_CAUTIONS
  readonly done: Promise<void>

  constructor(context: Context, resolved: Resolved) {
    this.done = cautionsAbout(context, resolved).then((found) => {
      this.found = found
    })
    // If the payment's own reads fail first, nobody awaits this.
    this.done.catch(() => {})
  }
}

function cautionsAbout(context: Context, { request: { network }, recipient }: Resolved): Promise<Cautions> {
  return byRecipient(recipient, {
    sender: async () => NO_CAUTIONS,
    contact: (to) => sharedCautions(context, network, to),
  })
}

async function sharedCautions(context: Context, network: NetworkId, to: TransferTerms['to']): Promise<Cautions> {
  const { recipientChecks } = context.underWay
  const key = [network, to.contact, to.address].join()
  const check =
    recipientChecks.get(key) ?? readCautions(context, network, to).finally(() => recipientChecks.delete(key))
  recipientChecks.set(key, check)
  return check
}

/** An address that gave no cause for caution is remembered, so that later payments ask no node about it. */
async function readCautions(
  context: Context,
  networkId: NetworkId,
  { contact, address }: TransferTerms['to'],
): Promise<Cautions> {
  const { contacts } = context.store
  const saved = contacts.get(contact)?.addresses[networkId]
  if (context.now() < (saved?.recheckAtMs ?? 0)) return NO_CAUTIONS

  const chain = await context.chain(networkId)
  const { network } = chain
  const mayBeTypo = !saved?.hasChecksum && saved?.recheckAtMs === undefined
  const [{ here, elsewhere, validForMs }, isEmpty] = await Promise.all([
    readControl(context, chain, address, mayBeTypo),
    // This read is only for a warning, so its failure stops no payment.
    mayBeTypo && holdsNothing(chain, address).catch(() => true),
  ])
  const deployedOn = elsewhere.find(({ controller }) => controller === 'contract')?.network
  if (deployedOn) return { doubts: [contractElsewhere(deployedOn, network)], warnings: [] }
  const isUnused = isEmpty && !here && !elsewhere.some(({ controller }) => controller)
  if (isUnused && !wasPaid(context, address)) return { doubts: [], warnings: [unusedAddress(network)] }

  const recheckAtMs = Math.min(context.now() + validForMs, NEVER_MS)
  context.commit(() => contacts.setRecheck(contact, networkId, address, recheckAtMs))
  return NO_CAUTIONS
}

async function readControl(context: Context, chain: Chain, address: string, mayBeTypo: boolean): Promise<Control> {
  const { id, family } = chain.network
  const others = context.config.catalogue.filter((network) => network.family === family && network.id !== id)
  if (!chain.controllerOf) return { here: null, elsewhere: [], validForMs: Infinity }
  if (others.length === 0 && !mayBeTypo) return { here: null, elsewhere: [], validForMs: DAY_MS }

  const asking = Promise.allSettled(
    others.map(async (network) => {
      const other = await context.chain(network.id)
      const controller = await withTimeout(OTHER_NETWORK_TIMEOUT_MS, (signal) =>
        Promise.race([other.controllerOf?.(address) ?? null, rejectOnAbort(signal)]),
      )
      return { network, controller }
    }),
  )
  const here = await chain.controllerOf(address)
  if (here) return { here, elsewhere: [], validForMs: Infinity }
  const elsewhere = (await asking).flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []))
  // A key is the same on every network. An address that shows neither may yet get a contract on one of them.
  if (elsewhere.some(({ controller }) => controller === 'key')) return { here, elsewhere, validForMs: Infinity }
  return { here, elsewhere, validForMs: elsewhere.length === others.length ? DAY_MS : MINUTE_MS }
}

function rejectOnAbort(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
}

async function holdsNothing(chain: Chain, address: string): Promise<boolean> {
  const { balances, locked = {} } = await chain.funds(address, chain.network.assets, [])
  return Object.values(balances).every((amount) => amount === 0n) && Object.values(locked).flat().length === 0
}

/** An exchange sweeps its deposit addresses, so one that was paid can be empty again. */
function wasPaid({ store }: Context, address: string): boolean {
  const clause = `seq > (SELECT max(seq) FROM intents) - ? AND status = 'confirmed'
    AND record ->> '$.terms.to.address' = ? LIMIT 1`
  return store.intents.where(clause, MAX_INTENTS_SEARCHED, address).length > 0
}

function contractElsewhere(deployedOn: Network, paidOn: Network): Warning {
  return {
    code: 'contract_on_other_network',
    detail: `This address is a contract on ${deployedOn.name}, such as a Safe, but there is none at it on ${paidOn.name}. Money sent there may be lost. Ask the recipient which network to use.`,
  }
}

function unusedAddress({ name }: Network): Warning {
  return {
    code: 'unused_address',
    detail: `This address shows no sign of use on ${name}, and has no checksum that would catch a typo. Check it with the recipient, or send a small amount first.`,
  }
}
