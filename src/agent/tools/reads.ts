import { plainName } from '../../../intents/contact-name.ts'
import { movementOf } from '../../../intents/kinds/index.ts'
import type { Status } from '../../../intents/lifecycle.ts'
import { noteLocked } from '../../../intents/locked-funds.ts'
import { byRecipient } from '../../../intents/movement.ts'
import { REALMS } from '../../../intents/network.ts'
import type { Intent } from '../../protocol/intents.ts'
import type { ToolReply } from '../../protocol/messages.ts'
import type { Read } from '../step.ts'
import { listed } from '../wording.ts'
import type { World } from '../world.ts'
import { namedNetworks } from './preconditions.ts'

const ACTIVITY_SHOWN = 5

/** One reading of the account, twice: in the host's words for a person, and as the little that a model needs. */
export interface ReadResult {
  readonly text: string
  readonly result: ToolReply['result']
}

const STATUS_TEXT: Readonly<Record<Status, string>> = {
  awaiting_approval: 'Waiting for your code',
  approved: 'Approved, not yet sent',
  awaiting_signature: 'Waiting for your wallet to sign',
  submitted: 'Sent to the network, not yet confirmed',
  abandoned: 'Given up, but it could still land',
  confirmed: 'Confirmed',
  failed: 'Failed on the network',
  unresolved: 'Outcome unknown',
  refused: 'Refused',
  cancelled: 'Cancelled',
  expired: 'Expired, nothing moved',
}

export function read(request: Read, world: World): Promise<ReadResult> {
  return { balances, limits, contacts, activity }[request.subject](request, world)
}

async function balances({ asset, networks }: Read, { account, catalogue }: World): Promise<ReadResult> {
  const named = namedNetworks(catalogue, networks)
  const asked = named.filter(({ assets }) => !asset || assets.some(({ symbol }) => symbol === asset))
  if (asked.length === 0) return { text: 'That asset is not one that I can see.', result: { balances: [] } }
  const { items, unavailable } = await account.balances(asked.length === 1 ? asked[0]?.id : undefined)
  const held = items.filter(
    (item) => asked.some(({ id }) => id === item.network) && (asset ? item.asset === asset : item.amount !== '0'),
  )
  const lines = asked.flatMap(({ id, name }) => {
    if (unavailable.includes(id)) return `${name}: out of reach just now.`
    const amounts = held
      .filter((item) => item.network === id)
      .map(
        (item) =>
          `${item.display} ${item.asset}${item.usd === null ? '' : ` ($${item.usd})`}${noteLocked(item.locked)}`,
      )
    return amounts.length > 0 ? `${name}: ${amounts.join(', ')}.` : []
  })
  return {
    text: lines.join('\n') || 'I found no funds.',
    result: {
      balances: held.map((item) => ({
        network: item.network,
        asset: item.asset,
        amount: item.display,
        usd: item.usd,
        ...(item.locked && { note: noteLocked(item.locked).trim() }),
      })),
      unavailable,
    },
  }
}

async function limits(_: Read, { account, catalogue }: World): Promise<ReadResult> {
  const all = await account.limits()
  const realms = REALMS.filter((realm) => catalogue.some((network) => network.realm === realm))
  const lines = realms.map((realm) => {
    const { perTransactionUsd, day, month, noCode } = all[realm]
    return (
      `On ${realm}s you may move $${perTransactionUsd} at a time. Left: $${day.remainingUsd} of $${day.limitUsd} in ` +
      `24 hours, $${month.remainingUsd} of $${month.limitUsd} in 30 days, and $${noCode.remainingUsd} without a code.`
    )
  })
  const results = realms.map((realm) => {
    const { perTransactionUsd, day, month, noCode } = all[realm]
    const left = { dayLeftUsd: day.remainingUsd, monthLeftUsd: month.remainingUsd, noCodeLeftUsd: noCode.remainingUsd }
    return [realm, { perTransactionUsd, ...left }]
  })
  return { text: lines.join('\n'), result: Object.fromEntries(results) }
}

async function contacts({ contact }: Read, { account, catalogue }: World): Promise<ReadResult> {
  const { items, hasMore } = contact
    ? { items: await account.payeesNear(contact), hasMore: false }
    : await account.payees()
  const lines = items.map(({ name, networks }) => {
    const on = catalogue.filter(({ id }) => networks.includes(id)).map((network) => network.name)
    return `${name}: ${listed(on) || 'no network that is on'}.`
  })
  return {
    text: [...lines, ...(hasMore ? ['The app lists the rest.'] : [])].join('\n') || 'I found no contacts.',
    result: { contacts: items.map(({ name, networks }) => ({ name, networks })), hasMore },
  }
}

async function activity({ contact }: Read, { account }: World): Promise<ReadResult> {
  const isWanted = ({ terms }: Intent): boolean =>
    !contact ||
    byRecipient(movementOf(terms).recipient, {
      sender: () => false,
      oneTime: () => false,
      contact: ({ name }) => plainName(name) === plainName(contact),
    })
  const intents = (await account.recentIntents()).filter(isWanted).slice(0, ACTIVITY_SHOWN)
  const lines = intents.map(({ status, summary, refusal }) =>
    [`${STATUS_TEXT[status]}:`, summary, refusal?.detail ?? []].flat().join(' '),
  )
  return {
    text: lines.join('\n') || 'I found nothing recent. The app has the whole history.',
    result: { activity: intents.map(intentResult) },
  }
}

/** What a model may know of an intent: no terms, since those hold addresses. */
export function intentResult({ status, next, summary, warnings, refusal, createdAt }: Intent): ToolReply['result'] {
  return { status, next, summary, at: createdAt, ...(warnings.length > 0 && { warnings }), ...refusal }
}
