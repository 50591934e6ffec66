import { RecordTable } from './record-table.ts'
import type { Sql } from './sql.ts'

export interface WebhookRecord {
  readonly id: string
  readonly body: string
  readonly isUrgent?: boolean
  readonly attempts: number
  readonly dueAtMs: number
}

/** Events that the operator has yet to receive, in two queues: the urgent ones, and the rest. */
export class WebhookStore extends RecordTable<WebhookRecord> {
  /** Set once it has been found empty. Every commit asks what is due, and nearly always nothing is. */
  #isEmpty = false

  constructor(sql: Sql) {
    super(sql, 'webhooks', ({ isUrgent, dueAtMs }) => ({ is_urgent: isUrgent ? 1 : 0, due_ms: dueAtMs }))
  }

  override save(event: WebhookRecord): void {
    this.#isEmpty = false
    super.save(event)
  }

  due(isUrgent: boolean, nowMs: number, limit: number): WebhookRecord[] {
    if (this.#isEmpty) return []
    return this.where('is_urgent = ? AND due_ms <= ? ORDER BY due_ms LIMIT ?', Number(isUrgent), nowMs, limit)
  }

  nextDueAtMs(isUrgent: boolean): number | null {
    this.#isEmpty ||= !this.holds(1)
    if (this.#isEmpty) return null
    const query = 'SELECT min(due_ms) AS due_ms FROM webhooks WHERE is_urgent = ?'
    return this.sql.exec<{ due_ms: number | null }>(query, Number(isUrgent))[0]?.due_ms ?? null
  }

  holds(count: number): boolean {
    return this.sql.exec('SELECT 1 FROM webhooks LIMIT 1 OFFSET ?', count - 1).length > 0
  }

  dropCache(): void {
    this.#isEmpty = false
  }

  delete(id: string): void {
    this.sql.exec('DELETE FROM webhooks WHERE id = ?', id)
  }
}
