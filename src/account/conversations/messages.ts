import { isPermanent, Problem } from '../../../intents/problem.ts'
import { PAYMENTS } from '../../../words/en/payments.ts'
import type { RouteInput } from '../../protocol/contracts.ts'
import type { Intent, Warning } from '../../protocol/intents.ts'
import type { MessageReply } from '../../protocol/messages.ts'
import type { Briefing, Mentions, MessagePlan } from '../../protocol/plan.ts'
import { actorName, type Context } from '../common/context.ts'
import { commitOnce, recall } from '../common/idempotency.ts'
import { newId } from '../common/ids.ts'
import { recordRefusal } from '../common/refusals.ts'
import { viewOf } from '../intents/intent-view.ts'
import { retryIntent } from '../intents/operations.ts'
import { propose } from '../intents/propose.ts'
import { brief } from './briefing.ts'
import { applyBrakes } from './effects.ts'
import { handOff } from './handoffs.ts'
import { endLease, takeLease } from './leases.ts'
import { wordReply } from './reply.ts'
import { saveTurn } from './turns.ts'
import { type Withdrawn, withdraw } from './withdrawals.ts'

const AFTER_RELEASE: Warning = {
  code: 'correction_after_release',
  detail: PAYMENTS.afterRelease,
}

export interface PlannedMessage {
  readonly conversation: string | undefined
  readonly plan: MessagePlan
  readonly locale?: string
  readonly isPrivate: boolean
  /** The ids of the intents that the conversation last proposed, as the agent was told them. */
  readonly lastProposed: readonly string[]
}

interface StoredPlan extends PlannedMessage {
  readonly conversation: string
  readonly withdrawn: Withdrawn
  /** The sentences that report the plan's freeze and cancellations. */
  readonly braked?: readonly string[]
}

type StoredReply = Omit<MessageReply, 'intents'> & { readonly intents: readonly string[] }

/** What a message's idempotency record holds: its plan, until the reply takes its place. */
type Progress = StoredPlan | StoredReply

/**
 * Each message makes two calls to the account, and this is the first. A retry gets the earlier reply, waiting for it if
 * the first try is still being planned.
 */
export async function openMessage(
  context: Context,
  { conversation, mentions }: { conversation: string | undefined; mentions: Mentions },
): Promise<{ reply: MessageReply } | { briefing: Briefing }> {
  for (;;) {
    const stored = recall<Progress>(context)
    if (stored) return { reply: await resume(context, stored) }
    const briefing = brief(context, conversation, mentions)
    const taken = takeLease(context)
    if (!taken) return { briefing }
    await context.underWay.nextWake(actorName(context), taken.key, taken.waitMs)
  }
}

/** The second call: stores the plan, then carries it out. */
export function runPlan(context: Context, message: PlannedMessage): Promise<MessageReply> {
  const { plan, conversation = newId('cv') } = message
  const stored = commitOnce<Progress>(context, () => {
    for (const refusal of plan.refusals) recordRefusal(context, 'agent', refusal)
    return {
      ...message,
      conversation,
      withdrawn: withdraw(context, plan.withdrawals),
      braked: applyBrakes(context, plan),
    }
  })
  endLease(context)
  return resume(context, stored)
}

async function resume(context: Context, stored: Progress): Promise<MessageReply> {
  return withIntents(context, 'plan' in stored ? await applyPlan(context, stored) : stored)
}

/** Carries out a stored plan. Concurrent calls are safe, since each step has an idempotency key of its own. */
async function applyPlan(context: Context, stored: StoredPlan): Promise<StoredReply> {
  const { conversation, plan, isPrivate, withdrawn } = stored
  const { planner, text, memory } = plan
  const outcomes = [...(await proposeAll(context, stored)), ...(await retryAll(context, plan.retries))]
  const intents = outcomes.flatMap((outcome) => (outcome instanceof Problem ? [] : outcome.id))
  // Released intents stay in the list, so that a second correction still warns that the original may be paid.
  const lastProposed = outcomes.length > 0 ? [...withdrawn.released, ...intents] : stored.lastProposed

  const save = (): StoredReply => {
    const handoff = plan.handoff && handOff(context, plan.handoff)
    const reply = {
      ...wordReply(withdrawn, [...(stored.braked ?? []), ...outcomes], plan.reply, stored.locale, context),
      ...(handoff && { handoff }),
    }
    const said = { conversation, planner, reply, intents }
    const stamp = { id: newId('tn'), owner: actorName(context), atMs: context.now() }
    saveTurn(context, { ...said, ...stamp, text, isPrivate, memory, lastProposed })
    return said
  }
  return commitOnce(unmarked(context), save, {
    hasLapsed: (earlier: Progress) => 'plan' in earlier,
    isForGood: () => outcomes.some((outcome) => outcome.status !== 'refused' && !(outcome instanceof Problem)),
  })
}

async function proposeAll(context: Context, { plan, withdrawn }: StoredPlan): Promise<(Intent | Problem)[]> {
  const outcomes: (Intent | Problem)[] = []
  for (const [index, { request, warnings }] of plan.proposals.entries()) {
    const doubts = withdrawn.released.length > 0 ? [...warnings, AFTER_RELEASE] : warnings
    const proposal = { request, source: 'agent', doubts, mayRepeat: false } as const
    try {
      outcomes.push(viewOf(context, await propose(unmarked(part(context, `proposal ${index}`)), proposal)))
    } catch (error) {
      // A temporary failure is thrown, for the caller to retry, only while nothing has changed. After that, the reply
      // reports it instead.
      const hasChanged = outcomes.length > 0 || withdrawn.cancelledCount > 0
      if (!(error instanceof Problem) || (!isPermanent(error.code) && !hasChanged)) throw error
      outcomes.push(error)
    }
  }
  return outcomes
}

/** Retries these intents. That needs no idempotency key: a second retry returns the attempt that is under way. */
function retryAll(context: Context, ids: readonly string[] = []): Promise<(Intent | Problem)[]> {
  const retried = ids.map(async (id) => {
    try {
      return await retryIntent({ ...context, idempotency: null }, { params: { id } } as RouteInput<'retryIntent'>)
    } catch (error) {
      if (error instanceof Problem && error.status < 500) return error
      throw error
    }
  })
  return Promise.all(retried)
}

function withIntents(context: Context, reply: StoredReply): MessageReply {
  const intents = reply.intents.flatMap((id) => context.store.intents.get(id) ?? [])
  return { ...reply, intents: intents.map((intent) => viewOf(context, intent)) }
}

/** A context for one step of the request, with an idempotency key derived for that step. */
function part(context: Context, step: string): Context {
  const { idempotency } = context
  return { ...context, idempotency: idempotency && { ...idempotency, route: `${idempotency.route} ${step}` } }
}

/**
 * A context that never marks the reply as replayed. The request that made the plan is the original, even if its retry
 * runs a step first.
 */
function unmarked(context: Context): Context {
  return { ...context, markReplayed() {} }
}
