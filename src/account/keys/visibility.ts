import { movementOf } from '../../../intents/kinds/index.ts'
import { byRecipient } from '../../../intents/movement.ts'
import { type Context, callersKey } from '../common/context.ts'
import { found } from '../common/found.ts'
import type { IntentRecord } from '../store/intent-record.ts'

// A key that is limited to some contacts must learn nothing of the others, so it sees only what is its own. The
// person, and any other key, sees the whole account.

/** The calling key's id and contacts, if it is limited to some. */
export function limitedKey(context: Context): { readonly id: string; readonly contacts: readonly string[] } | null {
  const key = callersKey(context)
  return key?.policy.contacts ? { id: key.id, contacts: key.policy.contacts } : null
}

/** Which intents the caller may see. Undefined if it may see them all. */
export function intentFilter(context: Context): ((intent: IntentRecord) => boolean) | undefined {
  const key = limitedKey(context)
  if (!key) return undefined
  return ({ keyId, terms }) =>
    keyId === key.id &&
    byRecipient(movementOf(terms).recipient, {
      sender: () => true,
      oneTime: () => true,
      contact: ({ contact }) => key.contacts.includes(contact),
    })
}

/** Throws `not_found` for an intent that the caller may not see, as for another user's. */
export function visibleIntent(context: Context, id: string): IntentRecord {
  const intent = context.store.intents.get(id)
  return found(intent && (intentFilter(context)?.(intent) ?? true) ? intent : undefined, 'intent')
}
