import type { Fate, Landing, Lane, LaneEntry } from '../../../chains/transaction.ts'
import { isOver, submissionsOf } from '../../../chains/transaction.ts'

/**
 * Each entry's fate, given what was just observed. Two intents can hold the very same transaction, so one landing is
 * given to one of them, and whatever else shares its nonce or coin is out of the running.
 */
export function attribute(
  lane: Lane,
  observed: ReadonlyMap<LaneEntry, Fate>,
  settledOwnerOf: (hash: string) => string | undefined,
): (Fate | null)[] {
  const fates = new Map(
    lane.map((entry) => [entry, isSealed(entry.fate) ? entry.fate : (observed.get(entry) ?? entry.fate)]),
  )
  for (const rivals of Map.groupBy(lane, (entry) => entry.exclusionKey ?? entry).values()) {
    const landing = latestLanding(rivals, fates, observed)
    if (!landing) continue
    const claimants = rivals.filter(
      (entry) => hasSubmitted(entry, landing.hash) || isLanding(fates.get(entry), landing.hash),
    )
    const owner = ownerOf(landing, claimants, settledOwnerOf(landing.hash))
    const loss: Fate = { state: landing.final ? 'dead' : 'displaced', height: landing.height }
    for (const entry of rivals) {
      // A rival that was not looked for may be this same transaction, but it cannot be a second payment.
      if (!isSealed(entry.fate)) fates.set(entry, entry === owner ? landing : loss)
    }
  }
  return lane.map((entry) => fates.get(entry) ?? null)
}

/** Final, and proved. */
function isSealed(fate: Fate | null): boolean {
  return isOver(fate) && fate?.state !== 'untraceable'
}

function hasSubmitted(entry: LaneEntry, hash: string): boolean {
  return submissionsOf(entry).some((submission) => submission.hash === hash)
}

function isLanding(fate: Fate | null | undefined, hash: string): boolean {
  return fate?.state === 'landed' && fate.hash === hash
}

/** A final landing beats one that is not, and what was just read beats what was known. */
function latestLanding(
  rivals: Lane,
  fates: ReadonlyMap<LaneEntry, Fate | null>,
  observed: ReadonlyMap<LaneEntry, Fate>,
): Landing | undefined {
  const landings = rivals.flatMap((entry) => {
    const fate = fates.get(entry)
    return fate?.state === 'landed' ? [{ fate, rank: 2 * Number(fate.final) + Number(observed.has(entry)) }] : []
  })
  return landings.sort((a, b) => b.rank - a.rank)[0]?.fate
}

/** The one that has it already, else the one that submitted it, else the newest. */
function ownerOf({ hash }: Landing, claimants: Lane, settledOwner: string | undefined): LaneEntry | undefined {
  if (settledOwner) return claimants.find(({ intentId }) => intentId === settledOwner)
  const eligible = claimants.filter(({ fate }) => fate?.state !== 'dead')
  return (
    eligible.find(({ fate }) => isLanding(fate, hash)) ??
    eligible.findLast((entry) => hasSubmitted(entry, hash)) ??
    eligible.at(-1)
  )
}
