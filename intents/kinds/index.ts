import type { Movement, RequestedMovement } from '../movement.ts'
import type { IntentRequest } from '../request.ts'
import type { Terms } from '../terms.ts'
import type { Kind } from './kind.ts'
import { SWAP } from './swap.ts'
import { TRANSFER } from './transfer.ts'

type KindName = IntentRequest['kind'] | Terms['kind']

/** A kind that is added to the request's or the terms' schema does not compile until it is listed here. */
export const KINDS: {
  readonly [Name in KindName]: Kind<Extract<IntentRequest, { kind: Name }>, Extract<Terms, { kind: Name }>>
} = { transfer: TRANSFER, swap: SWAP }

export const INTENT_KINDS = Object.keys(KINDS) as KindName[]

export function kindOf({ kind }: { readonly kind: KindName }): Kind<IntentRequest, Terms> {
  return KINDS[kind]
}

export function movementOf(terms: Terms): Movement {
  const movement = kindOf(terms).movementOf(terms)
  // The sender passes every check on recipients, so no kind may give that name to another address.
  const { recipient, from } = movement
  if (recipient.type === 'sender' && recipient.address !== from) throw new Error("The sender's address is another's.")
  return movement
}

export function requestedBy(request: IntentRequest): RequestedMovement {
  return kindOf(request).requestedBy(request)
}
