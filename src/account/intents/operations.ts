import { movementOf } from '../../../intents/kinds/index.ts'
import { OPEN_STATUSES } from '../../../intents/lifecycle.ts'
import { Problem } from '../../../intents/problem.ts'
import { PAYMENTS } from '../../../words/en/payments.ts'
import { SPONSOR } from '../../../words/en/sponsor.ts'
import { translated } from '../../../words/voice.ts'
import type { Page, PageQuery } from '../../protocol/common.ts'
import type { RouteInput } from '../../protocol/contracts.ts'
import type { Intent } from '../../protocol/intents.ts'
import type { Context } from '../common/context.ts'
import { commitOnce, hasOwnIdempotencyKey } from '../common/idempotency.ts'
import { intentFilter, visibleIntent } from '../keys/visibility.ts'
import { haltOn } from '../lifecycle/halts.ts'
import { isOwnedByCaller } from '../lifecycle/next-steps.ts'
import { pollSoon, waitFor } from '../settlement/wait.ts'
import { type IntentRecord, stageOf, wrongStatus } from '../store/intent-record.ts'
import { filteredPage, mapPage } from '../store/record-table.ts'
import { cancel, decline, offerVoids } from './cancel.ts'
import { viewOf, viewUnlessRefused } from './intent-view.ts'
import { propose, quote } from './propose.ts'
import { release } from './release.ts'
import { retry } from './retry.ts'
import { submit } from './submit.ts'

export async function proposeIntent(context: Context, { query, body }: RouteInput<'proposeIntent'>): Promise<Intent> {
  const mayRepeat = hasOwnIdempotencyKey(context)
  const proposal = { request: body, source: 'api', doubts: [], mayRepeat, isDraft: query.release === false } as const
  return viewUnlessRefused(context, await (query.dryRun ? quote : propose)(context, proposal))
}

export function listIntents(context: Context, { query }: RouteInput<'listIntents'>): Page<Intent> {
  const { status, open } = query
  const isOpenClause = `status IN (${OPEN_STATUSES.map((name) => `'${name}'`).join(', ')})`
  const clauses = [
    status && 'status = ?',
    open === true && `is_live = 1 AND ${isOpenClause}`,
    open === false && `NOT ${isOpenClause}`,
  ]
  const filter = clauses.filter(Boolean).join(' AND ') || undefined
  const read = (part: PageQuery): Page<IntentRecord> =>
    context.store.intents.page(part, filter, ...(status ? [status] : []))
  const page = filteredPage(read, query, intentFilter(context))
  return mapPage(page, (intent) => viewOf(context, intent))
}

export async function getIntent(context: Context, { params, query }: RouteInput<'getIntent'>): Promise<Intent> {
  // Someone is watching, so the next read should not have to wait for the alarm's back-off.
  pollSoon(context, visibleIntent(context, params.id))
  return viewOf(context, await waitFor(context, params.id, query.wait ?? 0))
}

export async function releaseIntent(context: Context, { params }: RouteInput<'releaseIntent'>): Promise<Intent> {
  const intent = await release(context, ownIntent(context, params.id).id)
  const { status } = intent
  if (status === 'cancelled' || status === 'expired') throw wrongStatus(intent, 'released')
  // Releasing before any approval is the caller's error. A caller whose approval was lost is shown the new status.
  if (status === 'awaiting_approval' && !intent.hasLostApproval) throw wrongStatus(intent, 'released')
  const halt = stageOf(intent) === 'in_flight' && haltOn(context, intent.terms)
  if (halt) throw Problem.from(halt)
  if (context.idempotency) commitOnce(context, () => intent.id)
  return viewUnlessRefused(context, intent)
}

export async function submitIntent(
  context: Context,
  { params, query, body }: RouteInput<'submitIntent'>,
): Promise<Intent> {
  await submit(context, ownIntent(context, params.id), body.signed)
  return viewOf(context, await waitFor(context, params.id, query.wait ?? 0))
}

export function declineIntent(context: Context, { params }: RouteInput<'declineIntent'>): Intent {
  return viewOf(context, decline(context, ownIntent(context, params.id).id))
}

export async function retryIntent(context: Context, { params }: RouteInput<'retryIntent'>): Promise<Intent> {
  return viewOf(context, await retry(context, ownIntent(context, params.id).id))
}

export async function cancelIntent(context: Context, { params }: RouteInput<'cancelIntent'>): Promise<Intent> {
  const toVoid = cancel(context, ownIntent(context, params.id).id)
  const warnings: Intent['warnings'] = []
  try {
    if (toVoid) await offerVoids(context, toVoid)
  } catch (error) {
    if (!(error instanceof Problem)) throw error
    warnings.push({
      code: 'no_voids_yet',
      detail: `${PAYMENTS.couldStillLand} ${error.message} ${PAYMENTS.cancelAgain}`,
    })
  }
  const view = viewOf(context, ownIntent(context, params.id))
  const isLeftOpen = toVoid && view.status === 'abandoned' && view.next === 'none'
  if (isLeftOpen && warnings.length === 0 && ownIntent(context, toVoid.id).release?.voids.length === 0) {
    const isSponsored = movementOf(view.terms).fee.payer === 'sponsor'
    warnings.push({ code: 'no_void', detail: isSponsored ? SPONSOR.endsByItself : PAYMENTS.noVoid })
  }
  return { ...view, warnings: [...view.warnings, ...warnings.map((warning) => translated(context.voice, warning))] }
}

function ownIntent(context: Context, id: string): IntentRecord {
  const intent = visibleIntent(context, id)
  if (!isOwnedByCaller(context, intent)) {
    throw new Problem('forbidden', 'An API key acts only on the intents that it proposed.')
  }
  return intent
}
