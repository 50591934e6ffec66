import { isoTime } from '../../../intents/time.ts'
import type { PageQuery } from '../../protocol/common.ts'
import type { Conversation, MessageReply, Reply } from '../../protocol/messages.ts'
import { actorName, type Context } from '../common/context.ts'
import { found } from '../common/found.ts'
import { mapPage, RecordTable } from '../store/record-table.ts'

const MAX_TURNS_PER_OWNER = 1000
const TURNS_BETWEEN_PRUNING = 50

/** One message and its reply. */
export interface TurnRecord {
  readonly id: string
  readonly conversation: string
  /** The person, or the API key, that began the conversation. */
  readonly owner: string
  readonly atMs: number
  readonly planner: MessageReply['planner']
  readonly text: string
  /** The user asked that this message not be sent to the model. */
  readonly isPrivate: boolean
  readonly reply: Reply
  readonly intents: readonly string[]
  readonly memory: string | null
  /** The ids of the intents that a correction in the next message would replace. */
  readonly lastProposed: readonly string[]
}

function tableOf({ store }: Context): RecordTable<TurnRecord> {
  return new RecordTable(
    store.sql,
    'turns',
    ({ conversation, owner, reply }) => ({ conversation, owner, handoff: reply.handoff?.id ?? null }),
    () => true,
  )
}

/** Stores a turn. Old turns are pruned for each owner separately, so that a bot cannot push out the person's. */
export function saveTurn(context: Context, turn: TurnRecord): void {
  const { sql } = context.store
  tableOf(context).save(turn)
  const [{ seq = 0 } = {}] = sql.exec<{ seq: number }>('SELECT max(seq) AS seq FROM turns')
  if (seq % TURNS_BETWEEN_PRUNING !== 0) return
  // Prunes every owner who has written since the last pruning, not only this turn's.
  const owners = sql.exec<{ owner: string }>(
    'SELECT DISTINCT owner FROM turns NOT INDEXED WHERE seq > ?',
    seq - TURNS_BETWEEN_PRUNING,
  )
  for (const { owner } of [...owners]) {
    sql.exec(
      'DELETE FROM turns WHERE owner = ?1 AND seq <= (SELECT seq FROM turns WHERE owner = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2)',
      owner,
      MAX_TURNS_PER_OWNER,
    )
  }
}

/** A conversation's latest turns, newest first. Another caller's conversation is `not_found`. */
export function latestTurns(context: Context, conversation: string, count: number): [TurnRecord, ...TurnRecord[]] {
  const [last, ...earlier] = tableOf(context).where('conversation = ? ORDER BY seq DESC LIMIT ?', conversation, count)
  return [found(last?.owner === actorName(context) ? last : undefined, 'conversation'), ...earlier]
}

export function turnOfHandoff(context: Context, handoff: string): TurnRecord {
  return found(tableOf(context).where('handoff = ?', handoff)[0], 'hand-off')
}

/** The conversation as far as one of its turns. */
export function conversationUpTo(context: Context, { id, conversation }: TurnRecord, query: PageQuery): Conversation {
  const filter = 'conversation = ? AND seq <= (SELECT seq FROM turns WHERE id = ?)'
  const page = mapPage(tableOf(context).page(query, filter, conversation, id), ({ atMs, text, reply, intents }) => ({
    at: isoTime(atMs),
    text,
    reply,
    intents: [...intents],
  }))
  return { id: conversation, ...page }
}
