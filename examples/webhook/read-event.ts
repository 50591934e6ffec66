import { Webhook } from 'standardwebhooks'

interface ProvisoEvent {
  readonly type: string
  readonly timestamp: string
  /** An event about a payment also has the rest, which is enough to word a push. */
  readonly data: Record<'user' | 'id', string> &
    Partial<Record<'status' | 'kind' | 'amount' | 'asset' | 'network', string>>
}

/** Throws unless it was signed lately with `WEBHOOK_SECRET`. */
export async function readEvent(request: Request, secret: string): Promise<ProvisoEvent> {
  return new Webhook(secret).verify(await request.text(), Object.fromEntries(request.headers)) as ProvisoEvent
}
