import type { Page, PageQuery } from '../../protocol/common.ts'
import { compress, decompress, type StoredJson } from './compression.ts'
import { fromJson, type Sql, type SqlValue, toJson } from './sql.ts'

/** A table of JSON records in order of creation, with a few columns beside each for indexes. Clauses are our own text. */
export class RecordTable<Item extends { readonly id: string }> {
  protected readonly sql: Sql
  readonly #table: string
  readonly #columnsOf: (item: Item) => Record<string, SqlValue>
  readonly #isCompressed: (item: Item) => boolean

  constructor(
    sql: Sql,
    table: string,
    columnsOf: (item: Item) => Record<string, SqlValue>,
    isCompressed: (item: Item) => boolean = () => false,
  ) {
    this.sql = sql
    this.#table = table
    this.#columnsOf = columnsOf
    this.#isCompressed = isCompressed
  }

  get(id: string): Item | undefined {
    return this.where('id = ?', id)[0]
  }

  save(item: Item): void {
    const columns = this.#rowOf(item)
    const names = Object.keys(columns)
    this.sql.exec(
      `INSERT INTO ${this.#table} (id, ${names.join(', ')}) VALUES (?${', ?'.repeat(names.length)})
       ON CONFLICT (id) DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join(', ')}`,
      item.id,
      ...Object.values(columns),
    )
  }

  /** Writes only the columns that differ, since an index is rewritten, and billed, whenever its column is named. */
  protected replace(stored: Item, item: Item): void {
    const before = this.#columnsOf(stored)
    const columns = Object.entries(this.#rowOf(item))
    const changed = columns.filter(([name, value]) => value !== before[name])
    this.sql.exec(
      `UPDATE ${this.#table} SET ${changed.map(([name]) => `${name} = ?`).join(', ')} WHERE id = ?`,
      ...changed.map(([, value]) => value),
      item.id,
    )
  }

  where(clause: string, ...bindings: SqlValue[]): Item[] {
    const rows = this.sql.exec<{ record: StoredJson }>(`SELECT record FROM ${this.#table} WHERE ${clause}`, ...bindings)
    return rows.map(({ record }) => this.read(record))
  }

  #rowOf(item: Item): Record<string, SqlValue> {
    const json = toJson(item)
    return { ...this.#columnsOf(item), record: this.#isCompressed(item) ? compress(json) : json }
  }

  protected read(record: StoredJson): Item {
    return this.parse(decompress(record))
  }

  protected parse(json: string): Item {
    return fromJson(json)
  }

  /** Newest first. */
  page({ cursor, limit }: PageQuery, filter = 'TRUE', ...bindings: SqlValue[]): Page<Item> {
    const rows = this.sql.exec<{ seq: number; record: StoredJson }>(
      `SELECT seq, record FROM ${this.#table} WHERE ${filter} AND seq < ? ORDER BY seq DESC LIMIT ?`,
      ...bindings,
      Number(cursor ?? Number.MAX_SAFE_INTEGER),
      limit + 1,
    )
    return {
      items: rows.slice(0, limit).map(({ record }) => this.read(record)),
      next: rows.length > limit ? String(rows[limit - 1]?.seq) : null,
    }
  }
}

/** Rows read for one page of a list that is filtered after reading, so that a long history costs no more than a short. */
const MAX_ROWS_SCANNED = 1000

/** A page of the items that `keep` passes. It may be short, or even empty, and still have a `next`. */
export function filteredPage<Item>(
  read: (query: PageQuery) => Page<Item>,
  { cursor, limit }: PageQuery,
  keep: ((item: Item) => boolean) | undefined,
): Page<Item> {
  if (!keep) return read({ cursor, limit })
  const page: Page<Item> = { items: [], next: cursor ?? null }
  for (let scanned = 0; scanned < MAX_ROWS_SCANNED && page.items.length < limit; ) {
    const wanted = limit - page.items.length
    const { items, next } = read({ cursor: page.next ?? undefined, limit: wanted })
    page.items.push(...items.filter(keep))
    page.next = next
    if (next === null) break
    scanned += wanted
  }
  return page
}

export function mapPage<From, To>({ items, next }: Page<From>, convert: (item: From) => To): Page<To> {
  return { items: items.map((item) => convert(item)), next }
}
