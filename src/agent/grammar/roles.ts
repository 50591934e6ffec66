import type { Draft, Slots } from '../draft.ts'
import type { Phrases, Quantity } from './clause.ts'

export const VERBS = ['send', 'swap', 'spend', 'buy'] as const
export type Verb = (typeof VERBS)[number]

/** What the phrases mean after a verb, or undefined if the verb has no use for one of them. */
export function draftFor(verb: Verb, phrases: Phrases): Draft | undefined {
  const slots = verb === 'send' ? transferSlots(phrases) : swapSlots(verb, phrases)
  return slots && { kind: verb === 'send' ? 'transfer' : 'swap', ...slots }
}

function transferSlots(phrases: Phrases): Slots | undefined {
  const sent = joined(phrases.object, phrases.with, phrases.in)
  if (!sent || phrases.into) return undefined
  return filled({ ...sent, recipient: phrases.recipient, networks: phrases.networks })
}

function swapSlots(verb: Verb, phrases: Phrases): Slots | undefined {
  const { object, into, networks } = phrases
  const sold = verb === 'buy' ? joined(into, phrases.with) : joined(object, phrases.with)
  const bought = verb === 'buy' ? joined(object, phrases.in) : joined(into, phrases.in)
  if (!sold || !bought || phrases.recipient || phrases.each) return undefined
  if (verb === 'buy' && into && phrases.with) return undefined
  if (verb === 'spend' && !bought.asset) return undefined
  // Two amounts name a price, and a share is of what one has.
  if (bought.amount && (sold.amount || bought.amount.unit === 'percent')) return undefined
  const amount = sold.amount ?? bought.amount
  const isOfBought = bought.amount?.unit === 'asset'
  return filled({
    asset: sold.asset,
    buy: bought.asset,
    networks,
    amount: amount && isOfBought ? { ...amount, of: 'buy' } : amount,
  })
}

/** "$20 … in ETH" is one quantity; two amounts or two assets are not. */
function joined(...parts: (Quantity | undefined)[]): Quantity | undefined {
  const amounts = parts.flatMap((part) => part?.amount ?? [])
  const assets = [...new Set(parts.flatMap((part) => part?.asset ?? []))]
  return amounts.length > 1 || assets.length > 1 ? undefined : { amount: amounts[0], asset: assets[0] }
}

export function filled(slots: Slots): Slots {
  return Object.fromEntries(Object.entries(slots).filter(([, value]) => value !== undefined))
}
