import { CallError } from './faults.ts'

interface MessageType {
  readonly fields: readonly { readonly name: string; readonly localName: string; readonly T?: unknown }[]
}

/** Keeps only the fields that were asked for, as a node does, so that a caller who forgets to ask finds out here. */
export function applyMask<Message extends object>(
  type: MessageType,
  message: Message,
  paths: readonly string[],
): Partial<Message> {
  if (paths.includes('*')) return message
  const kept: Record<string, unknown> = {}
  for (const [name, group] of Map.groupBy(paths, (path) => path.split('.')[0] ?? '')) {
    const field = type.fields.find((candidate) => candidate.name === name)
    if (!field) throw new CallError('INVALID_ARGUMENT', `invalid read_mask path: ${name}`)
    const value: unknown = Reflect.get(message, field.localName)
    const innerPaths = group.map((path) => path.slice(name.length + 1))
    const innerType = typeof field.T === 'function' && !group.includes(name) ? field.T() : undefined
    const isNested = innerType?.fields && typeof value === 'object' && value !== null && !Array.isArray(value)
    kept[field.localName] = isNested ? applyMask(innerType, value, innerPaths) : value
  }
  return kept as Partial<Message>
}
