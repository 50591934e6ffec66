import { chmodSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { SECOND_MS } from '../../intents/time.ts'
import type { Store } from '../client/index.ts'
import { Turns } from '../client/turns.ts'
import { OWNER_ONLY_FILE } from './files.ts'

const LOCK_TIMEOUT_MS = 10 * SECOND_MS

/**
 * SQLite blocks the thread while it waits for a lock, so stores in one process queue here first, or they would
 * deadlock.
 */
const locks = new Turns()

/** A durable store that a bot and the CLI can share. A killed process leaves no lock and no half of a write. */
export function sqliteStore(path: string): Store {
  const database = new DatabaseSync(path, { timeout: LOCK_TIMEOUT_MS })
  // It holds the names and addresses of everyone who is paid. SQLite gives its journal the same mode.
  if (path !== ':memory:') chmodSync(path, OWNER_ONLY_FILE)
  // A commit deletes SQLite's journal. Unless the folder is then synced, a power cut can bring it back and undo the write.
  database.exec('PRAGMA synchronous = EXTRA')
  database.exec('CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, value TEXT NOT NULL)')

  async function whileLocked<Result>(task: () => Promise<Result>): Promise<Result> {
    database.exec('BEGIN IMMEDIATE')
    try {
      return await task()
    } finally {
      database.exec('COMMIT')
    }
  }

  return {
    getItem: (key) => database.prepare('SELECT value FROM items WHERE key = ?').get(key)?.value as string | undefined,
    setItem: (key, value) => database.prepare('REPLACE INTO items VALUES (?, ?)').run(key, value),
    removeItem: (key) => database.prepare('DELETE FROM items WHERE key = ?').run(key),
    lock: (task) => locks.take('sqlite', () => whileLocked(task)),
  }
}
