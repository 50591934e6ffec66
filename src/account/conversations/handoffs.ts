import type { RouteInput, RouteReply } from '../../protocol/contracts.ts'
import type { Reply } from '../../protocol/messages.ts'
import type { HandoffReason } from '../../protocol/plan.ts'
import { audit, notify } from '../common/audit.ts'
import type { Context } from '../common/context.ts'
import { newId } from '../common/ids.ts'
import { viewOf } from '../intents/intent-view.ts'
import { conversationUpTo, turnOfHandoff } from './turns.ts'

const LATEST_INTENTS = 5

/**
 * Hands a conversation over to support. Call it in the commit that saves the turn whose reply announces the hand-off.
 */
export function handOff(context: Context, reason: HandoffReason): NonNullable<Reply['handoff']> {
  const id = newId('ho')
  audit(context, 'handoff.created', id, { reason })
  notify(context, 'handoff.created', id)
  return { id, supportUrl: context.config.supportUrl }
}

/** Gives support the conversation up to the hand-off, and records the read in the user's audit trail. */
export function readHandoff(context: Context, { params, query }: RouteInput<'readHandoff'>): RouteReply<'readHandoff'> {
  const turn = turnOfHandoff(context, params.id)
  context.commit(() => audit(context, 'handoff.read', params.id, {}))
  const conversation = conversationUpTo(context, turn, query)
  const { intents } = context.store
  const proposed = conversation.items.flatMap((item) => item.intents).flatMap((id) => intents.get(id) ?? [])
  // The account's latest intents are included, since a complaint is often about a payment that was made outside this
  // conversation.
  const latest = intents.latestBy(turn.atMs, LATEST_INTENTS)
  const byId = new Map([...proposed, ...latest].map((intent) => [intent.id, intent]))
  return {
    ...conversation,
    intents: [...byId.values()].map((intent) => viewOf(context, intents.get(intent.id) ?? intent)),
  }
}
