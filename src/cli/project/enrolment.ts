import { join } from 'node:path'
import QRCode from 'qrcode'
import { isoTime } from '../../../intents/time.ts'
import { type Change, memoryStore, Proviso } from '../../client/index.ts'
import type { ApiKey } from '../../protocol/keys.ts'
import { codeAt } from '../../sandbox/codes.ts'
import { askForBotKey } from '../bot-key.ts'
import { withCode, withTypedCode } from '../codes.ts'
import { readBotCredentials, readOwnerCredentials } from '../credentials.ts'
import { usageFailure } from '../failure.ts'
import { formatEnv } from '../files.ts'
import { lightFetch } from '../http-client.ts'
import type { GlobalOptions } from '../options.ts'
import { ownIssuer } from '../own-issuer.ts'
import { BOT_FILE, PROJECT_PROFILE, saveInProfile } from '../profile.ts'
import { hasPerson, plain, progress } from '../terminal.ts'
import { addressesOf, type WalletAddresses } from '../wallets.ts'

export interface EnrolmentPlan {
  /** Where the host answers now, and where the bot will find it. */
  readonly url: string
  readonly lastingUrl: string
  readonly allowanceUsd: string
  readonly options: GlobalOptions
}

export interface ProjectEnrolment {
  readonly url: string
  readonly wallets: WalletAddresses
  readonly key: Pick<ApiKey, 'id' | 'expiresAt'> & { readonly allowanceUsd: string }
  /**
   * The file with the recovery codes and, if nobody was there to scan it, the authenticator's secret. Null if the
   * account already had an authenticator.
   */
  readonly recoveryFile: string | null
}

/** Introduces the project's owner and wallets to a host, and points the bot at it with a new key. */
export async function enrolOwner({ url, lastingUrl, allowanceUsd, options }: EnrolmentPlan): Promise<ProjectEnrolment> {
  const owner = await readOwnerCredentials(PROJECT_PROFILE)
  const bot = await readBotCredentials(PROJECT_PROFILE)
  const issuer = ownIssuer(owner)
  const wallets = await addressesOf(bot)
  const store = memoryStore()
  const proviso = new Proviso({ baseUrl: url, token: issuer.accessToken, fetch: lightFetch, store })

  const { totp, passkeyCount, change } = await proviso.api.startSession({
    body: { identityToken: await issuer.identityToken(wallets) },
  })
  if (!totp.enrolled && passkeyCount > 0) {
    throw usageFailure(
      'That account approves only with passkeys, which a terminal cannot use. Add an authenticator in its app, and enrol again once that is in force.',
    )
  }
  const key = await askForBotKey(proviso, allowanceUsd)
  // If the bot's file has another wallet key, the host asks to change the wallet, and the same code approves that.
  if (change) progress(change.summary)
  const changes = change ? [change, key] : [key]
  const recoveryFile = totp.enrolled ? null : await enrolAuthenticator(proviso, changes)
  if (totp.enrolled && !(await withCode({ owner, options, store }, (code) => proviso.approve(code, changes)))) {
    throw usageFailure('That host has an authenticator already. Pipe its code in, with --code-stdin.')
  }

  if (bot.PROVISO_API_KEY) await saveInProfile(PROJECT_PROFILE, `bot-until-${fileTime()}.env`, formatEnv(bot))
  const credentials = { ...bot, PROVISO_URL: lastingUrl, PROVISO_API_KEY: key.result.secret }
  await saveInProfile(PROJECT_PROFILE, BOT_FILE, formatEnv(credentials))
  const { id, expiresAt } = key.result
  return { url: lastingUrl, wallets, key: { id, expiresAt, allowanceUsd }, recoveryFile }
}

/**
 * Enrols an authenticator. A person scans the QR code and types a code. With no terminal, the secret goes to a file,
 * since the output may be logged.
 */
async function enrolAuthenticator(proviso: Proviso, changes: readonly Change[]): Promise<string> {
  const { secret, uri } = await proviso.api.enrolTotp()
  const file = `authenticator-${fileTime()}.txt`
  const confirm = async (code: string): Promise<string> =>
    `Recovery codes:\n${(await proviso.confirmTotp(code, changes)).recoveryCodes.join('\n')}\n`

  if (hasPerson()) {
    const picture = await QRCode.toString(uri, { type: 'terminal', small: true })
    process.stderr.write(`\nScan this with an authenticator app, or type in the key ${plain(secret)}\n${picture}\n`)
    return saveInProfile(PROJECT_PROFILE, file, await withTypedCode(confirm))
  }
  const authenticator = `${await QRCode.toString(uri, { type: 'utf8' })}\n${uri}\n\n`
  await saveInProfile(PROJECT_PROFILE, file, authenticator)
  return saveInProfile(PROJECT_PROFILE, file, authenticator + (await confirm(codeAt(secret, Date.now()))))
}

export function describeEnrolment({ url, key, recoveryFile }: ProjectEnrolment): string[] {
  const keepSafe = hasPerson() ? 'The recovery codes are' : "The authenticator's QR code and the recovery codes are"
  return [
    `The bot's key for ${url} is in ${join(PROJECT_PROFILE, BOT_FILE)}.`,
    `It may move $${key.allowanceUsd} a day on testnets, until ${key.expiresAt.slice(0, 10)}.`,
    ...(recoveryFile ? [`${keepSafe} in ${recoveryFile}. Move that file off this machine.`] : []),
  ].map(plain)
}

function fileTime(): string {
  return isoTime(Date.now()).replace(/[-:.]/g, '')
}
