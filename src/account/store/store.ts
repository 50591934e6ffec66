import { ActivityStore } from './activity.ts'
import { AuditStore } from './audit.ts'
import { ChangeStore } from './changes.ts'
import { ContactStore } from './contacts.ts'
import { IdempotencyStore } from './idempotency.ts'
import { IntentStore } from './intents.ts'
import { KeyStore } from './keys.ts'
import { migrate } from './migrations.ts'
import { PaidAddressStore } from './paid-addresses.ts'
import { ProfileStore } from './profile.ts'
import { RefusalStore } from './refusals.ts'
import { RunRowStore } from './run-rows.ts'
import { SpendingStore } from './spending.ts'
import { isDatabaseFull, type Sql } from './sql.ts'
import { WatchStore } from './watches.ts'
import { WebhookStore } from './webhooks.ts'

/** Erased with the account. `spending` and `model_use` are not, or deleting it would renew its budgets. */
const PERSONAL_TABLES = [
  'intents',
  'contacts',
  'address_marks',
  'paid_addresses',
  'api_keys',
  'changes',
  'run_rows',
  'audit',
  'refusals',
  'refusal_quotas',
  'receipts',
  'landings',
  'turns',
  'watches',
  'activity',
  'activity_backfill',
]

/** Runs a write that must not fail for lack of space, dropping what the account can do without if it has to. */
export function makingRoom<Result>(sql: Sql, write: () => Result): Result {
  try {
    return write()
  } catch (error) {
    if (!isDatabaseFull(error)) throw error
    sql.script(`
      DELETE FROM intents WHERE status = 'refused' AND record ->> 'replaces' IS NULL;
      DELETE FROM receipts WHERE expires_ms IS NOT NULL AND receipt ->> 'refusal' IS NOT NULL;
      DELETE FROM turns WHERE handoff IS NULL;`)
    return write()
  }
}

/** One user's database. */
export class Store {
  readonly sql: Sql
  readonly profile: ProfileStore
  readonly intents: IntentStore
  readonly activity: ActivityStore
  readonly watches: WatchStore
  readonly spending: SpendingStore
  readonly contacts: ContactStore
  readonly paidAddresses: PaidAddressStore
  readonly keys: KeyStore
  readonly changes: ChangeStore
  readonly runRows: RunRowStore
  readonly audit: AuditStore
  readonly refusals: RefusalStore
  readonly idempotency: IdempotencyStore
  readonly webhooks: WebhookStore

  constructor(sql: Sql) {
    this.sql = sql
    makingRoom(sql, () => migrate(sql))
    this.profile = new ProfileStore(sql)
    this.intents = new IntentStore(sql)
    this.activity = new ActivityStore(sql)
    this.watches = new WatchStore(sql)
    this.spending = new SpendingStore(sql)
    this.contacts = new ContactStore(sql)
    this.paidAddresses = new PaidAddressStore(sql)
    this.keys = new KeyStore(sql)
    this.changes = new ChangeStore(sql)
    this.runRows = new RunRowStore(sql)
    this.audit = new AuditStore(sql)
    this.refusals = new RefusalStore(sql)
    this.idempotency = new IdempotencyStore(sql)
    this.webhooks = new WebhookStore(sql)
  }

  transaction<Result>(work: () => Result): Result {
    try {
      return this.sql.transaction(() => this.audit.recording(work))
    } catch (error) {
      this.#dropCaches()
      throw error
    }
  }

  /** Erases all but what the limits depend on: the profile, spending, the model's budget and live intents. */
  eraseHistory(): void {
    for (const table of PERSONAL_TABLES) this.sql.exec(`DELETE FROM ${table}`)
    this.#dropCaches()
  }

  #dropCaches(): void {
    for (const part of [
      this.profile,
      this.intents,
      this.contacts,
      this.changes,
      this.watches,
      this.audit,
      this.webhooks,
    ])
      part.dropCache()
  }
}
