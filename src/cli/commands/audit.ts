import type { AuditHead } from '../../../intents/audit-chain.ts'
import { readAll } from '../../client/app.ts'
import type { AuditEntry } from '../../protocol/audit.ts'
import { verifyPasskeyApprovals } from '../audit-passkeys.ts'
import { formatHead, fromJsonLines, parseHead, toCsv, toJsonLines, verifyTrail } from '../audit-trail.ts'
import { readText } from '../files.ts'
import type { GlobalOptions } from '../options.ts'
import { openSession } from '../session.ts'
import { field, paint, report } from '../terminal.ts'

export async function verify(file: string | undefined, options: GlobalOptions & { head?: string }): Promise<void> {
  const given = options.head === undefined ? [] : [parseHead(options.head, '--head')]
  const { head, passkeyApprovals } =
    file !== undefined
      ? await verifyEntries(fromJsonLines(await readText(file), file), given)
      : await verifyHost(options, given)
  report(options, { entries: head.sequence, head: formatHead(head), passkeyApprovals }, [
    `${paint('green', 'intact')} Each of the ${head.sequence} entries follows the one before.`,
    ...(passkeyApprovals > 0 ? [field('Passkeys', `Every signature is valid (${passkeyApprovals}).`)] : []),
    field('Head', formatHead(head)),
  ])
}

interface Verified {
  readonly head: AuditHead
  readonly passkeyApprovals: number
}

async function verifyEntries(entries: readonly AuditEntry[], earlierHeads: readonly AuditHead[]): Promise<Verified> {
  return { head: verifyTrail(entries, earlierHeads), passkeyApprovals: await verifyPasskeyApprovals(entries) }
}

/**
 * Verifies the host's trail. A host could rewrite all of it, so the last head is saved on this machine, and the trail
 * must still include it.
 */
async function verifyHost(options: GlobalOptions, given: readonly AuditHead[]): Promise<Verified> {
  const { proviso, store } = await openSession(options)
  const storeKey = `audit-head.${(await proviso.api.getAccount()).userId}`
  const saved = await store.getItem(storeKey)
  const earlier = saved ? [...given, parseHead(saved, 'The saved head')] : given
  const verified = await verifyEntries(await readAll(proviso.api.listAudit), earlier)
  await store.setItem(storeKey, formatHead(verified.head))
  return verified
}

export async function exportTrail(options: GlobalOptions & { format: 'jsonl' | 'csv' }): Promise<void> {
  const entries = await readAll((await openSession(options)).proviso.api.listAudit)
  process.stdout.write(options.format === 'csv' ? toCsv(entries) : toJsonLines(entries))
}
