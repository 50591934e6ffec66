import type { NetworkId } from '../../../intents/catalogue/index.ts'
import type { BaseUnits, Cents } from '../../../intents/units.ts'
import type { ActivityItem } from '../../protocol/activity.ts'
import type { Page, PageQuery } from '../../protocol/common.ts'
import { RecordTable } from './record-table.ts'
import type { Sql } from './sql.ts'

/** More than one reading can add. */
const MAX_LINES_FOLDED = 2000

/** It carries its decimals, so that it can still be shown once its token has left the catalogue. */
export interface Quantity {
  readonly symbol: string
  readonly decimals: number
  readonly units: BaseUnits
}

interface Moved {
  readonly id: string
  readonly network: NetworkId
  readonly atMs: number
  readonly hash: string | null
  readonly amount: Quantity
  readonly cents: Cents | null
  readonly counterparty: { readonly address: string; readonly contact?: string; readonly name?: string } | null
}

/** What one intent moved. It has that intent's id. */
export interface OutgoingRecord extends Moved {
  readonly direction: 'out' | 'swap'
  readonly status: ActivityItem['status']
  readonly isFinal: boolean
  readonly bought: Quantity | null
  readonly fee: Quantity
  readonly feeCents: Cents
  readonly note: string | null
}

export interface IncomingRecord extends Moved {
  readonly direction: 'in'
  readonly laneId: string
  readonly height: number
  /** Its value at the price when it was found, which is known even where `cents` is not. */
  readonly sizeCents: number
  /** Set on a sum of small transfers. */
  readonly count?: number
}

export type ActivityRecord = OutgoingRecord | IncomingRecord

/** The part of the history that an index can give without reading the rest. */
export interface ActivityRange {
  readonly sinceMs: number
  readonly untilMs: number
  readonly contact?: string
  readonly direction?: ActivityRecord['direction']
}

export class ActivityStore extends RecordTable<ActivityRecord> {
  constructor(sql: Sql) {
    super(sql, 'activity', (record) => ({
      at_ms: record.atMs,
      direction: record.direction,
      contact: record.counterparty?.contact ?? null,
      lane: record.direction === 'in' ? record.laneId : null,
      height: record.direction === 'in' ? record.height : null,
      size_cents: record.direction === 'in' && !record.count ? record.sizeCents : null,
    }))
  }

  override save(record: ActivityRecord): void {
    const stored = this.get(record.id)
    if (stored) this.replace(stored, record)
    else super.save(record)
  }

  delete(id: string): void {
    this.sql.exec('DELETE FROM activity WHERE id = ?', id)
  }

  /** Latest first, by the chain's time. Given a contact, it leaves the direction for the caller to check. */
  pageByTime({ cursor, limit }: PageQuery, range: ActivityRange): Page<ActivityRecord> {
    const [cursorMs = Infinity, cursorSeq = 0] = cursor?.split('-').map(Number) ?? []
    const [beforeMs, beforeSeq] = cursorMs < range.untilMs ? [cursorMs, cursorSeq] : [range.untilMs, 0]
    const column = (['contact', 'direction'] as const).find((name) => range[name] !== undefined)
    const rows = this.sql.exec<{ seq: number; at_ms: number; record: string }>(
      `SELECT seq, at_ms, record FROM activity WHERE ${column ?? 1} = ?1 AND at_ms BETWEEN ?2 AND ?3
         AND (at_ms < ?3 OR seq < ?4) ORDER BY at_ms DESC, seq DESC LIMIT ?5`,
      (column && range[column]) ?? 1,
      range.sinceMs,
      beforeMs,
      beforeSeq,
      limit + 1,
    )
    const last = rows.length > limit ? rows[limit - 1] : undefined
    return {
      items: rows.slice(0, limit).map(({ record }) => this.parse(record)),
      next: last ? `${last.at_ms}-${last.seq}` : null,
    }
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
