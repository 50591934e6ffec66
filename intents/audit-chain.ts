import { digestOf } from './digest.ts'

/** The position and hash of an entry in an account's audit trail. */
export interface AuditHead {
  readonly sequence: number
  readonly hash: string
}

export const EMPTY_TRAIL: AuditHead = { sequence: 0, hash: '0'.repeat(64) }

type Link = { sequence: number; previousHash: string; hash: string }

export function linkEntry<Fields extends object>(head: AuditHead, fields: Fields): Fields & Link {
  const entry = { sequence: head.sequence + 1, ...fields, previousHash: head.hash }
  return { ...entry, hash: digestOf(entry) }
}

export function followsHead(head: AuditHead, { hash, ...entry }: Link): boolean {
  return entry.sequence === head.sequence + 1 && entry.previousHash === head.hash && digestOf(entry) === hash
}
