import { type Fate, isUnderpriced, type Submission, submissionsOf } from '../transaction.ts'
import type { EvmEntry, EvmLane } from './chain-data.ts'
import { envelopeOf, readTransaction } from './envelope.ts'

/**
 * Marks the pending transactions that have no signature which both meets the base fee and can be paid for. The fee is
 * read only if one was released before `overdueBeforeMs`, so a payment that lands promptly costs no call.
 */
export async function markUnderpriced(
  watched: EvmLane,
  fates: readonly (Fate | null)[],
  overdueBeforeMs: number,
  unaffordable: WeakSet<Submission>,
  readBaseFee: () => Promise<bigint>,
): Promise<(Fate | null)[]> {
  const isOverdue = ({ submission, releasedAtMs }: EvmEntry, index: number): boolean =>
    submission !== null && releasedAtMs < overdueBeforeMs && fates[index]?.state === 'pending'
  const baseFeePerGas = watched.some(isOverdue) ? await readBaseFee().catch(() => null) : null

  return watched.map((entry, index) => {
    const fate = fates[index] ?? null
    if (fate?.state !== 'pending' || entry.submission === null) return fate
    const bidsTooLittle =
      baseFeePerGas === null
        ? isUnderpriced(entry)
        : submissionsOf(entry).every(
            (submission) =>
              unaffordable.has(submission) ||
              envelopeOf(readTransaction(submission.signed)).maxFeePerGas < baseFeePerGas,
          )
    return bidsTooLittle ? { ...fate, isUnderpriced: true } : fate
  })
}
