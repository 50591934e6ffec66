import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'

/** Every byte that the Worker has stored, write-ahead logs included, to search as text. */
export function storedBytes(storageDir: string) {
  return readdirSync(storageDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((file) => readFileSync(path.join(file.parentPath, file.name), 'latin1'))
    .join('')
}
