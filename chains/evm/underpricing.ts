import { type Fate, isUnderpriced } from '../transaction.ts'
import { bidsOf } from './fees.ts'
import type { EvmEntry, EvmLane } from './notes.ts'

/**
 * Marks the signed transactions that are still pending and bid less than the base fee. The fee is read only if one of
 * them was released before `overdueBeforeMs`, so a payment that lands promptly costs no call.
 */
export async function markUnderpriced(
  watched: EvmLane,
  fates: readonly (Fate | null)[],
  overdueBeforeMs: number,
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
        : bidsOf(entry).every(({ maxFeePerGas }) => maxFeePerGas < baseFeePerGas)
    return bidsTooLittle ? { ...fate, isUnderpriced: true } : fate
  })
}
