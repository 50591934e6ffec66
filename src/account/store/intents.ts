import { DAY_MS, MINUTE_MS } from '../../../intents/time.ts'
import { allTransactions, type IntentRecord, isLive, isOpen, laneIdOf } from './intent-record.ts'
import { RecordTable } from './record-table.ts'
import { type Sql, type SqlValue, toJson } from './sql.ts'
import { upgradeIntent } from './upgrade-intent.ts'

const REPEAT_WINDOW_MS = 10 * MINUTE_MS
const UNRESOLVED_REPEAT_WINDOW_MS = 7 * DAY_MS
const MAX_TWINS_READ = 50
export const MAX_STORED_REFUSED = 1000

class IntentTable extends RecordTable<IntentRecord> {
  protected override parse(json: string): IntentRecord {
    return upgradeIntent(json)
  }
}

interface LiveRow {
  readonly seq: number
  readonly intent: IntentRecord
}

/**
 * A live intent changes often and is searched in memory, so its table has no index, each of which would be another row
 * written and billed. When it closes, it moves to the table of the account's history. `where` and `page` read both.
 */
export class IntentStore extends IntentTable {
  readonly #closed: IntentTable
  #live: Map<string, LiveRow> | undefined
  /** By lane: the last answer of `settledSince`, which every release asks for several times. */
  readonly #settled = new Map<string, { readonly height: number; readonly intents: readonly IntentRecord[] }>()
  readonly #savedIds = new Set<string>()

  constructor(sql: Sql) {
    super(sql, 'all_intents', () => ({}))
    const columnsOf = (intent: IntentRecord): Record<string, SqlValue> => ({
      seq: this.#seqOf(intent.id),
      status: intent.status,
      is_live: 0,
      request_digest: intent.requestDigest,
      repeats_until_ms: repeatsUntilMs(intent),
      lane: laneIdOf(intent.terms),
      settled_height: settledHeight(intent),
    })
    // SQL looks inside refused intents to thin them out.
    this.#closed = new IntentTable(sql, 'intents', columnsOf, ({ status }) => status !== 'refused')
  }

  /** Oldest first. */
  live(): IntentRecord[] {
    return Array.from(this.#liveById().values(), ({ intent }) => intent)
  }

  /** As `get`, for an intent that matters only while it is live. It reads no row. */
  getLive(id: string): IntentRecord | undefined {
    return this.#liveById().get(id)?.intent
  }

  override get(id: string): IntentRecord | undefined {
    return this.getLive(id) ?? this.#closed.get(id)
  }

  override save(intent: IntentRecord): void {
    if (isLive(intent)) this.#saveLive(intent)
    else this.#saveClosed(intent)
    this.#savedIds.add(intent.id)
  }

  /** The intents that have been saved since this was last asked. */
  takeSavedIds(): string[] {
    const ids = [...this.#savedIds]
    this.#savedIds.clear()
    return ids
  }

  isRepeat(requestDigest: string, nowMs: number): boolean {
    return this.twinsOf({ id: '', requestDigest, createdAtMs: nowMs }, 1).length > 0
  }

  /** Intents for the same request that are open, or were paid since this one was made. */
  twinsOf(
    { id, requestDigest, createdAtMs }: Pick<IntentRecord, 'id' | 'requestDigest' | 'createdAtMs'>,
    limit = MAX_TWINS_READ,
  ): IntentRecord[] {
    const live = this.live().filter(
      (twin) => twin.requestDigest === requestDigest && twin.id !== id && (repeatsUntilMs(twin) ?? 0) > createdAtMs,
    )
    const clause = 'request_digest = ? AND repeats_until_ms > ? AND id != ? ORDER BY repeats_until_ms DESC LIMIT ?'
    return [...live.reverse(), ...this.#closed.where(clause, requestDigest, createdAtMs, id, limit)].slice(0, limit)
  }

  /** The latest that were made by then, newest first. Rows are in order of creation, so they are found by bisection. */
  latestBy(atMs: number, count: number): IntentRecord[] {
    const upTo = (seq: number, limit: number): IntentRecord[] => this.page({ cursor: String(seq + 1), limit }).items
    let [low, high] = [0, this.#lastSeq()]
    while (low < high) {
      const middle = Math.ceil((low + high) / 2)
      if ((upTo(middle, 1)[0]?.createdAtMs ?? 0) <= atMs) low = middle
      else high = middle - 1
    }
    return upTo(low, count)
  }

  /** The height of the lane's latest settled landing. */
  settledHeight(laneId: string): number {
    const query = 'SELECT max(settled_height) AS height FROM intents WHERE lane = ? AND settled_height IS NOT NULL'
    return this.sql.exec<{ height: number | null }>(query, laneId)[0]?.height ?? 0
  }

  settledSince(laneId: string, height: number): readonly IntentRecord[] {
    const known = this.#settled.get(laneId)
    if (known?.height === height) return known.intents
    const intents = this.#closed.where('lane = ? AND settled_height >= ?', laneId, height)
    this.#settled.set(laneId, { height, intents })
    return intents
  }

  /** Lowest first. */
  settledAbove(laneId: string, height: number, limit: number): IntentRecord[] {
    return this.#closed.where('lane = ? AND settled_height > ? ORDER BY settled_height LIMIT ?', laneId, height, limit)
  }

  /** The intent that a final landing confirmed. */
  ownerOfLanding(landingId: string): string | undefined {
    return this.sql.exec<{ intent_id: string }>('SELECT intent_id FROM landings WHERE hash = ?', landingId)[0]
      ?.intent_id
  }

  assignLanding(landingId: string, intentId: string): void {
    this.sql.exec('INSERT OR IGNORE INTO landings VALUES (?, ?)', landingId, intentId)
  }

  /** A refused retry stays, since it links the attempts on either side of it. */
  dropOldestRefused(): void {
    this.sql.exec(
      `DELETE FROM intents WHERE status = 'refused' AND record ->> 'replaces' IS NULL AND seq <=
         (SELECT seq FROM intents WHERE status = 'refused' ORDER BY seq DESC LIMIT 1 OFFSET ?)`,
      MAX_STORED_REFUSED,
    )
  }

  dropCache(): void {
    this.#live = undefined
    this.#settled.clear()
  }

  #saveLive(intent: IntentRecord): void {
    const { id, status } = intent
    const seq = this.#liveById().get(id)?.seq ?? this.#reopen(id) ?? this.#lastSeq() + 1
    this.sql.exec(
      `INSERT INTO live_intents VALUES (?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET status = excluded.status, record = excluded.record`,
      seq,
      id,
      status,
      toJson(intent),
    )
    this.#liveById().set(id, { seq, intent })
  }

  /** Takes an intent out of the history, if it is there, and gives its `seq`. */
  #reopen(id: string): number | undefined {
    const [row] = this.sql.exec<{ seq: number }>('DELETE FROM intents WHERE id = ? RETURNING seq', id)
    if (row) this.#settled.clear()
    return row?.seq
  }

  #saveClosed(intent: IntentRecord): void {
    const row = this.#liveById().get(intent.id)
    if (intent.isErased) this.sql.exec('DELETE FROM landings WHERE intent_id = ?', intent.id)
    else this.#closed.save(intent)
    if (row) this.sql.exec('DELETE FROM live_intents WHERE seq = ?', row.seq)
    this.#liveById().delete(intent.id)
    if (intent.release) this.#settled.clear()
  }

  /** An intent keeps its place in the order when it moves between the tables. A new one comes last. */
  #seqOf(id: string): number {
    const row =
      this.#liveById().get(id) ?? this.sql.exec<{ seq: number }>('SELECT seq FROM intents WHERE id = ?', id)[0]
    return row?.seq ?? this.#lastSeq() + 1
  }

  #lastSeq(): number {
    return this.sql.exec<{ seq: number }>('SELECT seq FROM all_intents ORDER BY seq DESC LIMIT 1')[0]?.seq ?? 0
  }

  #liveById(): Map<string, LiveRow> {
    this.#live ??= new Map(
      this.sql
        .exec<{ seq: number; id: string; record: string }>('SELECT seq, id, record FROM live_intents ORDER BY seq')
        .map(({ seq, id, record }) => [id, { seq, intent: this.parse(record) }]),
    )
    return this.#live
  }
}

function repeatsUntilMs(intent: IntentRecord): number | null {
  if (isOpen(intent)) return Number.MAX_SAFE_INTEGER
  if (intent.status === 'unresolved') return intent.statusAtMs + UNRESOLVED_REPEAT_WINDOW_MS
  return intent.status === 'confirmed' ? intent.statusAtMs + REPEAT_WINDOW_MS : null
}

function settledHeight(intent: IntentRecord): number | null {
  if (!intent.release) return null
  const heights = allTransactions(intent.release).flatMap(({ observation }) =>
    observation?.state === 'landed' ? [observation.height] : [],
  )
  return heights.length > 0 ? Math.max(...heights) : null
}
