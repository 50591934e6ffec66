import { isUnderpriced, type Observation, type Submission, submissionsOf } from '../transaction.ts'
import type { EvmEntry, EvmLane } from './chain-data.ts'
import { envelopeOf, readTransaction } from './envelope.ts'

/**
 * Marks the pending transactions that have no signature which both meets the base fee and can be paid for. The fee is
 * read only if one was released before `overdueBeforeMs`, so a payment that lands promptly costs no call.
 */
export async function markUnderpriced(
  watched: EvmLane,
  observations: readonly (Observation | null)[],
  overdueBeforeMs: number,
  unaffordable: WeakSet<Submission>,
  readBaseFee: () => Promise<bigint>,
): Promise<(Observation | null)[]> {
  const isOverdue = ({ submission, releasedAtMs }: EvmEntry, index: number): boolean =>
    submission !== null && releasedAtMs < overdueBeforeMs && observations[index]?.state === 'pending'
  const baseFeePerGas = watched.some(isOverdue) ? await readBaseFee().catch(() => null) : null

  return watched.map((entry, index) => {
    const observation = observations[index] ?? null
    if (observation?.state !== 'pending' || entry.submission === null) return observation
    const bidsTooLittle =
      baseFeePerGas === null
        ? isUnderpriced(entry)
        : submissionsOf(entry).every(
            (submission) =>
              unaffordable.has(submission) ||
              envelopeOf(readTransaction(submission.signed)).maxFeePerGas < baseFeePerGas,
          )
    return bidsTooLittle ? { ...observation, isUnderpriced: true } : observation
  })
}
