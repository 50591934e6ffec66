import type { Chain } from '../../../chains/chain.ts'
import type { NetworkId } from '../../../intents/catalogue/index.ts'
import { type Destination, hasTags, tagsOf } from '../../../intents/destination.ts'
import { needsAnyAddress, type Recipient } from '../../../intents/movement.ts'
import { Problem } from '../../../intents/problem.ts'
import { NO_ANY_ADDRESS } from '../../../policies/rules/authority.ts'
import { type Context, callersKey } from '../common/context.ts'
import { assertFitToPay } from './address-book.ts'
import { visibleTo } from './recipient.ts'

/** Whom an address stands for: the contact who has it on this network, or else a one-time recipient. */
export function recipientAt(context: Context, { network, codec }: Chain, typed: Destination): Recipient {
  const address = codec.parseAddress(network, typed.address)
  const tags = tagsOf(typed)
  if (hasTags(tags) && !codec.checkTags) {
    throw new Problem('invalid_request', `to: A payment on ${network.name} carries no memo or references.`, {
      field: 'to',
    })
  }
  codec.checkTags?.(tags)

  const contact = visibleTo(context, context.store.contacts.withAddress(address)).find(
    ({ addresses }) => addresses[network.id as NetworkId]?.address === address,
  )
  const recipient: Recipient = contact
    ? { type: 'contact', contact: contact.id, version: contact.version, name: contact.name, address, ...tags }
    : { type: 'oneTime', address, ...tags }
  // The rules refuse this too, but only after nodes have been asked about an address of the key's choosing.
  const key = callersKey(context)
  if (key && !key.policy.anyAddress && needsAnyAddress(recipient)) throw Problem.from(NO_ANY_ADDRESS)
  if (!contact) assertFitToPay(context, network.id, address)
  return recipient
}
