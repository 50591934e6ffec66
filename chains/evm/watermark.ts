import { sha256Hex } from '../../intents/digest.ts'
import type { Bid } from './envelope.ts'

// Two accounts on one wallet, perhaps on two hosts, can release the same call at the same nonce. Only one lands, and
// the other must not take that landing for its own. So each release carries a random number in the last digits of its
// fee cap, and a checksum of it in the last digits of its tip. The cost is a few thousand wei for a unit of gas.

const MARK_RANGE = 2n ** 16n
/** The most by which marking raises a fee cap. */
export const WATERMARK_ROOM_WEI = 2n * MARK_RANGE

/** Raises a bid a little, so that it carries a new mark. */
export function withWatermark({ maxFeePerGas, maxPriorityFeePerGas }: Bid, nonce: number): Bid {
  const [mark = 0] = crypto.getRandomValues(new Uint16Array(1))
  return {
    maxFeePerGas: endingIn(BigInt(mark), maxFeePerGas + MARK_RANGE),
    maxPriorityFeePerGas: endingIn(checksumOf(BigInt(mark), nonce), maxPriorityFeePerGas),
  }
}

/** True if a transaction has a mark that is not this release's. One whose wallet changed its fees has no mark at all. */
export function isMarkedAsAnother(landed: Bid, released: Bid, nonce: number): boolean {
  const mark = landed.maxFeePerGas % MARK_RANGE
  const isMarked = landed.maxPriorityFeePerGas % MARK_RANGE === checksumOf(mark, nonce)
  return isMarked && mark !== released.maxFeePerGas % MARK_RANGE
}

/** Never zero, which is how the round figures that wallets choose end. */
function checksumOf(mark: bigint, nonce: number): bigint {
  return (BigInt(`0x${sha256Hex(`${nonce} ${mark}`)}`) % (MARK_RANGE - 1n)) + 1n
}

/** The least figure from `least` up whose last digits are these. */
function endingIn(digits: bigint, least: bigint): bigint {
  return least + ((digits - (least % MARK_RANGE) + MARK_RANGE) % MARK_RANGE)
}
