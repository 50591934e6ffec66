import { MONTH_MS } from '../../../policies/budgets.ts'
import { decompress } from '../../../src/account/store/compression.ts'

const AUDIT_ENTRIES_AN_INTENT = 5

/**
 * Gives an account with one final payment `count` copies of it, with their landings, receipts and audit entries, and
 * their spending spread over the last 30 days. The copies are not compressed, and their audit entries do not chain.
 * The object must then restart.
 */
export function copyHistory(sql: SqlStorage, count: number): void {
  const copies = (total: number): string =>
    `WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${total})`
  const copyId = "printf('in_%024x', n)"
  const oldestMs = Date.now() - MONTH_MS
  const stepMs = Math.floor(MONTH_MS / count) - 1
  const { record } = sql.exec<{ record: ArrayBuffer }>('SELECT record FROM intents LIMIT 1').one()
  sql.exec(
    `
    ${copies(count)} INSERT INTO intents
      (id, status, is_live, request_digest, repeats_until_ms, lane, settled_height, record)
      SELECT ${copyId}, status, 0, request_digest, ${oldestMs} + n * ${stepMs}, lane, -n, replace(?, id, ${copyId})
      FROM copies, (SELECT * FROM intents LIMIT 1)`,
    decompress(record),
  )
  const { entry } = sql.exec<{ entry: string }>('SELECT entry FROM audit ORDER BY sequence DESC LIMIT 1').one()
  const lastEntry = decompress(entry).split('\n').at(-1)
  sql.exec(
    `${copies(count * AUDIT_ENTRIES_AN_INTENT)} INSERT INTO audit
      SELECT (?1 ->> 'sequence') + n, json_set(?1, '$.sequence', (?1 ->> 'sequence') + n) FROM copies`,
    lastEntry,
  )
  sql.exec(`
    ${copies(count)} INSERT INTO landings SELECT hex(randomblob(32)), ${copyId} FROM copies;
    ${copies(count)} INSERT INTO receipts
      SELECT scope || n, input_digest, receipt, NULL FROM copies, (SELECT * FROM receipts WHERE expires_ms IS NULL LIMIT 1);
    UPDATE spending SET running_micro_usd = CAST(running_micro_usd + ${count} AS TEXT);
    ${copies(count)} INSERT INTO spending
      SELECT ledger, ${oldestMs} + n * ${stepMs}, CAST(n AS TEXT) FROM copies, (SELECT DISTINCT ledger FROM spending)`)
}
