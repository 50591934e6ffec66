import type { RouteInput } from '../../protocol/contracts.ts'
import type { Conversation, Reply } from '../../protocol/messages.ts'
import type { HandoffReason } from '../../protocol/plan.ts'
import { audit, notify } from '../common/audit.ts'
import type { Context } from '../common/context.ts'
import { newId } from '../common/ids.ts'
import { conversationUpTo, turnOfHandoff } from './turns.ts'

/** Belongs in the commit that saves the turn whose reply carries it. */
export function handOff(context: Context, reason: HandoffReason): NonNullable<Reply['handoff']> {
  const id = newId('ho')
  audit(context, 'handoff.created', id, { reason })
  notify(context, 'handoff.created', id)
  return { id, supportUrl: context.config.supportUrl }
}

/** Support sees what was said up to the hand-off, and the user sees that it looked. */
export function readHandoff(context: Context, { params, query }: RouteInput<'readHandoff'>): Conversation {
  const turn = turnOfHandoff(context, params.id)
  context.commit(() => audit(context, 'handoff.read', params.id, {}))
  return conversationUpTo(context, turn, query)
}
