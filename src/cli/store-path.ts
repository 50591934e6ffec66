import { join } from 'node:path'
import { sha256Hex } from '../../intents/digest.ts'

/** Each origin has a store of its own, so that another host never inherits what was pinned and signed for this one. */
export function storePath(profile: string, hostUrl: string): string {
  return join(profile, `device-${sha256Hex(new URL(hostUrl).origin).slice(0, 12)}.sqlite`)
}
