import type { NetworkId } from '../../../intents/catalogue/index.ts'
import type { BaseUnits, Cents, MicroUsd } from '../../../intents/units.ts'
import { inMicroUsd } from '../../../intents/usd.ts'
import type { ActivityItem } from '../../protocol/activity.ts'
import type { Page, PageQuery } from '../../protocol/common.ts'
import type { StoredJson } from './compression.ts'
import { RecordTable } from './record-table.ts'
import type { Sql, SqlValue } from './sql.ts'

/** More than one reading can add. */
const MAX_LINES_FOLDED = 2000

/** It carries its decimals, so that it can still be shown once its token has left the catalogue. */
export interface AssetAmount {
  readonly symbol: string
  readonly decimals: number
  readonly units: BaseUnits
}

interface Moved {
  readonly id: string
  readonly network: NetworkId
  readonly atMs: number
  readonly hash: string | null
  readonly amount: AssetAmount
  readonly microUsd: MicroUsd | null
  readonly counterparty: { readonly address: string; readonly contact?: string; readonly name?: string } | null
}

/** What one intent moved. It has that intent's id. */
export interface OutgoingRecord extends Moved {
  readonly direction: 'out' | 'swap'
  readonly status: ActivityItem['status']
  readonly isFinal: boolean
  readonly bought: AssetAmount | null
  readonly fee: AssetAmount
  readonly feeMicroUsd: MicroUsd
  readonly note: string | null
}

export interface IncomingRecord extends Moved {
  readonly direction: 'in'
  readonly laneId: string
  readonly height: number
  /** Its value at the price when it was found, which is known even where `microUsd` is not. */
  readonly sizeCents: number
  /** Set on a sum of small transfers. */
  readonly count?: number
  readonly isTopUp?: boolean
}

export type ActivityRecord = OutgoingRecord | IncomingRecord

/** Format 2 kept whole cents, in place of the micro-dollars. */
interface Format2Values {
  readonly cents?: Cents | null
  readonly feeCents?: Cents
}

/** The part of the history that an index can give without reading the rest. */
export interface ActivityRange {
  readonly sinceMs: number
  readonly untilMs: number
  readonly contact?: string
  readonly direction?: ActivityRecord['direction']
  readonly network?: string
  /** In capitals. */
  readonly asset?: string
}

interface Row {
  readonly seq: number
  readonly at_ms: number
  readonly record: StoredJson
}

/** Three filters share one index, since each index is another row written, and billed, for every payment. */
function categoryOf({ direction, network }: ActivityRecord, { symbol }: AssetAmount): string {
  return JSON.stringify([direction, network, symbol.toUpperCase()])
}

function columnsOf(record: ActivityRecord): Record<string, SqlValue> {
  return {
    at_ms: record.atMs,
    category: categoryOf(record, record.amount),
    bought_category: record.direction === 'swap' && record.bought ? categoryOf(record, record.bought) : null,
    contact: record.counterparty?.contact ?? null,
    lane: record.direction === 'in' ? record.laneId : null,
    height: record.direction === 'in' ? record.height : null,
    size_cents: record.direction === 'in' && !record.count ? record.sizeCents : null,
  }
}

export class ActivityStore extends RecordTable<ActivityRecord> {
  constructor(sql: Sql) {
    super(sql, 'activity', columnsOf, (record) => record.direction !== 'in' && record.isFinal)
  }

  protected override parse(json: string): ActivityRecord {
    const { cents, feeCents, ...record } = super.parse(json) as ActivityRecord & Format2Values
    return {
      ...record,
      ...(cents !== undefined && { microUsd: cents === null ? null : inMicroUsd(cents) }),
      ...(feeCents !== undefined && { feeMicroUsd: inMicroUsd(feeCents) }),
    }
  }

  override save(record: ActivityRecord): void {
    const stored = this.get(record.id)
    if (stored) this.replace(stored, record)
    else super.save(record)
  }

  delete(id: string): void {
    this.sql.exec('DELETE FROM activity WHERE id = ?', id)
  }

  /** Latest first, by the chain's time. Given a contact, it leaves the other filters for the caller to check. */
  pageByTime({ cursor, limit }: PageQuery, range: ActivityRange): Page<ActivityRecord> {
    const [cursorMs = Infinity, cursorSeq = 0] = cursor?.split('-').map(Number) ?? []
    const [beforeMs, beforeSeq] = cursorMs < range.untilMs ? [cursorMs, cursorSeq] : [range.untilMs, 0]
    let rows: Row[] = []
    for (const [column, value] of this.#indexKeysFor(range)) {
      const more = this.sql.exec<Row>(
        `SELECT seq, at_ms, record FROM activity WHERE ${column} = ?1 AND at_ms BETWEEN ?2 AND ?3
           AND (at_ms < ?3 OR seq < ?4) ORDER BY at_ms DESC, seq DESC LIMIT ?5`,
        value,
        // Once the page is full, nothing older can get on to it.
        rows[limit]?.at_ms ?? range.sinceMs,
        beforeMs,
        beforeSeq,
        limit + 1,
      )
      rows = [...rows, ...more].sort((a, b) => b.at_ms - a.at_ms || b.seq - a.seq).slice(0, limit + 1)
    }
    const last = rows.length > limit ? rows[limit - 1] : undefined
    return {
      items: rows.slice(0, limit).map(({ record }) => this.read(record)),
      next: last ? `${last.at_ms}-${last.seq}` : null,
    }
  }

  /** The columns and values whose lines, merged, are the range's. No line is under two of them. */
  #indexKeysFor({ contact, direction, network, asset }: ActivityRange): [column: string, value: SqlValue][] {
    if (contact !== undefined) return [['contact', contact]]
    if (!direction && !network && !asset) return [['1', 1]]
    const isWanted = (category: string): boolean => {
      const parts: string[] = JSON.parse(category)
      return [direction, network, asset].every((wanted, index) => !wanted || wanted === parts[index])
    }
    return (asset ? ['category', 'bought_category'] : ['category']).flatMap((column) =>
      this.#valuesOf(column)
        .filter(isWanted)
        .map((category): [string, string] => [column, category]),
    )
  }

  /** It hops along the index from one value to the next, where `DISTINCT` could read every row. */
  #valuesOf(column: string): string[] {
    const rows = this.sql.exec<{ value: string }>(
      `WITH RECURSIVE hops (value) AS (
         SELECT '' UNION ALL
         SELECT (SELECT min(${column}) FROM activity WHERE ${column} > value) FROM hops WHERE value IS NOT NULL)
       SELECT value FROM hops WHERE value > ''`,
    )
    return rows.map(({ value }) => value)
  }

  incomingBetween(laneId: string, afterHeight: number, upToHeight: number): IncomingRecord[] {
    const upTo = Math.min(upToHeight, Number.MAX_SAFE_INTEGER)
    return this.where('lane = ? AND height > ? AND height <= ?', laneId, afterHeight, upTo) as IncomingRecord[]
  }

  /** Of the single incoming lines worth up to `maxCents`, some that are not among the `kept` largest and latest. */
  incomingBeyond(kept: number, maxCents: number): IncomingRecord[] {
    const clause = 'size_cents <= ? ORDER BY size_cents DESC, seq DESC LIMIT ? OFFSET ?'
    return this.where(clause, maxCents, MAX_LINES_FOLDED, kept) as IncomingRecord[]
  }

  /** The page of intents that the copying of format 1's history has reached; null once it is done. */
  backfillCursor(): string | null {
    return this.sql.exec<{ cursor: string }>('SELECT cursor FROM activity_backfill')[0]?.cursor ?? null
  }

  setBackfillCursor(cursor: string | null): void {
    if (cursor === null) this.sql.exec('DELETE FROM activity_backfill')
    else this.sql.exec('UPDATE activity_backfill SET cursor = ?', cursor)
  }
}
