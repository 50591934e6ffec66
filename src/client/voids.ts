import { assertIsVoid, mismatch } from '../../chains/codec.ts'
import { max, sum } from '../../intents/amount.ts'
import { sha256Hex } from '../../intents/digest.ts'
import { feeCeiling } from '../../intents/fee-ceiling.ts'
import type { Network } from '../../intents/network.ts'
import type { Intent } from '../protocol/intents.ts'
import type { Entry } from './journal.ts'
import { type Device, signAll, unsignedOf, walletOf } from './signing.ts'

/** All the voids signed on one payment's account may tip this many times its fee, so a host cannot burn a wallet. */
const TIP_BUDGET_FACTOR = 32n
/**
 * The fee of rejected terms is only the host's figure, so their voids are capped by this fraction of the fee ceiling.
 */
const UNACCEPTED_TIP_DIVISOR = 4n

/** Signs an intent's voids, and charges their fees to the tip budget of `payer`. */
export async function signVoids(
  device: Device,
  payer: Entry,
  intent: Intent,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const terms = { ...payer.terms, maxFee: intent.terms.maxFee }
  const { network, signer } = walletOf(device, terms)
  const unsigned = unsignedOf(intent)
  const fees: Record<string, string> = {}
  const tips: Record<string, string> = {}
  for (const bytes of unsigned) {
    const { maxFee, maxTip } = assertIsVoid(signer.codec, network, terms, bytes)
    fees[sha256Hex(bytes)] = maxFee.toString()
    tips[sha256Hex(bytes)] = maxTip.toString()
  }
  await device.journal.amend(payer, (latest) => {
    const [voidFees, voidTips] = [
      { ...latest.voidFees, ...fees },
      { ...latest.voidTips, ...tips },
    ]
    const tipBudget = tipBudgetOf(network, latest)
    if (totalOf(voidTips) > tipBudget || totalOf(voidFees) > max(tipBudget, feeCeiling(network))) {
      throw mismatch('its voids together can cost too much')
    }
    return { ...latest, voidFees, voidTips }
  })
  return (await signAll(signer, network, terms, unsigned, signal)).signed
}

function tipBudgetOf(network: Network, { terms, acceptedAtMs }: Entry): bigint {
  return acceptedAtMs === null ? feeCeiling(network) / UNACCEPTED_TIP_DIVISOR : BigInt(terms.maxFee) * TIP_BUDGET_FACTOR
}

function totalOf(amounts: Readonly<Record<string, string>>): bigint {
  return sum(Object.values(amounts).map(BigInt))
}
