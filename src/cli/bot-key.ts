import type { ChangeOf, Proviso } from '../client/index.ts'
import type { ApiKey } from '../protocol/keys.ts'

/** The daily limit is the allowance, so the bot never waits for a code: past it, it is told when to come back. */
export function askForBotKey(proviso: Proviso, allowanceUsd: string): Promise<ChangeOf<ApiKey>> {
  return proviso.api.createKey({
    body: { name: 'bot', policy: { noCodePerDayUsd: allowanceUsd, perDayUsd: allowanceUsd } },
  })
}
