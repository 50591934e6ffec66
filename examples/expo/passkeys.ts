import type { Intent, Proviso, Review } from 'proviso/client'
import { Passkeys } from 'proviso/client/passkeys'
import * as nativePasskeys from 'react-native-passkeys'

/** Gives the recovery codes to show. On the web, the provider is `browserPasskeys()`. */
export async function enrol(proviso: Proviso): Promise<string[]> {
  const { result } = await new Passkeys(proviso, nativePasskeys).enrol('My phone')
  return result.recoveryCodes ?? []
}

/** Call it once the person has accepted the review. */
export function pay(proviso: Proviso, review: Review): Promise<Intent> {
  return proviso.complete(review, { passkeys: new Passkeys(proviso, nativePasskeys) })
}
