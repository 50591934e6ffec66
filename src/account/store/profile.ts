import type { Family, Realm } from '../../../intents/network.ts'
import { type Lockout, NO_LOCKOUT } from '../../../policies/lockout.ts'
import type { PolicyPatch } from '../../../policies/policy.ts'
import { fromJson, type Sql, toJson } from './sql.ts'

export type Wallets = Readonly<Partial<Record<Family, string>>>

export interface StoredAuthenticator {
  readonly sealedSecret: string
  readonly recoveryCodeHashes: readonly string[]
}

export interface Profile {
  readonly userId: string | null
  readonly wallets: Wallets
  readonly isFrozen: boolean
  /** By support, who alone can lift it. */
  readonly isSuspended?: boolean
  /** Of what the attention list was last told. Null when that is not known, and missing if it never was. */
  readonly attentionDigest?: string | null
  /** What the user has set, over the defaults that the account was opened with. */
  readonly policies: Readonly<Record<Realm, PolicyPatch>>
  /**
   * The digest of the operator's ceilings that open intents were last checked against. Missing while there are none.
   */
  readonly ceilingsDigest?: string
  readonly authenticator: StoredAuthenticator | null
  /** An encrypted TOTP secret that waits for its first code. */
  readonly enrollingSecret: string | null
  readonly lastTimeStep: number
  /** Later steps whose codes came too early, from a clock that is ahead. They count as used. */
  readonly earlyTimeSteps?: readonly number[]
  readonly lockout: Lockout
}

export const EMPTY_PROFILE: Profile = {
  userId: null,
  wallets: {},
  isFrozen: false,
  policies: { testnet: {}, mainnet: {} },
  authenticator: null,
  enrollingSecret: null,
  lastTimeStep: 0,
  lockout: NO_LOCKOUT,
}

export class ProfileStore {
  readonly #sql: Sql
  #cached: Profile | undefined

  constructor(sql: Sql) {
    this.#sql = sql
  }

  get(): Profile {
    if (!this.#cached) {
      const [row] = this.#sql.exec<{ record: string }>('SELECT record FROM profile')
      this.#cached = row ? fromJson<Profile>(row.record) : EMPTY_PROFILE
    }
    return this.#cached
  }

  update(fields: Partial<Profile>): void {
    this.#cached = { ...this.get(), ...fields }
    this.#sql.exec('INSERT OR REPLACE INTO profile VALUES (1, ?)', toJson(this.#cached))
  }

  dropCache(): void {
    this.#cached = undefined
  }
}
