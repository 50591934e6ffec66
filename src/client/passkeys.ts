import { approvalChallenge } from '../../intents/approval-challenge.ts'
import type { ApprovalItem } from '../protocol/changes.ts'
import type { RouteBody, RouteReply } from '../protocol/contracts.ts'
import type { PasskeyProof } from '../protocol/passkeys.ts'
import type { PasskeySigner, Proviso } from './client.ts'
import { ProvisoError } from './errors.ts'
import type { PasskeyProvider } from './passkey-providers.ts'
import type { CallOptions } from './transport.ts'

export { browserPasskeys, type PasskeyProvider, type RequestOptions } from './passkey-providers.ts'

type NewPasskey = RouteBody<'addPasskey'>
type Added = RouteReply<'addPasskey'>

/** Enrols passkeys, and signs for `proviso.approve(passkeys, items)` and `proviso.complete(review, { passkeys })`. */
export class Passkeys implements PasskeySigner {
  readonly #proviso: Proviso
  readonly #provider: PasskeyProvider

  constructor(proviso: Proviso, provider: PasskeyProvider) {
    this.#proviso = proviso
    this.#provider = provider
  }

  /** A first factor is `applied`, with `result.recoveryCodes`. A further one is a change to approve with another. */
  enrol(name: string, options: CallOptions = {}): Promise<Added> {
    return this.#add({ name }, options)
  }

  /** For a person with no factor left. The new passkey replaces them all, after the `wait` that the reply explains. */
  recover(name: string, recoveryCode?: string, options: CallOptions = {}): Promise<Added> {
    return this.#add({ name, recovery: { recoveryCode } }, options)
  }

  /** One prompt. The challenge is computed here, from these digests, and never taken from the host. */
  async sign(items: readonly ApprovalItem[], { signal, patienceMs }: CallOptions = {}): Promise<PasskeyProof> {
    const { nonce, rpId, allowCredentials } = await this.#proviso.api.createApprovalNonce({ signal, patienceMs })
    const challenge = approvalChallenge(nonce, items)
    const assertion = await this.#provider.get({ challenge, rpId, allowCredentials, userVerification: 'required' })
    return { nonce, assertion: assertion ?? dismissed() }
  }

  async #add(fields: Pick<NewPasskey, 'name' | 'recovery'>, options: CallOptions): Promise<Added> {
    const { api } = this.#proviso
    const enrolmentToken = await this.#proviso.enrolmentToken()
    const creation = await api.createPasskeyOptions({ signal: options.signal, patienceMs: options.patienceMs })
    // A device that still lists a passkey which no longer works would refuse to make the one that replaces it.
    const excludeCredentials = fields.recovery ? [] : creation.excludeCredentials
    const credential = (await this.#provider.create({ ...creation, excludeCredentials })) ?? dismissed()
    return api.addPasskey({ ...options, body: { ...fields, credential, enrolmentToken } })
  }
}

function dismissed(): never {
  throw new ProvisoError('passkey_dismissed', 'The passkey prompt was closed, or this device has no passkey for it.')
}
