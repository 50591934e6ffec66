export type SqlValue = string | number | null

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

/** A walk of its own is several times quicker than a reviver. */
function reviveBigints(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  const fields = value as Record<string, unknown>
  if (typeof fields.$bigint === 'string') return BigInt(fields.$bigint)
  for (const name in fields) fields[name] = reviveBigints(fields[name])
  return fields
}
