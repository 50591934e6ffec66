import { createPrivateKey, generateKeyPairSync, randomUUID } from 'node:crypto'
import { type JWTPayload, SignJWT } from 'jose'
import { FAMILIES, type Family } from '../../intents/network.ts'
import { SECOND_MS } from '../../intents/time.ts'

const YEAR_SECONDS = 365 * 86_400
const PRIVY_CHAIN_TYPES: Record<Family, string> = { evm: 'ethereum', solana: 'solana', sui: 'sui' }

/** An ES256 key pair, in PEM. Whoever holds `signingKey` can sign in as anyone. */
export interface IssuerKeys {
  readonly signingKey: string
  readonly verificationKey: string
}

export function generateIssuerKeys(): IssuerKeys {
  const { privateKey, publicKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  })
  return { signingKey: privateKey, verificationKey: publicKey }
}

export function newUserId(): string {
  return `did:privy:${randomUUID().replaceAll('-', '')}`
}

/** Mints tokens in Privy's shape. They last a year unless told otherwise. */
export interface Issuer {
  accessToken(userId: string, lifeSeconds?: number): Promise<string>
  identityToken(userId: string, addresses: Partial<Record<Family, string>>, lifeSeconds?: number): Promise<string>
}

export interface IssuerSettings {
  readonly appId: string
  readonly signingKey: string
  readonly now?: () => number
}

export function createIssuer({ appId, signingKey, now = Date.now }: IssuerSettings): Issuer {
  const key = createPrivateKey(signingKey)
  const nowSeconds = (): number => Math.floor(now() / SECOND_MS)

  function mint(userId: string, claims: JWTPayload, lifeSeconds = YEAR_SECONDS): Promise<string> {
    const iat = nowSeconds()
    return new SignJWT({ ...claims, iss: 'privy.io', aud: appId, sub: userId, iat, exp: iat + lifeSeconds })
      .setProtectedHeader({ alg: 'ES256', typ: 'JWT' })
      .sign(key)
  }

  return {
    accessToken: (userId, lifeSeconds) => mint(userId, { sid: randomUUID() }, lifeSeconds),
    identityToken(userId, addresses, lifeSeconds) {
      const wallets = FAMILIES.filter((family) => addresses[family]).map((family) => ({
        type: 'wallet',
        wallet_client_type: 'privy',
        id: randomUUID(),
        address: addresses[family],
        chain_type: PRIVY_CHAIN_TYPES[family],
        lv: nowSeconds(),
      }))
      return mint(
        userId,
        { cr: String(nowSeconds()), guest: 'f', linked_accounts: JSON.stringify(wallets) },
        lifeSeconds,
      )
    },
  }
}
