import { Webhook } from 'standardwebhooks'
import { withTimeout } from '../../../chains/nodes/timeout.ts'
import { SECOND_MS } from '../../../intents/time.ts'
import type { Config } from '../../config.ts'

export const WEBHOOK_TIMEOUT_MS = 15 * SECOND_MS

/** One signed POST, as Standard Webhooks specifies. It follows no redirect and reads no body. */
export async function sendWebhook(
  { url, secrets }: NonNullable<Config['webhook']>,
  { id, body }: { readonly id: string; readonly body: string },
  nowMs: number,
): Promise<Pick<Response, 'ok' | 'status'>> {
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(nowMs / SECOND_MS)),
    'webhook-signature': secrets.map((secret) => new Webhook(secret).sign(id, new Date(nowMs), body)).join(' '),
  }
  return withTimeout(WEBHOOK_TIMEOUT_MS, async (signal) => {
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal })
    await response.body?.cancel()
    return response
  })
}
