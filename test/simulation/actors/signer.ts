import { evmCodec } from '../../../chains/evm/codec.ts'
import { solanaCodec } from '../../../chains/solana/codec.ts'
import { suiCodec } from '../../../chains/sui/codec.ts'
import { MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { Signer } from '../../../src/client/signer.ts'
import { solanaExpiryChecker } from '../../../src/client/solana-expiry.ts'
import type { SimulatedChain } from '../chains/chain.ts'
import { SimulatedSolana } from '../chains/solana.ts'
import type { Launch } from '../world/launch.ts'

const CODECS = { evm: evmCodec, solana: solanaCodec, sui: suiCodec }

/** What a wallet throws when it will not sign. */
export class Dismissal extends Error {}

/** The wallet behind the SDK. It may be slow, or refuse, but it never broadcasts. */
export function signerOn(chain: SimulatedChain, launch: Launch, deviceName: string): Signer {
  const { world } = chain
  const { family } = chain.network
  return {
    family,
    address: chain.wallet,
    codec: { ...CODECS[family], checkSigned: async (_, __, unsigned, signed) => chain.checkSigned(unsigned, signed) },
    ...(chain instanceof SimulatedSolana && { lapses: solanaExpiryChecker({ solana: chain.deviceNode.traits.url }) }),
    async sign(unsigned) {
      await launch.pause(world.random.between(0, world.mishap(0.08) ? 3 * MINUTE_MS : 3 * SECOND_MS))
      if (chain.isWalletLost || world.mishap(0.2)) {
        world.note('prompt dismissed', deviceName)
        throw new Dismissal('User rejected the request.')
      }
      const { signed, hash } = chain.sign(unsigned, 'as asked')
      world.note('prompt signed', `${deviceName} ${hash.slice(0, 10)}`)
      return signed
    },
  }
}
