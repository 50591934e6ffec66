import type { NetworkId } from '../../../intents/catalogue/index.ts'
import { isoTime } from '../../../intents/time.ts'
import type { Gap } from '../../protocol/activity.ts'

const DETAILS: Record<Gap['reason'], string> = {
  catching_up: 'This part is still being read. Ask again for more.',
  unreachable: 'No node could be asked what has arrived. Ask again later.',
  no_history: 'The node does not serve the history of this time, so money may have arrived that is not listed.',
  sent_elsewhere: 'The wallet spent in a way that this host cannot account for, and what that moved is not listed.',
}

export function gapOf(
  network: NetworkId | null,
  { reason, sinceMs, untilMs }: Pick<Gap, 'reason'> & { sinceMs?: number | null; untilMs?: number },
): Gap {
  const [since, until] = [sinceMs ? isoTime(sinceMs) : null, untilMs ? isoTime(untilMs) : null]
  return { network, since, until, reason, detail: DETAILS[reason] }
}

export function overlaps({ since, until }: Gap, range: { sinceMs: number; untilMs: number }): boolean {
  return (!since || Date.parse(since) < range.untilMs) && (!until || Date.parse(until) >= range.sinceMs)
}
