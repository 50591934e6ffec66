import { concat, type Hex, hashTypedData, numberToHex, parseSignature, toHex } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { expect, test } from 'vitest'
import { checkAuthorizationSigned } from '../../chains/evm/authorization/typed-data.ts'

const ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n
const typedData = {
  domain: {},
  types: { Note: [{ name: 'text', type: 'string' }] },
  primaryType: 'Note',
  message: { text: 'Hi' },
}

test.each([1, 2, 3, 4, 5, 6])(
  "only viem's own signature counts for key %i, in either way of writing v",
  async (key) => {
    const account = privateKeyToAccount(toHex(key, { size: 32 }))
    const { r, s, yParity } = parseSignature(await account.signTypedData(typedData))
    const isTaken = (r: Hex | bigint, s: Hex | bigint, v: number) => {
      const signature = concat([
        ...[r, s].map((part) => numberToHex(BigInt(part), { size: 32 })),
        toHex(v, { size: 1 }),
      ])
      try {
        return (
          checkAuthorizationSigned(account.address, JSON.stringify(typedData), signature) === hashTypedData(typedData)
        )
      } catch (error) {
        expect(error).toMatchObject({ code: 'transaction_mismatch' })
        return false
      }
    }
    const everyV = Array.from({ length: 256 }, (_, v) => v)
    expect(everyV.filter((v) => isTaken(r, s, v))).toEqual([yParity, 27 + yParity])
    const upper = (await account.signTypedData(typedData)).toUpperCase()
    expect(() => checkAuthorizationSigned(account.address, JSON.stringify(typedData), upper)).toThrow(/65 bytes/)
    const twin = isTaken(r, ORDER - BigInt(s), 1 - yParity)
    expect([twin, isTaken(0n, s, yParity), isTaken(r, 0n, yParity), isTaken(ORDER, s, yParity)]).not.toContain(true)
  },
)
