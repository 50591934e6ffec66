import { base64urlnopad, hex } from '@scure/base'
import * as z from 'zod'
import { SECOND_MS } from '../../intents/time.ts'
import { ANDROID_ORIGIN_PREFIX, type PasskeySettings } from '../config/passkeys.ts'
import type { Finding } from '../protocol/doctor.ts'

const TIMEOUT_MS = 10 * SECOND_MS
const LOGIN_RELATION = 'delegate_permission/common.get_login_creds'

const AppleFileSchema = z.object({ webcredentials: z.object({ apps: z.array(z.string()).min(1) }) })
const AndroidStatementSchema = z.object({
  relation: z.array(z.string()),
  target: z.object({ namespace: z.literal('android_app'), sha256_cert_fingerprints: z.array(z.string()) }),
})

/** Reads the files by which the passkeys' domain vouches for native apps. A web app needs neither. */
export function checkPasskeys(settings: PasskeySettings, site = `https://${settings.rpId}`): Promise<Finding[]> {
  const androidOrigins = settings.origins.filter((origin) => origin.startsWith(ANDROID_ORIGIN_PREFIX))
  // An iOS app's origin looks like a web page's, so an Android app is taken as a sign of one unless the list is given.
  const hasAppleApp = (settings.appleAppIds ?? androidOrigins).length > 0
  const check = async (platform: string, file: string, judge: (json: unknown) => string[]): Promise<Finding> => ({
    subject: `Passkeys on ${platform} (${settings.rpId})`,
    problems: await readFile(site, `/.well-known/${file}`, judge),
  })
  return Promise.all([
    ...(hasAppleApp ? [check('iOS', 'apple-app-site-association', (json) => appleProblems(json, settings))] : []),
    ...(androidOrigins.length > 0
      ? [check('Android', 'assetlinks.json', (json) => androidProblems(json, androidOrigins))]
      : []),
  ])
}

async function readFile(site: string, path: string, judge: (json: unknown) => string[]): Promise<string[]> {
  const response = await fetch(site + path, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    () => null,
  )
  if (!response) return [`${path} did not answer. Check PROVISO.passkeys.rpId.`]
  if (response.status !== 200) return [`${path} answered HTTP ${response.status}. Serve it with 200 and no redirect.`]
  const json: unknown = await response.json().catch(() => undefined)
  if (json === undefined) return [`${path} is not JSON.`]
  const isLabelled = response.headers.get('content-type')?.startsWith('application/json')
  return [...(isLabelled ? [] : [`Serve ${path} as application/json.`]), ...judge(json)]
}

function appleProblems(json: unknown, { rpId, origins, appleAppIds = [] }: PasskeySettings): string[] {
  const apps = AppleFileSchema.safeParse(json).data?.webcredentials.apps
  if (!apps) return ['The file lists no app under webcredentials.apps.']
  const origin = `https://${rpId}`
  return [
    ...appleAppIds.filter((id) => !apps.includes(id)).map((id) => `Add ${id} to webcredentials.apps.`),
    ...(origins.includes(origin) ? [] : [`Add ${origin}, an iOS app's origin, to PROVISO.passkeys.origins.`]),
  ]
}

function androidProblems(json: unknown, origins: readonly string[]): string[] {
  const listed = [json]
    .flat()
    .flatMap((statement) => AndroidStatementSchema.safeParse(statement).data ?? [])
    .filter(({ relation }) => relation.includes(LOGIN_RELATION))
    .flatMap(({ target }) => target.sha256_cert_fingerprints.map((fingerprint) => fingerprint.toUpperCase()))
  return origins
    .map((origin) => hex.encode(base64urlnopad.decode(origin.slice(ANDROID_ORIGIN_PREFIX.length))))
    .map((digits) => digits.toUpperCase().replace(/..(?!$)/g, '$&:'))
    .filter((fingerprint) => !listed.includes(fingerprint))
    .map((fingerprint) => `No statement gives ${LOGIN_RELATION} to the certificate ${fingerprint}.`)
}
