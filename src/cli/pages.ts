import type { Page } from '../client/index.ts'
import { MAX_PAGE_SIZE } from '../protocol/common.ts'
import { Failure } from './failure.ts'

type Lister<Item> = (call: { query: { limit: number; cursor?: string } }) => Promise<Page<Item>>

export async function readAll<Item>(list: Lister<Item>): Promise<Item[]> {
  const items: Item[] = []
  const cursors = new Set<string>()
  for (let cursor: string | undefined; ; ) {
    const page = await list({ query: { limit: MAX_PAGE_SIZE, cursor } })
    items.push(...page.items)
    if (page.next === null) return items
    if (cursors.has(page.next)) throw new Failure('failed', "The host's pages go round in a circle.")
    cursor = page.next
    cursors.add(cursor)
  }
}
