import { Problem } from '../../../intents/problem.ts'
import type { ApprovalItem, Change } from '../../protocol/changes.ts'
import type { RouteInput, RouteReply } from '../../protocol/contracts.ts'
import type { Intent } from '../../protocol/intents.ts'
import { changeView } from '../changes/change-view.ts'
import { approveChange, isApprovable } from '../changes/changes.ts'
import { audit } from '../common/audit.ts'
import type { Context } from '../common/context.ts'
import { found } from '../common/found.ts'
import { commitOnce } from '../common/idempotency.ts'
import { viewOf } from '../intents/intent-view.ts'
import { releaseInOrder } from '../intents/release.ts'
import { moveTo } from '../lifecycle/transitions.ts'
import { newApproval, wrongStatus } from '../store/intent-record.ts'
import { alreadyEnrolled, newRecoveryCodes, requireAuthenticator } from './authenticator.ts'
import { assertNotLocked, useCode } from './codes.ts'
import { seal, unseal } from './sealing.ts'

export async function approve(context: Context, { body }: RouteInput<'approve'>): Promise<RouteReply<'approve'>> {
  commitOnce(context, () => {
    const authenticator = requireAuthenticator(context)
    const { sealedSecret } = authenticator
    const problem = checkThenUseCode(context, sealedSecret, body.code, body.items)
    if (problem) return problem
    // Sealing it afresh moves it to the operator's newest key.
    context.store.profile.update({
      authenticator: { ...authenticator, sealedSecret: seal(context, unseal(context, sealedSecret)) },
    })
    approveAll(context, body.items)
    return true
  })
  return { items: await releaseAll(context, body.items) }
}

export async function confirmTotp(
  context: Context,
  { body }: RouteInput<'confirmTotp'>,
): Promise<RouteReply<'confirmTotp'>> {
  const { profile } = context.store
  const recoveryCodes = commitOnce<string[]>(
    context,
    () => {
      const { authenticator, enrollingSecret } = profile.get()
      if (authenticator) throw alreadyEnrolled()
      if (!enrollingSecret) throw new Problem('totp_not_enrolled', 'Start enrolling first, to get a secret.')
      const problem = checkThenUseCode(context, enrollingSecret, body.code, body.items)
      if (problem) return problem
      const { recoveryCodes, recoveryCodeHashes } = newRecoveryCodes()
      profile.update({ authenticator: { sealedSecret: enrollingSecret, recoveryCodeHashes }, enrollingSecret: null })
      audit(context, 'totp.enrolled', null, {})
      approveAll(context, body.items)
      return recoveryCodes
    },
    { withoutSecrets: () => [] },
  )
  return { recoveryCodes, items: await releaseAll(context, body.items) }
}

/** Digests come first, so that a stale one costs neither a code nor a guess. */
function checkThenUseCode(
  context: Context,
  sealedSecret: string,
  code: string,
  items: readonly ApprovalItem[],
): Problem | null {
  const { intents, changes } = context.store
  assertNotLocked(context)
  for (const { id, digest } of items) {
    const item = found(intents.get(id) ?? changes.get(id), 'intent or change')
    if (item.digest !== digest) {
      throw new Problem('digest_mismatch', 'That is not the digest of this item. Read it again before approving.', {
        id,
      })
    }
  }
  return useCode(context, sealedSecret, code)
}

/** If one item is out of turn this throws, which gives the code back. */
function approveAll(context: Context, items: readonly ApprovalItem[]): void {
  const { intents, changes } = context.store
  for (const id of new Set(items.map((item) => item.id))) {
    const intent = intents.get(id)
    if (intent) {
      if (intent.status !== 'awaiting_approval') throw wrongStatus(intent, 'approved')
      moveTo(context, { ...intent, approval: newApproval('code', context.now()) }, 'approved')
    } else {
      const change = found(changes.get(id), 'change')
      if (!isApprovable(change)) throw wrongStatus(change, 'approved')
      approveChange(context, change)
    }
  }
}

async function releaseAll(context: Context, items: readonly ApprovalItem[]): Promise<(Intent | Change)[]> {
  const { intents, changes } = context.store
  const intentIds = items.map(({ id }) => id).filter((id) => intents.get(id))
  await releaseInOrder(context, intentIds)
  return items.flatMap<Intent | Change>(({ id }) => {
    const [intent, change] = [intents.get(id), changes.get(id)]
    if (intent) return viewOf(context, intent)
    return change ? changeView(context, change) : []
  })
}
