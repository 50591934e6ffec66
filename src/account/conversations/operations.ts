import type { RouteInput } from '../../protocol/contracts.ts'
import type { Conversation } from '../../protocol/messages.ts'
import type { Context } from '../common/context.ts'
import { limitedKey } from '../keys/visibility.ts'
import { findPayees, listExchanges, listPayees } from './briefing.ts'
import { readHandoff } from './handoffs.ts'
import { endLease } from './leases.ts'
import { listSpendable, quoteRequest } from './look-ups.ts'
import { openMessage, runPlan } from './messages.ts'
import { reserveModelTokens, settleModelTokens } from './model-budget.ts'
import { handOffByTool, openToolCall, proposeByTool, refuseToolCall } from './tool-calls.ts'
import { conversationUpTo, latestTurns } from './turns.ts'

function getConversation(context: Context, { params, query }: RouteInput<'getConversation'>): Conversation {
  return conversationUpTo(context, latestTurns(context, params.id, 1)[0], query)
}

export const CONVERSATION_OPERATIONS = {
  getConversation,
  readHandoff,
  openMessage,
  runPlan,
  endLease,
  reserveModelTokens,
  settleModelTokens,
  findPayees,
  listPayees,
  listSpendable,
  isLimitedToContacts: (context: Context): boolean => limitedKey(context) !== null,
  quoteRequest,
  listExchanges,
  openToolCall,
  proposeByTool,
  handOffByTool,
  refuseToolCall,
}
