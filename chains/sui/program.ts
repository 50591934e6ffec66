import { bcs } from '@mysten/sui/bcs'
import { normalizeSuiAddress } from '@mysten/sui/utils'

export type Argument = typeof bcs.Argument.$inferInput
export type ObjectRef = typeof bcs.SuiObjectRef.$inferType

export interface SharedRef {
  readonly objectId: string
  readonly initialSharedVersion: string
}

export const GAS_COIN: Argument = { GasCoin: true }
const CLOCK: SharedRef = { objectId: normalizeSuiAddress('0x6'), initialSharedVersion: '1' }

/** Assembles a programmable transaction. Unlike the SDK's builder it is synchronous and resolves nothing. */
export class Program {
  readonly inputs: (typeof bcs.CallArg.$inferInput)[] = []
  readonly commands: (typeof bcs.Command.$inferInput)[] = []

  u64(value: bigint): Argument {
    return this.#input({ Pure: { bytes: bcs.U64.serialize(value).toBytes() } })
  }

  address(value: string): Argument {
    return this.#input({ Pure: { bytes: bcs.Address.serialize(value).toBytes() } })
  }

  owned(ref: ObjectRef): Argument {
    return this.#input({ Object: { ImmOrOwnedObject: ref } })
  }

  shared(ref: SharedRef, access: 'read' | 'write'): Argument {
    return this.#input({ Object: { SharedObject: { ...ref, mutable: access === 'write' } } })
  }

  clock(): Argument {
    return this.shared(CLOCK, 'read')
  }

  /** The right to take this much from the sender's address balance. */
  withdrawal(coinType: string, amount: bigint): Argument {
    return this.#input({
      FundsWithdrawal: {
        reservation: { MaxAmountU64: amount },
        typeArg: { Balance: coinType },
        withdrawFrom: { Sender: true },
      },
    })
  }

  /** Calls `package::module::function`, and gives its return values by position. */
  call(target: string, typeArguments: readonly string[], args: readonly Argument[]): (position: number) => Argument {
    const [packageId = '', module = '', name = ''] = target.split('::')
    const command = this.commands.length
    this.commands.push({ MoveCall: { package: packageId, module, function: name, typeArguments, arguments: args } })
    return (position) => ({ NestedResult: [command, position] })
  }

  split(coin: Argument, amount: Argument): Argument {
    return { NestedResult: [this.commands.push({ SplitCoins: { coin, amounts: [amount] } }) - 1, 0] }
  }

  /** The chain refuses to merge coins of different types. */
  merge(destination: Argument, sources: readonly Argument[]): void {
    if (sources.length > 0) this.commands.push({ MergeCoins: { destination, sources } })
  }

  transfer(object: Argument, recipient: Argument): void {
    this.commands.push({ TransferObjects: { objects: [object], address: recipient } })
  }

  #input(input: typeof bcs.CallArg.$inferInput): Argument {
    return { Input: this.inputs.push(input) - 1 }
  }
}
