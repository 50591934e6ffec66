import { globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { decompress } from '../../src/account/store/compression.ts'
import { tablesOf } from '../storage/fixture.ts'

/** Every byte that the Worker has stored, write-ahead logs included, and what is inside compressed records, to search as text. */
export function storedBytes(storageDir: string) {
  // Copies are opened, since workerd locks its files.
  const copyDir = mkdtempSync(path.join(tmpdir(), 'proviso-stored-'))
  try {
    const copies = globSync('**/*.sqlite{,-wal}', { cwd: storageDir }).map((file) => {
      const [copy, bytes] = [
        path.join(copyDir, file.replaceAll(path.sep, '-')),
        readFileSync(path.join(storageDir, file)),
      ]
      writeFileSync(copy, bytes)
      return { copy, text: bytes.toString('latin1') }
    })
    return copies.flatMap(({ copy, text }) => [text, ...(copy.endsWith('-wal') ? [] : compressedIn(copy))]).join('')
  } finally {
    rmSync(copyDir, { recursive: true })
  }
}

function compressedIn(file: string) {
  const database = new DatabaseSync(file)
  const rows = tablesOf(database).flatMap((table) => database.prepare(`SELECT * FROM ${table}`).all())
  database.close()
  return rows
    .flatMap(Object.values)
    .filter((value) => value instanceof Uint8Array)
    .map(decompress)
}
