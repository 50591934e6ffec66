import { type AuditHead, EMPTY_TRAIL, linkEntry } from '../../../intents/audit-chain.ts'
import type { AuditEntry } from '../../protocol/audit.ts'
import type { Page, PageQuery } from '../../protocol/common.ts'
import { compress, decompress, type StoredJson } from './compression.ts'
import type { Sql } from './sql.ts'

/** About five payments. Longer blocks compress little better, and the last one is rewritten by every commit. */
const BLOCK_CHARACTERS = 16_000

interface Row {
  /** That of the block's first entry. */
  readonly sequence: number
  readonly entry: StoredJson
}

/** The end of the trail. `lines` are those of the block that is being filled, and end with `head`'s. */
interface Tail {
  head: AuditHead
  lines: string[]
  isStored: boolean
}

/**
 * Each row is a block of entries, one on each line, so that a commit writes one row however many it adds. A full block
 * is compressed, which takes away the hash and the ids that each entry repeats from the one before.
 */
export class AuditStore {
  readonly #sql: Sql
  #cachedTail: Tail | undefined
  #isRecording = false

  constructor(sql: Sql) {
    this.#sql = sql
  }

  head(): AuditHead {
    const { sequence, hash } = this.#tail().head
    return { sequence, hash }
  }

  /** Runs a transaction's work, and then stores the entries that it has appended. */
  recording<Result>(work: () => Result): Result {
    this.#isRecording = true
    try {
      const result = work()
      this.#flush()
      return result
    } finally {
      this.#isRecording = false
    }
  }

  append(fields: Omit<AuditEntry, 'sequence' | 'previousHash' | 'hash'>): void {
    if (!this.#isRecording) throw new Error('An audit entry must be part of a commit.')
    const tail = this.#tail()
    tail.head = linkEntry(tail.head, fields)
    tail.lines.push(JSON.stringify(tail.head))
    tail.isStored = false
  }

  #flush(): void {
    const tail = this.#cachedTail
    if (!tail || tail.isStored) return
    const block = tail.lines.join('\n')
    const isFull = block.length >= BLOCK_CHARACTERS
    const sequence = tail.head.sequence - tail.lines.length + 1
    this.#sql.exec('INSERT OR REPLACE INTO audit VALUES (?, ?)', sequence, isFull ? compress(block) : block)
    if (isFull) tail.lines = []
    tail.isStored = true
  }

  /** Oldest first. The cursor is the sequence number to start after. */
  page({ cursor, limit }: PageQuery): Page<AuditEntry> {
    const first = Number(cursor ?? 0) + 1
    const rows = this.#sql.exec<Row>(
      `SELECT sequence, entry FROM audit
         WHERE sequence >= (SELECT max(sequence) FROM audit WHERE sequence <= ?) AND sequence < ? ORDER BY sequence`,
      first,
      first + limit,
    )
    const skippedCount = first - (rows[0]?.sequence ?? first)
    const items = rows
      .flatMap(linesOf)
      .slice(skippedCount, skippedCount + limit)
      .map((line) => JSON.parse(line) as AuditEntry)
    const last = items.at(-1)?.sequence
    return { items, next: last !== undefined && last < this.head().sequence ? String(last) : null }
  }

  /** Newest first. The cursor is the sequence number to start before. Sequence numbers start at 1, and have no gaps. */
  pageBack({ cursor, limit }: PageQuery): Page<AuditEntry> {
    const newest = Math.min(Number(cursor ?? Number.POSITIVE_INFINITY) - 1, this.head().sequence)
    const count = Math.max(0, Math.min(limit, newest))
    const { items } = this.page({ cursor: String(newest - count), limit: count })
    return { items: items.reverse(), next: newest > count ? String(newest - count + 1) : null }
  }

  dropCache(): void {
    this.#cachedTail = undefined
  }

  #tail(): Tail {
    if (!this.#cachedTail) {
      const [row] = this.#sql.exec<Row>('SELECT sequence, entry FROM audit ORDER BY sequence DESC LIMIT 1')
      const lines = row ? linesOf(row) : []
      const head = row ? (JSON.parse(lines.at(-1) as string) as AuditEntry) : EMPTY_TRAIL
      this.#cachedTail = { head, lines: typeof row?.entry === 'string' ? lines : [], isStored: true }
    }
    return this.#cachedTail
  }
}

function linesOf({ entry }: Row): string[] {
  return decompress(entry).split('\n')
}
