import { FRAMEWORK } from '../../../chains/sui/coin-types.ts'
import { moveAbort } from './faults.ts'
import { badArgument, type Machine, type MoveFunction, type Value } from './machine.ts'

const E_NON_ZERO = 0n
const E_NOT_ENOUGH = 2n

function split(machine: Machine, coinType: string | undefined, coin?: Value, amount?: Value): Value {
  return machine.split(machine.borrow(coin, coinType), machine.u64(amount), moveAbort('balance', E_NOT_ENOUGH))
}

const FUNCTIONS: Record<string, MoveFunction> = {
  'coin::zero': (machine, [coinType = '']) => [machine.mint(coinType, 0n)],
  'coin::split': (machine, [coinType], [coin, amount]) => [split(machine, coinType, coin, amount)],
  'coin::destroy_zero'(machine, [coinType], [coin]) {
    if (machine.burn(coin, coinType) !== 0n) throw moveAbort('balance', E_NON_ZERO)
    return []
  },
  'coin::redeem_funds'(machine, [coinType], [withdrawal]) {
    if (withdrawal?.kind !== 'withdrawal' || withdrawal.isRedeemed || withdrawal.coinType !== coinType) {
      throw badArgument()
    }
    withdrawal.isRedeemed = true
    machine.addressBalanceChanges.push({ owner: machine.sender, coinType, amount: -withdrawal.amount })
    return [machine.mint(coinType, withdrawal.amount)]
  },
  'coin::send_funds'(machine, [coinType = ''], [coin, to]) {
    machine.addressBalanceChanges.push({ owner: machine.address(to), coinType, amount: machine.burn(coin, coinType) })
    return []
  },
  'pay::keep'(machine, [coinType], [value]) {
    const coin = machine.borrow(value, coinType)
    if (coin === machine.gasCoin) throw badArgument()
    machine.transfer(coin, machine.sender)
    return []
  },
  'pay::split_and_transfer'(machine, [coinType], [coin, amount, to]) {
    machine.transfer(machine.borrow(split(machine, coinType, coin, amount)), machine.address(to))
    return []
  },
}

/** The functions of the Sui framework that move coins, by full name. */
export const FRAMEWORK_FUNCTIONS: Readonly<Record<string, MoveFunction>> = Object.fromEntries(
  Object.entries(FUNCTIONS).map(([name, run]) => [`${FRAMEWORK}::${name}`, run]),
)
