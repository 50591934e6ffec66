import { readFileSync } from 'node:fs'
import path from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { Account, type AccountCall } from '../../src/account/account.ts'
import type { Services } from '../../src/account/common/context.ts'
import { WEB_AUTHN } from '../../src/account/common/webauthn.ts'
import type { OperationInput, OperationName } from '../../src/account/operations.ts'
import { readConfig } from '../../src/config.ts'
import { generateIssuerKeys } from '../../src/sandbox/issuer.ts'
import { DEFAULT_NETWORKS } from '../../src/sandbox/sandbox.ts'
import { NO_OPERATOR } from '../support/no-operator.ts'
import { sqlOn } from '../support/sqlite.ts'
import { FIXTURES_DIR, type Recording, TOTP_ENCRYPTION_KEYS } from './fixture.ts'

export const config = readConfig({
  TOTP_ENCRYPTION_KEYS,
  PROVISO: {
    issuer: { appId: 'fixture', verificationKey: generateIssuerKeys().verificationKey },
    requestsPerMinute: 1_000_000,
    otherEvmNodes: {},
    networks: Object.fromEntries(DEFAULT_NETWORKS.map((network) => [network, {}])),
  },
})
const read = (file: string) => readFileSync(path.join(FIXTURES_DIR, file), 'utf8')

export function load(fixture: string) {
  const database = new DatabaseSync(':memory:')
  database.exec(read(`${fixture}.sql`))
  return database
}

/** The account as a Worker would open it, at the time of the dump and with no chain to reach. */
export function open(fixture: string, ownServices: Partial<Services> = {}, database = load(fixture)) {
  const recording: Recording = JSON.parse(read(`${fixture}.recording`))
  const clock = { nowMs: recording.nowMs }
  const unreachable = () => Promise.reject(new Error('Reading an account back needs nothing outside it.'))
  const services = {
    ...NO_OPERATOR,
    webAuthn: WEB_AUTHN,
    config,
    now: () => clock.nowMs,
    chain: unreachable,
    prices: { read: unreachable },
    report() {},
    ...ownServices,
  }
  const account = new Account({ accountId: recording.accountId, sql: sqlOn(database), services, setAlarm() {} })

  async function run<Name extends OperationName>(
    name: Name,
    input: OperationInput<Name>,
    call: Partial<AccountCall> = {},
  ) {
    const credential = { type: 'person', userId: recording.userId } as const
    const usual: AccountCall = { credential, role: 'caller', requestId: 'test', idempotency: null, isFollowUp: false }
    const answer = await account.run(name, { ...usual, ...call }, input)
    if ('refusal' in answer) throw new Error(answer.refusal.code)
    return answer.reply
  }
  return { recording, database, clock, run, account }
}
