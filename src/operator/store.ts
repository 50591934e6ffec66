import type { Sql } from '../account/store/sql.ts'
import type { AttentionFilter, AttentionItem, AttentionList, AttentionReport, NetworkCount } from './attention.ts'
import { type Controls, type ControlsEdit, edited, NO_CONTROLS } from './controls.ts'

const TABLES = `
  CREATE TABLE IF NOT EXISTS controls (id INTEGER PRIMARY KEY CHECK (id = 1), record TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS attention (account_id TEXT PRIMARY KEY, at_ms INTEGER NOT NULL, items TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS attention_listed ON attention (account_id) WHERE items != '[]';
  CREATE TABLE IF NOT EXISTS wallets (address_digest TEXT PRIMARY KEY, account_id TEXT NOT NULL) WITHOUT ROWID;`

const FILTERED_ITEMS = `
  WITH item AS (
    SELECT value ->> 'id' AS id, value ->> 'user' AS user, value ->> 'network' AS network,
           value ->> 'status' AS status, value ->> 'releasedAtMs' AS releasedAtMs
    FROM attention, json_each(items)
    WHERE items != '[]' AND (?1 IS NULL OR network = ?1) AND releasedAtMs BETWEEN ?2 AND ?3)`

/** The database of an object that is no user's: a copy of the controls, or a shard of the attention list or the directory. */
export class OperatorStore {
  readonly #sql: Sql
  #controls: Controls

  constructor(sql: Sql) {
    this.#sql = sql
    sql.script(TABLES)
    const [row] = sql.exec<{ record: string }>('SELECT record FROM controls')
    this.#controls = row ? JSON.parse(row.record) : NO_CONTROLS
  }

  controlsAfter(version: number): Controls | null {
    return this.#controls.version > version ? this.#controls : null
  }

  editControls(edit: ControlsEdit): Controls | null {
    const controls = edited(this.#controls, edit)
    if (controls) this.saveControls(controls)
    return controls
  }

  saveControls(controls: Controls): void {
    if (controls.version <= this.#controls.version) return
    this.#sql.exec('INSERT OR REPLACE INTO controls VALUES (1, ?)', JSON.stringify(controls))
    this.#controls = controls
  }

  /** An empty report is kept too, so that an earlier one which arrives late cannot bring its items back. */
  saveReport({ accountId, atMs, items }: AttentionReport): void {
    this.#sql.exec(
      'INSERT INTO attention VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET at_ms = ?2, items = ?3 WHERE at_ms <= ?2',
      accountId,
      atMs,
      JSON.stringify(items),
    )
  }

  saveListing({
    addressDigest,
    accountId,
    isListed,
  }: {
    addressDigest: string
    accountId: string
    isListed: boolean
  }): void {
    const write = isListed
      ? 'INSERT OR REPLACE INTO wallets VALUES (?, ?)'
      : 'DELETE FROM wallets WHERE address_digest = ? AND account_id = ?'
    this.#sql.exec(write, addressDigest, accountId)
  }

  accountListedAt(addressDigest: string): string | undefined {
    return this.#sql.exec<{ id: string }>(
      'SELECT account_id AS id FROM wallets WHERE address_digest = ?',
      addressDigest,
    )[0]?.id
  }

  listAttention({ network, releasedFromMs, releasedUntilMs, maxItems }: AttentionFilter): AttentionList {
    const filter = [network, releasedFromMs, releasedUntilMs]
    return {
      items: this.#sql.exec<AttentionItem>(
        `${FILTERED_ITEMS} SELECT * FROM item ORDER BY releasedAtMs, id LIMIT ?4`,
        ...filter,
        maxItems,
      ),
      counts: this.#sql.exec<NetworkCount>(
        `${FILTERED_ITEMS} SELECT network, count(*) AS count, min(releasedAtMs) AS oldestAtMs FROM item GROUP BY network`,
        ...filter,
      ),
    }
  }
}

export type OperatorMethod = keyof OperatorStore
