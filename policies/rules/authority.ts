import { deniedAddress } from '../../intents/deny-list.ts'
import { movementOf } from '../../intents/kinds/index.ts'
import { byRecipient, needsAnyAddress, symbolsMoved } from '../../intents/movement.ts'
import { type RuleInput, refuse, type Verdict } from '../rule.ts'

export const FROZEN = refuse('frozen', 'The account is frozen. Its owner can unfreeze it with a code.')
export const SUSPENDED = refuse('suspended', 'Support has suspended this account, and only support can lift that.')

export const NO_ANY_ADDRESS = refuse('not_allowed', 'This API key pays only contacts, without a memo or references.', {
  field: 'anyAddress',
})

export function notFrozen({ isFrozen, isSuspended }: RuleInput): Verdict {
  if (isSuspended) return SUSPENDED
  return isFrozen ? FROZEN : 'pass'
}

export function notDenied({ isRecipientDenied }: RuleInput): Verdict {
  return isRecipientDenied ? deniedAddress().toRefusal() : 'pass'
}

export function keyInForce({ key }: RuleInput): Verdict {
  return key && !key.isActive ? refuse('key_revoked', 'The API key that proposed this is revoked or expired.') : 'pass'
}

export function sameWallet({ wallet, terms }: RuleInput): Verdict {
  return wallet === terms.from
    ? 'pass'
    : refuse('wallet_changed', 'The wallet has been replaced since this was proposed.')
}

export function sameContact({ terms, contactVersion }: RuleInput): Verdict {
  return byRecipient(movementOf(terms).recipient, {
    sender: (): Verdict => 'pass',
    oneTime: (): Verdict => 'pass',
    contact: ({ contact, name, version }): Verdict =>
      version === contactVersion
        ? 'pass'
        : refuse('contact_changed', `${name} has been edited or deleted since this was proposed. Propose it again.`, {
            contact,
          }),
  })
}

export function allowed({ terms, network, policy, key }: RuleInput): Verdict {
  const outside = (
    field: string,
    value: string,
    list: readonly string[] | null | undefined,
    label = value,
  ): Verdict[] =>
    list && !list.includes(value)
      ? [refuse('not_allowed', `The policy's ${field} do not include ${label}.`, { field, value, allowed: list })]
      : []

  if (key && key.realm !== network.realm) {
    return refuse('not_allowed', `This API key works on ${key.realm}s only.`, { field: 'realm', value: network.realm })
  }
  const movement = movementOf(terms)
  if (key && !key.policy.anyAddress && needsAnyAddress(movement.recipient)) return NO_ANY_ADDRESS
  const [verdict = 'pass'] = [
    ...outside('kinds', terms.kind, policy.kinds),
    ...outside('networks', terms.network, policy.networks),
    ...symbolsMoved(movement).flatMap((asset) => outside('assets', asset, policy.assets)),
    ...byRecipient(movement.recipient, {
      sender: () => [],
      oneTime: () => [],
      contact: ({ contact }) => outside('contacts', contact, key?.policy.contacts, 'this recipient'),
    }),
  ]
  return verdict
}
