import { Problem } from '../../../intents/problem.ts'

/** Another user's id is not in this account's database, so it is a 404 like any other. */
export function found<Item>(item: Item | undefined, kind: string): Item {
  if (item === undefined) throw new Problem('not_found', `There is no such ${kind}.`)
  return item
}
