import type { Activity, ActivityQuery, Gap } from '../../protocol/activity.ts'
import type { RouteInput } from '../../protocol/contracts.ts'
import type { Context } from '../common/context.ts'
import { found } from '../common/found.ts'
import { intentFilter, limitedKey } from '../keys/visibility.ts'
import type { ActivityRecord } from '../store/activity.ts'
import { filteredPage, mapPage } from '../store/record-table.ts'
import { itemView } from './item-view.ts'
import { backfill } from './outgoing.ts'

const BACKFILLING: Gap = {
  network: null,
  since: null,
  until: null,
  reason: 'catching_up',
  detail: 'Older payments are still being listed. Ask again for more.',
}

export async function listActivity(context: Context, { query }: RouteInput<'listActivity'>): Promise<Activity> {
  const range = {
    sinceMs: query.since ? Date.parse(query.since) : 0,
    untilMs: query.until ? Date.parse(query.until) : Number.MAX_SAFE_INTEGER,
    contact: query.contact && contactIdOf(context, query.contact),
    direction: query.direction,
  }
  const gaps = backfill(context) ? [] : [BACKFILLING]
  const page = filteredPage((part) => context.store.activity.pageByTime(part, range), query, filterOf(context, query))
  return { ...mapPage(page, (record) => itemView(context, record)), gaps }
}

/** A deleted contact's id still finds its payments. A limited key cannot tell a name that is hidden from none. */
function contactIdOf(context: Context, idOrName: string): string {
  const { contacts, activity } = context.store
  const id = (contacts.get(idOrName) ?? contacts.named(idOrName))?.id
  if (id || limitedKey(context)) return id ?? idOrName
  return found(activity.where('contact = ? LIMIT 1', idOrName)[0] && idOrName, 'contact')
}

function filterOf(context: Context, { network, asset, direction }: ActivityQuery): (record: ActivityRecord) => boolean {
  const maySee = intentFilter(context)
  const isVisible = ({ id }: ActivityRecord): boolean => {
    const intent = maySee && context.store.intents.get(id)
    return !maySee || (intent !== undefined && maySee(intent))
  }
  const symbolsOf = (record: ActivityRecord): string[] =>
    [record.amount, record.direction === 'swap' && record.bought].flatMap((side) =>
      side ? side.symbol.toUpperCase() : [],
    )
  return (record) =>
    (!network || record.network === network) &&
    (!direction || record.direction === direction) &&
    (!asset || symbolsOf(record).includes(asset)) &&
    isVisible(record)
}
