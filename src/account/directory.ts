import { operatorOf } from '../operator/client.ts'
import type { Account, AccountCall } from './account.ts'
import type { Directory } from './common/context.ts'

/** A hint from one account to another is the same call as the operator's own. */
export function directoryOf(env: object): Directory {
  const { ACCOUNTS } = env as { ACCOUNTS: DurableObjectNamespace }
  const operator = operatorOf(env)
  return {
    set: (address, accountId, isListed) => operator.saveListing(address, accountId, isListed),
    async hint(address, network) {
      const accountId = await operator.accountListedAt(address)
      if (!accountId) return
      const payee = ACCOUNTS.get(ACCOUNTS.idFromString(accountId)) as unknown as Pick<Account, 'run'>
      const call: AccountCall = {
        credential: { type: 'support' },
        role: 'support',
        requestId: crypto.randomUUID(),
        idempotency: null,
        isFollowUp: true,
      }
      await payee.run('hintIncoming', call, { body: { network } })
    },
  }
}
