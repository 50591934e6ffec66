import type { Proviso } from 'proviso/client'

/** After each login, with the token from Privy's `useIdentityToken().getIdentityToken()`. */
export async function start(
  proviso: Proviso,
  identityToken: string,
  ask: (uri: string) => Promise<string>,
): Promise<string[]> {
  const { totp, passkeyCount } = await proviso.api.startSession({ body: { identityToken } })
  if (totp.enrolled || passkeyCount > 0) return []
  const { uri } = await proviso.enrolTotp()
  const { recoveryCodes } = await proviso.confirmTotp(await ask(uri))
  return recoveryCodes
}
