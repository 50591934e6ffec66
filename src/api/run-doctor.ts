import { diagnosisOf } from '../protocol/doctor.ts'
import { modelFetch } from './agent/model-fetch.ts'
import type { Handler } from './handler.ts'

/** The doctor's checks, made with the deployed secrets and from Cloudflare's own addresses. */
export const runDoctor: Handler<'runDoctor'> = async ({ account, config, http }) => {
  // It concerns no account. Anyone but support is sent to their own, which refuses them for the route's role.
  if (account.credential.type !== 'support') await account.run('getAccount', undefined)
  const { diagnose } = await import('../doctor/diagnose.ts')
  return diagnosisOf(await diagnose(config, { modelFetch: modelFetch(http.env.ACCOUNTS) }))
}
