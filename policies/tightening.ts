import { parseUsd } from '../intents/usd.ts'
import type { Policy, PolicyField, PolicyPatch } from './policy.ts'

type Tighter<Value> = (a: Value, b: Value) => Value

const fewerDollars: Tighter<string> = (a, b) => (parseUsd(b) <= parseUsd(a) ? b : a)

function onBothLists<Item>(a: Item[] | null, b: Item[] | null): Item[] | null {
  return a && b ? b.filter((item) => a.includes(item)) : (a ?? b)
}

/** For each field, the stricter of two values. It returns `b` itself whenever `b` is at least as strict as `a`. */
const TIGHTER: { readonly [Field in PolicyField]: Tighter<Policy[Field]> } = {
  perTransactionUsd: fewerDollars,
  perDayUsd: fewerDollars,
  perMonthUsd: fewerDollars,
  noCodePerDayUsd: fewerDollars,
  maxFeeUsd: fewerDollars,
  maxSlippageBps: Math.min,
  maxPriceGapBps: Math.min,
  coolingOffSeconds: Math.max,
  newAddressPerDayUsd: fewerDollars,
  kinds: onBothLists,
  networks: onBothLists,
  assets: onBothLists,
}

const FIELDS = Object.keys(TIGHTER) as PolicyField[]

export function fieldsOf(patch: PolicyPatch): PolicyField[] {
  return FIELDS.filter((field) => patch[field] !== undefined)
}

export function pickFields(patch: PolicyPatch, fields: readonly PolicyField[]): PolicyPatch {
  return Object.fromEntries(fields.map((field) => [field, patch[field]]))
}

function tighterValue<Field extends PolicyField>(field: Field, bound: PolicyPatch, patch: PolicyPatch): Policy[Field] {
  const [a, b] = [bound[field], patch[field]] as [Policy[Field] | undefined, Policy[Field]]
  return a === undefined ? b : TIGHTER[field](a, b)
}

/** `patch`, with each field tightened so that it allows no more than `bound`. */
export function holdTo<Patch extends PolicyPatch>(bound: PolicyPatch, patch: Patch): Patch {
  const bounded = fieldsOf(bound).filter((field) => patch[field] !== undefined)
  return { ...patch, ...Object.fromEntries(bounded.map((field) => [field, tighterValue(field, bound, patch)])) }
}

/** The fields in which `patch` allows something that `bound` does not. */
export function loosenedFields(bound: PolicyPatch, patch: PolicyPatch): PolicyField[] {
  return fieldsOf(patch).filter(
    (field) => JSON.stringify(tighterValue(field, bound, patch)) !== JSON.stringify(patch[field]),
  )
}

/** What of a patch applies at once, and what must wait. A list that drops some and adds others is in both. */
export function splitPatch(current: Policy, patch: PolicyPatch): { now: PolicyPatch; later: PolicyPatch } {
  const loosened = loosenedFields(current, patch)
  const held = holdTo(current, patch)
  const tightened = loosenedFields(held, current)
  const now = fieldsOf(patch).filter((field) => !loosened.includes(field) || tightened.includes(field))
  return { now: pickFields(held, now), later: pickFields(patch, loosened) }
}
