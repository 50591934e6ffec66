// Amounts of an asset and dollar values are both bigints. The brands stop one from being passed as the other.

declare const UNIT: unique symbol

/** US cents. Arithmetic loses the brand, so its result goes through `cents` again. */
export type Cents = bigint & { readonly [UNIT]: 'cents' }

/** An asset's smallest unit: wei, lamports, millionths of a USDC. A plain bigint from a node fits, but cents do not. */
export type BaseUnits = bigint & { readonly [UNIT]?: 'base units' }

export function cents(value: bigint): Cents {
  return value as Cents
}
