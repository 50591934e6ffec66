export type SqlValue = string | number | Uint8Array | null

/** The little that the account needs of SQLite. */
export interface Sql {
  exec<Row = Record<string, SqlValue>>(query: string, ...bindings: SqlValue[]): Row[]
  /** Several statements, with no bindings. */
  script(statements: string): void
  /** Rolls back if `work` throws. `work` must not be async. */
  transaction<Result>(work: () => Result): Result
  sizeBytes(): number
}

export function isDatabaseFull(error: unknown): boolean {
  return error instanceof Error && /SQLITE_FULL|database or disk is full/.test(error.message)
}

/** JSON in which a bigint is `{"$bigint": "123"}`, since SQLite and JSON both round large numbers. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, field) => (typeof field === 'bigint' ? { $bigint: field.toString() } : field))
}

export function fromJson<Value>(json: string): Value {
  return reviveBigints(JSON.parse(json)) as Value
}

/** A walk of its own is several times quicker than a reviver, as long as it counts through arrays and writes little. */
function reviveBigints(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(reviveBigints)
  const fields = value as Record<string, unknown>
  for (const name in fields) {
    const field = fields[name]
    if (name === '$bigint' && typeof field === 'string') return BigInt(field)
    if (typeof field === 'object' && field !== null) fields[name] = reviveBigints(field)
  }
  return fields
}
