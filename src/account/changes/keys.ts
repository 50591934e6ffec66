import { bytesToHex, randomBytes } from '@noble/hashes/utils.js'
import { cleanName } from '../../../intents/contact-name.ts'
import { sha256Hex } from '../../../intents/digest.ts'
import { Problem } from '../../../intents/problem.ts'
import { DAY_MS } from '../../../intents/time.ts'
import { formatApiKey } from '../../protocol/api-key.ts'
import type { ChangeOf } from '../../protocol/changes.ts'
import type { Page } from '../../protocol/common.ts'
import type { RouteInput } from '../../protocol/contracts.ts'
import type { ApiKey } from '../../protocol/keys.ts'
import type { Context } from '../common/context.ts'
import { found } from '../common/found.ts'
import { newId } from '../common/ids.ts'
import { resolveRecipient } from '../contacts/recipient.ts'
import { type KeyRecord, keyStatus } from '../store/keys.ts'
import { keyView } from './change-view.ts'
import { applyAtOnce, askForCode, assertRoomToWait, cancelWaiting, commitChange } from './changes.ts'
import { assertKnownAssets, assertUnderCeilings } from './policy.ts'

const SECRET_BYTES = 24
const MAX_KEYS = 100

/** Lists keys still in their cooling-off too, or an owner who revokes every listed key would miss those. */
export function listKeys(context: Context, { query }: RouteInput<'listKeys'>): Page<ApiKey> {
  const oldestFirst = allKeys(context).sort((a, b) => a.createdAt.localeCompare(b.createdAt))
  const end = Math.min(Number(query.cursor ?? Infinity), oldestFirst.length)
  const start = Math.max(0, end - query.limit)
  return { items: oldestFirst.slice(start, end).reverse(), next: start > 0 ? String(start) : null }
}

export function createKey(context: Context, { body }: RouteInput<'createKey'>): ChangeOf<ApiKey> {
  const id = newId('key')
  const secret = formatApiKey(context.accountId, bytesToHex(randomBytes(SECRET_BYTES)))
  const change = commitChange<ApiKey>(context, () => {
    const { realm, policy } = body
    assertRoomToWait(context)
    assertRoomForKey(context)
    assertUnderCeilings(context, realm, policy)
    assertKnownAssets(context, policy)
    const contacts = policy.contacts?.map((idOrName) => resolveRecipient(context, idOrName).id)
    const createdAtMs = context.now()
    const key = {
      id,
      name: cleanName(body.name),
      realm,
      policy: contacts ? { ...policy, contacts } : policy,
      secretHash: sha256Hex(secret),
      isRevoked: false,
      createdAtMs,
      expiresAtMs: createdAtMs + body.expiresInDays * DAY_MS,
    }
    return askForCode(context, { kind: 'key', key })
  })
  const isReplay = change.result.id !== id
  return isReplay ? change : { ...change, result: { ...change.result, secret } }
}

export function revokeKey(context: Context, { params: { id } }: RouteInput<'revokeKey'>): ChangeOf<ApiKey> {
  return commitChange(context, () => {
    const key = found(context.store.keys.get(id) ?? pendingKeys(context).find((pending) => pending.id === id), 'key')
    cancelWaiting(context, (action) => action.kind === 'key' && action.key.id === id)
    return applyAtOnce(context, { kind: 'key_revocation', key })
  })
}

function assertRoomForKey(context: Context): void {
  if (allKeys(context).filter(({ status }) => status === 'active' || status === 'pending').length < MAX_KEYS) return
  throw new Problem('limit_reached', `An account has at most ${MAX_KEYS} API keys, in force or waiting. Revoke some.`)
}

function allKeys(context: Context): ApiKey[] {
  return [
    ...context.store.keys.where('TRUE ORDER BY seq').map((key) => keyView(key, keyStatus(key, context.now()))),
    ...pendingKeys(context).map((key) => keyView(key, 'pending')),
  ]
}

function pendingKeys({ store }: Context): KeyRecord[] {
  return store.changes.waiting().flatMap(({ action }) => (action.kind === 'key' ? [action.key] : []))
}
