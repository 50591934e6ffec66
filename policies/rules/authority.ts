import { type RuleInput, refuse, type Verdict } from '../rule.ts'

export const FROZEN = refuse('frozen', 'The account is frozen. Its owner can unfreeze it with a code.')

export function notFrozen({ isFrozen }: RuleInput): Verdict {
  return isFrozen ? FROZEN : 'pass'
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
  if (terms.kind !== 'transfer' || terms.to.version === contactVersion) return 'pass'
  return refuse(
    'contact_changed',
    `${terms.to.name} has been edited or deleted since this was proposed. Propose it again.`,
    {
      contact: terms.to.contact,
    },
  )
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
  const assets = terms.kind === 'transfer' ? [terms.asset] : [terms.sell, terms.buy]
  const [verdict = 'pass'] = [
    ...outside('kinds', terms.kind, policy.kinds),
    ...outside('networks', terms.network, policy.networks),
    ...assets.flatMap((asset) => outside('assets', asset, policy.assets)),
    ...(terms.kind === 'transfer' ? outside('contacts', terms.to.contact, key?.policy.contacts, 'this recipient') : []),
  ]
  return verdict
}
