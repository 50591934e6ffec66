import { randomBytes } from 'node:crypto'
import { getAddress } from 'viem'
import type { AuditEntry } from '../../src/protocol/audit.ts'
import type { ApprovalItem } from '../../src/protocol/changes.ts'
import { codeAt } from '../../src/sandbox/codes.ts'
import type { ControlClient } from '../../src/sandbox/control-client.ts'
import type { Caller } from '../support/caller.ts'
import { transfer } from '../support/requests.ts'

export const NETWORK = 'base-sepolia'
export const HOUR = 3600
export const DAY = 24 * HOUR

export const pay = (usdc: string, to = 'Alice') => transfer(NETWORK, usdc, 'USDC', to)
export const newAddress = () => getAddress(`0x${randomBytes(20).toString('hex')}`)
export const newContact = (name: string, address: string = newAddress()) => ({
  body: { name, addresses: { [NETWORK]: address } },
})
export const policyPatch = <Patch>(body: Patch, realm = 'testnet') => ({ params: { realm }, body })
export const approval = (code: string, ...items: ApprovalItem[]) => ({
  body: { code, items: items.map(({ id, digest }) => ({ id, digest })) },
})

/** Six digits that the authenticator shows at no time near now. */
export async function wrongCode(controls: ControlClient, secret: string) {
  const nowMs = await controls.now()
  const near = [-60, -30, 0, 30, 60, 90].map((seconds) => codeAt(secret, nowMs + seconds * 1000))
  return ['000000', '111111', '222222'].find((code) => !near.includes(code)) as string
}

/** Enrols an authenticator, approving the items with its first code. */
export async function enrol(controls: ControlClient, caller: Caller, ...items: ApprovalItem[]) {
  const { secret } = await caller.call('enrolTotp')
  const { recoveryCodes } = await caller.call('confirmTotp', approval(await controls.nextCode(secret), ...items))
  return { secret, recoveryCodes }
}

export async function statusOfChange(caller: Caller, { id }: { id: string }) {
  const { items } = await caller.call('listChanges', { query: { limit: 200 } })
  return items.find((change) => change.id === id)?.status
}

export async function auditOf(caller: Caller) {
  const entries: AuditEntry[] = []
  for (let cursor: string | null = '0'; cursor !== null; ) {
    const page: { items: AuditEntry[]; next: string | null } = await caller.call('listAudit', {
      query: { cursor, limit: 20 },
    })
    entries.push(...page.items)
    cursor = page.next
  }
  return entries
}
