import { base64 } from '@scure/base'
import type { SuiNetwork } from '../../intents/network.ts'
import { type Codec, type Effects, mismatch } from '../codec.ts'
import { parseAddress } from './address.ts'
import { coinTypeOf, gaslessMinimumOf } from './coin-types.ts'
import { isGasless, type SuiTransaction } from './draft.ts'
import { readDraft } from './read-draft.ts'
import { isSignedBy, transactionDigest } from './signature.ts'

export const suiCodec: Codec<SuiNetwork> = {
  parseAddress,

  decode(network, _terms, [unsigned, ...others]) {
    if (unsigned === undefined || others.length > 0) throw mismatch('on Sui it must be exactly one transaction')
    const draft = readDraft(network, unsigned)
    if (![0, 1].includes(draft.lastEpoch - draft.firstEpoch)) throw mismatch('it must expire within two epochs')
    const effects = { from: draft.sender, maxFee: draft.gasBudget, action: actionOf(network, draft) }
    if (!isGasless(draft)) return effects
    if (gaslessMinimumOf(network, draft.action.coinType ?? '') === null) throw mismatch('its token needs gas')
    return { ...effects, feePayer: 'network' }
  },

  async checkSigned(_network, from, unsigned, signed) {
    const bytes = base64.decode(unsigned)
    if (!isSignedBy(from, bytes, signed)) {
      throw mismatch("the signature is not this wallet's Ed25519, secp256k1 or secp256r1 signature of it")
    }
    return transactionDigest(bytes)
  },
}

function actionOf(network: SuiNetwork, { action, sender }: SuiTransaction): Effects['action'] {
  if (action.kind === 'void') return { kind: 'void' }
  const { amount, coinType } = action
  if (action.sources.withdrawn > amount) throw mismatch('it withdraws more than it pays')
  const asset = symbolOf(network, coinType)
  if (action.kind === 'transfer') return { kind: 'transfer', asset, amount, to: action.to }
  const buy = symbolOf(network, action.buyType)
  return { kind: 'swap', sell: asset, buy, amount, minReceived: action.minReceived, to: sender }
}

function symbolOf(network: SuiNetwork, coinType: string): string {
  const asset = network.assets.find((candidate) => coinTypeOf(candidate) === coinType)
  if (!asset) throw mismatch('it names a token that is not in the catalogue')
  return asset.symbol
}
