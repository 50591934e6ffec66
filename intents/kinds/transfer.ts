import type { TransferRequest } from '../request.ts'
import type { TransferTerms } from '../terms.ts'
import type { Kind } from './kind.ts'

/** Sends one asset to a contact. */
export const TRANSFER: Kind<TransferRequest, TransferTerms> = {
  requestedBy: ({ asset, to }) => ({ symbol: asset, recipient: { type: 'contact', idOrName: to }, exchange: null }),

  termsOf(network, { from, leaves, recipient, fee }) {
    if (recipient.type !== 'contact') throw new Error('A transfer pays a contact.')
    const { type: _, ...to } = recipient
    return {
      kind: 'transfer',
      network,
      from,
      amount: `${leaves.amount}`,
      maxFee: `${fee.max}`,
      asset: leaves.symbol,
      to,
    }
  },

  movementOf: ({ from, asset, amount, to, maxFee }) => ({
    from,
    leaves: { symbol: asset, amount: BigInt(amount) },
    // The type comes last, so that a host cannot choose it by adding a field to the terms.
    recipient: { ...to, type: 'contact' },
    exchange: null,
    fee: { payer: 'sender', max: BigInt(maxFee) },
  }),

  amountFields: ['amount', 'maxFee'],

  // The network is left out, since someone whose payment fails on one often tries another.
  repeatKey: ({ asset, to }, realm, amount) => [realm, asset, ...amount, to],

  headline: ({ to }, spent) => `Send ${spent} to ${to.name}`,
}
