import { expect, test } from 'vitest'
import { pay } from '../../examples/expo/pay.ts'
import { resume } from '../../examples/expo/resume.ts'
import type { Review } from '../../src/client/index.ts'
import { raiseBaseFee } from '../cli/base-fee.ts'
import { carefreeUser, deviceOf, NETWORKS } from '../client/device.ts'
import { useSandbox } from '../support/index.ts'

const sandbox = await useSandbox({ networks: NETWORKS })

function screenThat(answer: (count: number) => Promise<string | null>) {
  const said: string[] = []
  const sheets: (readonly Review[])[] = []
  const say = (text: string) => void said.push(text)
  return { said, sheets, say, ask: (reviews: readonly Review[]) => answer(sheets.push(reviews)) }
}

test('one code pays two people, after a wrong one', async () => {
  const user = await sandbox.user()
  const screen = screenThat(async (count) => (count === 1 ? '000000' : user.nextCode()))
  await pay((await deviceOf(user)).proviso, screen, 'send Alice and Bob 2 USDC each on Base')
  expect(screen.sheets.map(({ length }) => length)).toEqual([2, 2])
  for (const name of ['Alice', 'Bob'] as const)
    expect(await user.balance('base-sepolia', 'USDC', name)).toBe(2_000_000n)
})

test('saying no signs nothing', async () => {
  const { proviso, seen } = await deviceOf(await carefreeUser(sandbox))
  const screen = screenThat(async () => null)
  await pay(proviso, screen, 'send Alice 2 USDC on Base')
  expect([screen.said.at(-1), seen.signatures]).toEqual([expect.stringMatching(/cancelled/), 0])
})

test('a dismissed payment is asked about at start-up, and so is its dearer retry', async () => {
  const user = await carefreeUser(sandbox)
  const whileSigning = async (count: number) => count === 1 && Promise.reject(new Error('User rejected'))
  const { proviso } = await deviceOf(user, { whileSigning })
  const screen = screenThat(async () => '')
  await pay(proviso, screen, 'send Alice 2 USDC on Base')
  expect(screen.said.at(-1)).toMatch(/was not paid/)

  await raiseBaseFee(sandbox.rpc['base-sepolia'] ?? '', 20)
  await resume(proviso, screen)
  expect(screen.sheets.map(([review]) => review?.intent.replaces !== null)).toEqual([false, false, true])
  expect(await user.balance('base-sepolia', 'USDC', 'Alice')).toBe(2_000_000n)
})
