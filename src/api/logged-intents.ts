/** Only text of this form is logged, since a path holds whatever the caller put there. */
const INTENT_ID = /^in_[0-9a-f]{24}$/

interface MayNameIntents {
  readonly id?: unknown
  readonly intents?: readonly MayNameIntents[]
  readonly items?: readonly MayNameIntents[]
}

/** For the log line: the intents that a request's parts and its reply name, with commas between. */
export function intentsNamedIn(...parts: readonly unknown[]): string | undefined {
  const ids = (parts as (MayNameIntents | undefined)[])
    .flatMap((part) => [part, ...(part?.intents ?? []), ...(part?.items ?? [])])
    .map((part) => part?.id)
    .filter((id) => typeof id === 'string' && INTENT_ID.test(id))
  return [...new Set(ids)].join() || undefined
}
