import { randomBytes } from '@noble/hashes/utils.js'
import { base64 } from '@scure/base'
import { isoTime } from '../../intents/time.ts'
import { sendWebhook } from '../account/webhooks/send.ts'
import type { Config } from '../config.ts'
import type { Finding } from '../protocol/doctor.ts'

/** Sends a `doctor.test` event with the right signature, and then one with a wrong signature. */
export async function checkWebhook({ url, secrets }: NonNullable<Config['webhook']>, nowMs: number): Promise<Finding> {
  const problems = await probe(url, secrets, nowMs).catch(() => ['It did not answer. Check PROVISO.webhookUrl.'])
  return { subject: `Webhook (${new URL(url).host})`, problems }
}

async function probe(url: string, secrets: readonly string[], nowMs: number): Promise<string[]> {
  const { ok, status } = await deliver(url, secrets, nowMs)
  if (!ok) {
    return [
      `It answered a test event with HTTP ${status}, not 2xx. Check its URL, and that it has WEBHOOK_SECRET. If it is a Worker on the same zone, wrangler.toml needs the flag global_fetch_strictly_public.`,
    ]
  }
  const forged = await deliver(url, [base64.encode(randomBytes(32))], nowMs)
  return forged.ok ? ['It accepts an event with a wrong signature. Make it verify each one with WEBHOOK_SECRET.'] : []
}

function deliver(url: string, secrets: readonly string[], nowMs: number): ReturnType<typeof sendWebhook> {
  const body = JSON.stringify({ type: 'doctor.test', timestamp: isoTime(nowMs), data: {} })
  return sendWebhook({ url, secrets }, { id: `msg_${crypto.randomUUID()}`, body }, nowMs)
}
