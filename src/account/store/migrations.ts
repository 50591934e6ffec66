import { repeatDigest } from '../../../intents/repeat.ts'
import { PaidAddressStore } from './paid-addresses.ts'
import type { Sql } from './sql.ts'

const FORMAT_1 = `
  CREATE TABLE profile (id INTEGER PRIMARY KEY CHECK (id = 1), record TEXT NOT NULL);

  CREATE TABLE intents (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL, is_live INTEGER NOT NULL,
    request_digest TEXT NOT NULL, repeats_until_ms INTEGER, lane TEXT NOT NULL, settled_height INTEGER,
    record TEXT NOT NULL);
  CREATE INDEX intents_by_status ON intents (status, seq);
  CREATE INDEX intents_live ON intents (seq) WHERE is_live = 1;
  CREATE INDEX intents_by_request ON intents (request_digest, repeats_until_ms) WHERE repeats_until_ms IS NOT NULL;
  CREATE INDEX intents_settled ON intents (lane, settled_height) WHERE settled_height IS NOT NULL;
  CREATE TABLE landings (hash TEXT PRIMARY KEY, intent_id TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE spending (
    ledger TEXT NOT NULL, at_ms INTEGER NOT NULL, running_cents TEXT NOT NULL, PRIMARY KEY (ledger, at_ms)) WITHOUT ROWID;

  CREATE TABLE contacts (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, plain_name TEXT NOT NULL UNIQUE,
    name_key TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
  CREATE TABLE address_marks (
    mark TEXT NOT NULL, contact_id TEXT NOT NULL, address TEXT NOT NULL, PRIMARY KEY (mark, contact_id, address)) WITHOUT ROWID;
  CREATE TABLE api_keys (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, secret_hash TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
  CREATE TABLE changes (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, due_ms INTEGER, record TEXT NOT NULL);
  CREATE INDEX changes_waiting ON changes (due_ms) WHERE due_ms IS NOT NULL;

  CREATE TABLE audit (sequence INTEGER PRIMARY KEY, entry TEXT NOT NULL);
  CREATE TABLE refusals (code TEXT PRIMARY KEY, count INTEGER NOT NULL, examples TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE receipts (
    scope TEXT PRIMARY KEY, input_digest TEXT NOT NULL, receipt TEXT NOT NULL, expires_ms INTEGER) WITHOUT ROWID;
  CREATE INDEX receipts_expiring ON receipts (expires_ms) WHERE expires_ms IS NOT NULL;
  CREATE TABLE webhooks (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, due_ms INTEGER NOT NULL, record TEXT NOT NULL);
  CREATE INDEX webhooks_due ON webhooks (due_ms);

  CREATE TABLE turns (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, conversation TEXT NOT NULL, owner TEXT NOT NULL, handoff TEXT,
    record TEXT NOT NULL);
  CREATE INDEX turns_by_conversation ON turns (conversation, seq);
  CREATE INDEX turns_by_owner ON turns (owner, seq);
  CREATE INDEX turns_by_handoff ON turns (handoff) WHERE handoff IS NOT NULL;
  CREATE TABLE model_use (day INTEGER PRIMARY KEY, tokens INTEGER NOT NULL);`

/** It rewrites only recent intents, so it is as quick for a long history as for a short one. */
function toFormat2(sql: Sql): void {
  sql.script(`
    CREATE TABLE refusal_quotas (scope TEXT PRIMARY KEY, full_at_ms INTEGER NOT NULL, unrecorded INTEGER NOT NULL) WITHOUT ROWID;
    ALTER TABLE webhooks ADD COLUMN is_urgent INTEGER NOT NULL DEFAULT 0;
    UPDATE webhooks SET is_urgent = (record ->> 'body') ->> 'type' IN ('change.scheduled', 'account.frozen');
    UPDATE webhooks SET record = json_set(record, '$.isUrgent', json('true')) WHERE is_urgent = 1;
    UPDATE intents SET record = json_set(record, '$.hasLostApproval', json('true'))
      WHERE status = 'awaiting_approval' AND record ->> 'statusAtMs' != record ->> 'createdAtMs';
    DROP INDEX webhooks_due;
    CREATE INDEX webhooks_due ON webhooks (is_urgent, due_ms);`)

  // Earlier payments are copied into `activity` a part at a time, when it is read.
  sql.script(`
    CREATE TABLE activity (
      seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, at_ms INTEGER NOT NULL, category TEXT NOT NULL,
      bought_category TEXT, contact TEXT, lane TEXT, height INTEGER, size_cents INTEGER, record TEXT NOT NULL);
    CREATE INDEX activity_by_time ON activity (at_ms);
    CREATE INDEX activity_by_category ON activity (category, at_ms);
    CREATE INDEX activity_by_bought ON activity (bought_category, at_ms) WHERE bought_category IS NOT NULL;
    CREATE INDEX activity_by_contact ON activity (contact, at_ms) WHERE contact IS NOT NULL;
    CREATE INDEX activity_by_height ON activity (lane, height) WHERE lane IS NOT NULL;
    CREATE INDEX activity_by_size ON activity (size_cents) WHERE size_cents IS NOT NULL;
    CREATE TABLE watches (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
    CREATE TABLE listed_wallets (address TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE activity_backfill (cursor TEXT NOT NULL);
    INSERT INTO activity_backfill SELECT seq + 1 FROM intents ORDER BY seq DESC LIMIT 1;`)

  // Intents that were live when the account was deleted are the only ones from before its audit trail began.
  const [first] = sql.exec<{ entry: string }>('SELECT entry FROM audit WHERE sequence = 1')
  const { event, at } = JSON.parse(first?.entry ?? '{}')
  if (event === 'account.deleted') {
    const isFromBefore = "record ->> 'createdAtMs' <= ?"
    sql.exec(`DELETE FROM intents WHERE is_live = 0 AND ${isFromBefore}`, Date.parse(at))
    sql.exec(
      `UPDATE intents SET record = json_set(record, '$.isErased', json('true')) WHERE ${isFromBefore}`,
      Date.parse(at),
    )
  }

  // From this format on, a transfer's repeat is found across networks. Only a live or recent intent can be repeated.
  const repeatable = sql.exec<{ id: string; request: string }>(
    `SELECT id, record -> 'request' AS request FROM intents WHERE is_live = 1 OR status = 'unresolved'
       OR seq IN (SELECT seq FROM intents ORDER BY seq DESC LIMIT 2000)`,
  )
  for (const { id, request } of repeatable) {
    const update =
      "UPDATE intents SET request_digest = ?1, record = json_set(record, '$.requestDigest', ?1) WHERE id = ?2"
    sql.exec(update, repeatDigest(JSON.parse(request)), id)
  }
}

function toFormat3(sql: Sql): void {
  // Spending is counted in micro-dollars. Totals are text, so four more zeros multiply one of any size exactly.
  sql.script(`
    ALTER TABLE spending RENAME COLUMN running_cents TO running_micro_usd;
    UPDATE spending SET running_micro_usd = running_micro_usd || '0000';`)

  // Nobody has a swap budget yet, so all spending so far is general, and an operator's new default must not give one.
  sql.script(`
    INSERT INTO spending
      SELECT replace(ledger, '/all', '/general'), at_ms, running_micro_usd FROM spending WHERE ledger LIKE '%/all';
    UPDATE profile SET record =
      json_set(record, '$.policies.testnet.swapPerDayUsd', NULL, '$.policies.mainnet.swapPerDayUsd', NULL);`)

  // Only the latest payments are indexed, so that this is as quick for a long history as for a short one.
  sql.script(
    'CREATE TABLE paid_addresses (mark TEXT NOT NULL, address TEXT NOT NULL, PRIMARY KEY (mark, address)) WITHOUT ROWID',
  )
  const paid = sql.exec<{ address: string | null }>(
    `SELECT DISTINCT record ->> '$.terms.to.address' AS address FROM intents
       WHERE seq > (SELECT max(seq) FROM intents) - 2000 AND +status = 'confirmed'`,
  )
  for (const { address } of paid) if (address) new PaidAddressStore(sql).add(address)

  sql.script(`
    CREATE TABLE run_rows (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, run TEXT NOT NULL, record TEXT NOT NULL);
    CREATE INDEX run_rows_by_run ON run_rows (run);`)
}

/** Whatever is stored as text stays so: records are compressed, and audit entries share rows, only from here on. */
function toFormat4(sql: Sql): void {
  // Live intents are deleted before they are copied, so that a full account has room. `intents.is_live` stays, though it
  // is now always 0, since dropping a column rewrites the whole table.
  const live = sql.exec('DELETE FROM intents WHERE is_live = 1 RETURNING seq, id, status, record')
  sql.script(`
    DROP INDEX intents_live;
    CREATE TABLE live_intents (seq INTEGER PRIMARY KEY, id TEXT NOT NULL, status TEXT NOT NULL, record TEXT NOT NULL);
    CREATE VIEW all_intents AS
      SELECT seq, id, status, 0 AS is_live, record FROM intents
      UNION ALL SELECT seq, id, status, 1, record FROM live_intents;`)
  for (const row of live) sql.exec('INSERT INTO live_intents VALUES (?, ?, ?, ?)', ...Object.values(row))

  // A message's plan is kept where its reply will be. One whose reply is there already is left to expire.
  sql.script(`
    UPDATE OR IGNORE receipts INDEXED BY receipts_expiring
      SET scope = replace(scope, ' /v1/messages plan ', ' /v1/messages ')
      WHERE expires_ms IS NOT NULL AND scope GLOB '* /v1/messages plan *' AND receipt -> '$.value.plan' IS NOT NULL`)
}

/** Migration N takes storage from format N - 1 to format N. A released one never changes. */
const MIGRATIONS: readonly ((sql: Sql) => void)[] = [(sql) => sql.script(FORMAT_1), toFormat2, toFormat3, toFormat4]

export function migrate(sql: Sql): void {
  sql.transaction(() => {
    sql.script('CREATE TABLE IF NOT EXISTS formats (version INTEGER PRIMARY KEY)')
    const stored = sql.exec<{ version: number | null }>('SELECT max(version) AS version FROM formats')[0]?.version ?? 0
    if (stored > MIGRATIONS.length) {
      throw new Error(`This account is stored in format ${stored}, which is newer than this Worker.`)
    }
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < stored) continue
      migration(sql)
      sql.exec('INSERT INTO formats VALUES (?)', index + 1)
    }
  })
}
