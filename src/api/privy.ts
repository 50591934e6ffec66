import { verifyAccessToken, verifyIdentityToken } from '@privy-io/node'
import { importSPKI } from 'jose'
import type { Family } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import type { LinkedWallets } from '../account/changes/wallets.ts'
import type { Config } from '../config.ts'

type Issuer = Config['issuer']

const FAMILY_OF_CHAIN_TYPE: Readonly<Record<string, Family>> = { ethereum: 'evm', solana: 'solana', sui: 'sui' }
const importedKeys = new WeakMap<Issuer, CryptoKey>()

/** The user and the login that an access token names. It is checked offline. */
export async function readAccessToken(issuer: Issuer, token: string): Promise<{ userId: string; sessionId: string }> {
  const verification_key = await keyOf(issuer)
  const claims = await verifyAccessToken({ access_token: token, app_id: issuer.appId, verification_key }).catch(
    refuse('access'),
  )
  return { userId: claims.user_id, sessionId: claims.session_id }
}

export async function readIdentityToken(
  issuer: Issuer,
  token: string,
): Promise<{ userId: string; wallets: LinkedWallets }> {
  const verification_key = await keyOf(issuer)
  const user = await verifyIdentityToken({ identity_token: token, app_id: issuer.appId, verification_key }).catch(
    refuse('identity'),
  )
  const wallets = user.linked_accounts.flatMap((linked) => {
    if (linked.type !== 'wallet' || linked.wallet_client !== 'privy') return []
    const family = FAMILY_OF_CHAIN_TYPE[linked.chain_type]
    return family ? [{ family, address: linked.address }] : []
  })
  return { userId: user.id, wallets }
}

async function keyOf(issuer: Issuer): Promise<CryptoKey> {
  const key = importedKeys.get(issuer) ?? (await importSPKI(issuer.verificationKey, 'ES256'))
  importedKeys.set(issuer, key)
  return key
}

function refuse(kind: 'access' | 'identity'): (error: Error) => never {
  return (error) => {
    const cause = /expired/.test(error.message) ? 'has expired' : `is not an ${kind} token of this app`
    throw new Problem('unauthenticated', `The ${kind} token ${cause}.`)
  }
}
