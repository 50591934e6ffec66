import { isNearCopy } from '../../../intents/address-likeness.ts'
import { deniedAddress } from '../../../intents/deny-list.ts'
import { Problem } from '../../../intents/problem.ts'
import type { Context } from '../common/context.ts'
import type { ContactRecord } from '../store/contacts.ts'

const MAX_CONTACTS = 5000

/** Throws if the address book is full, or if this contact's name or address could be mistaken for another. */
export function assertFitsBook({ store: { contacts, profile }, controls }: Context, contact: ContactRecord): void {
  const before = contacts.get(contact.id)
  if (!before && contacts.count() >= MAX_CONTACTS) {
    throw new Problem('limit_reached', `The address book holds at most ${MAX_CONTACTS} contacts.`)
  }

  const namesake = contacts.lookingLike(contact.name).find(({ id }) => id !== contact.id)
  if (namesake) {
    throw new Problem('name_taken', `That name looks the same as ${namesake.name}, who is in the book.`, {
      contact: namesake.id,
    })
  }

  const known = Object.values(before?.addresses ?? {}).map(({ address }) => address)
  const given = Object.values(contact.addresses).map(({ address }) => address)
  for (const [network, { address }] of Object.entries(contact.addresses)) {
    if (known.includes(address)) continue
    if (controls.isDenied(address)) throw deniedAddress()
    const isCopyOf = (other: string): boolean => isNearCopy(address, other)
    const original = contacts.addressesLike(address).find((stored) => stored.address !== address)
    const owner = original ? contacts.get(original.contactId) : given.some(isCopyOf) ? contact : undefined
    if (!owner && !Object.values(profile.get().wallets).some(isCopyOf)) continue
    const detail = `That address looks like ${owner ? `${owner.name}'s` : 'your own'} but is not the same. Scammers plant such copies in a wallet's history.`
    throw new Problem('lookalike_address', detail, { network, contact: original?.contactId ?? null })
  }
}
