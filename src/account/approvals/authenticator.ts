import { randomBytes } from '@noble/hashes/utils.js'
import { base32crockford } from '@scure/base'
import { generateSecret, generateURI } from 'otplib'
import { sha256Hex } from '../../../intents/digest.ts'
import { Problem } from '../../../intents/problem.ts'
import { DAY_MS } from '../../../intents/time.ts'
import type { Authenticator } from '../../protocol/changes.ts'
import type { RouteInput, RouteReply } from '../../protocol/contracts.ts'
import { changeView } from '../changes/change-view.ts'
import { approveChange, cancelWaiting, newChange, schedule } from '../changes/changes.ts'
import { audit } from '../common/audit.ts'
import type { Context } from '../common/context.ts'
import { commitOnce } from '../common/idempotency.ts'
import type { StoredAuthenticator } from '../store/profile.ts'
import { seal } from './sealing.ts'

const RECOVERY_CODE_COUNT = 8
/** 80 bits: too many to guess, or to find from a hash. */
const RECOVERY_CODE_BYTES = 10
const UNAIDED_RECOVERY_MS = 7 * DAY_MS

export function enrolTotp(context: Context): Authenticator {
  const { profile } = context.store
  return commitOnce(
    context,
    () => {
      if (profile.get().authenticator) throw alreadyEnrolled()
      const authenticator = newAuthenticator(context)
      profile.update({ enrollingSecret: seal(context, authenticator.secret) })
      audit(context, 'totp.enrolling', null, {})
      return authenticator
    },
    { withoutSecrets: () => ({ secret: '', uri: '' }) },
  )
}

/** With a recovery code it takes the cooling-off. With nothing it takes seven days, unless a code approves it. */
export function replaceTotp(context: Context, { body }: RouteInput<'replaceTotp'>): RouteReply<'replaceTotp'> {
  return commitOnce<RouteReply<'replaceTotp'>>(
    context,
    () => {
      const current = requireAuthenticator(context)
      if (body.recoveryCode !== undefined && !useRecoveryCode(context, current, body.recoveryCode)) {
        return new Problem('invalid_code', 'That recovery code is wrong or has been used.')
      }
      cancelWaiting(context, ({ kind }) => kind === 'authenticator')
      const authenticator = newAuthenticator(context)
      const { recoveryCodes, recoveryCodeHashes } = newRecoveryCodes()
      const change = newChange(context, {
        kind: 'authenticator',
        authenticator: { sealedSecret: seal(context, authenticator.secret), recoveryCodeHashes },
      })
      const scheduled =
        body.recoveryCode === undefined
          ? schedule(context, change, context.now() + UNAIDED_RECOVERY_MS)
          : approveChange(context, change)
      return { ...changeView(context, scheduled), result: { ...authenticator, recoveryCodes } }
    },
    { withoutSecrets: (change) => ({ ...change, result: null }) },
  )
}

export function requireAuthenticator({ store }: Context): StoredAuthenticator {
  const { authenticator } = store.profile.get()
  if (!authenticator) throw new Problem('totp_not_enrolled', 'The account has no authenticator yet. Enrol one first.')
  return authenticator
}

export function alreadyEnrolled(): Problem {
  return new Problem('totp_already_enrolled', 'The account has an authenticator. Ask to replace it instead.')
}

export function newRecoveryCodes(): { recoveryCodes: string[]; recoveryCodeHashes: string[] } {
  const recoveryCodes = Array.from({ length: RECOVERY_CODE_COUNT }, () =>
    base32crockford.encode(randomBytes(RECOVERY_CODE_BYTES)).replace(/.{4}(?!$)/g, '$&-'),
  )
  return { recoveryCodes, recoveryCodeHashes: recoveryCodes.map(recoveryCodeHash) }
}

function newAuthenticator({ config, store }: Context): Authenticator {
  const secret = generateSecret()
  // A colon would end the issuer's part of the label.
  const label = store.profile.get().userId?.split(':').at(-1) ?? 'wallet'
  return { secret, uri: generateURI({ issuer: config.appName, label, secret }) }
}

function useRecoveryCode(context: Context, authenticator: StoredAuthenticator, typed: string): boolean {
  const recoveryCodeHashes = authenticator.recoveryCodeHashes.filter((hash) => hash !== recoveryCodeHash(typed))
  const isRight = recoveryCodeHashes.length < authenticator.recoveryCodeHashes.length
  if (isRight) context.store.profile.update({ authenticator: { ...authenticator, recoveryCodeHashes } })
  audit(context, isRight ? 'recovery_code.used' : 'recovery_code.refused', null, {})
  return isRight
}

/** As copied from paper: any case or grouping, and O, I and L for the digits that they resemble. */
function recoveryCodeHash(typed: string): string {
  return sha256Hex(
    typed
      .toUpperCase()
      .replace(/[^A-Z0-9]/g, '')
      .replaceAll('O', '0')
      .replace(/[IL]/g, '1'),
  )
}
