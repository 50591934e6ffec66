import { type Hex, parseGwei, parseTransaction, toHex } from 'viem'
import { signTransaction } from 'viem/accounts'
import { afterEach, describe, expect, test } from 'vitest'
import type { Review } from '../../src/client/index.ts'
import type { Intent } from '../../src/protocol/intents.ts'
import { deviceOf } from '../client/device.ts'
import { type TestUser, transfer } from '../support/index.ts'
import {
  atOnce,
  budgetOf,
  drive,
  EVM,
  MINUTE,
  noncesOf,
  SOLANA,
  SUI,
  USDC,
  useChains,
  userWithoutCodes,
} from './harness.ts'

const sandbox = await useChains(SOLANA, SUI)
const { controls } = sandbox
const { node } = sandbox.chains[EVM].anvil
const payment = transfer(EVM, '25', 'USDC')

async function setBaseFee(gwei: number) {
  await node.call('anvil_setNextBlockBaseFeePerGas', toHex(parseGwei(String(gwei))))
  await node.call('evm_mine')
  // The host shares a reading of the fees for two seconds.
  await controls.advance(3)
}
afterEach(() => setBaseFee(1))

const codesOf = ({ warnings }: Intent) => warnings.map(({ code }) => code)

/** Signed at 10 gwei, and submitted once the base fee has risen by this factor. */
async function caughtBySpike(user: TestUser, factor: number, request = payment) {
  await setBaseFee(10)
  const released = await user.release(request)
  await setBaseFee(10 * factor)
  return { released, stuck: await user.wait(await user.submit(released)) }
}

describe('when the base fee rises sixfold after signing', () => {
  test('the payment says so, and a retry at the same nonce lands in its place', async () => {
    const user = await sandbox.user()
    await user.setPolicy({ maxFeeUsd: '100' })
    const { released, stuck } = await caughtBySpike(user, 6)
    expect([stuck.status, codesOf(stuck), stuck.actions]).toEqual(['submitted', ['underpriced'], ['retry', 'cancel']])

    const retries = await atOnce(3, () => user.call('retryIntent', { id: stuck.id }))
    expect(retries).toMatchObject(Array(3).fill({ id: retries[0]?.id, replaces: stuck.id, next: 'approve' }))
    const successor = await user.approve(retries[0] as Intent)
    expect(noncesOf(successor)).toEqual(noncesOf(released))
    expect((await budgetOf(user)).held).toBe(Math.round(Number(successor.usd) * 100))

    expect((await drive(user, successor)).status).toBe('confirmed')
    await expect
      .poll(() => user.get(stuck))
      .toMatchObject({ status: 'cancelled', refusal: { code: 'replaced' }, continuesAs: successor.id, actions: [] })
    expect(await user.balance(EVM, 'USDC', 'Alice')).toBe(25n * USDC)
  })

  test('a later payment says that it waits behind it, and `resume` hands back the retry that frees both', async () => {
    const user = await userWithoutCodes(sandbox, { maxFeeUsd: '100' })
    await setBaseFee(10)
    const { pay, store } = await deviceOf(user, { whileSigning: async (count) => count === 1 && setBaseFee(60) })
    const retry = await pay(payment)
    const later = await pay(transfer(EVM, '7', 'USDC'), { patienceMs: 0 })
    expect([later.status, later.blockedBy, codesOf(later)]).toEqual([
      'submitted',
      retry.replaces,
      ['behind_stuck_payment'],
    ])

    const { proviso } = await deviceOf(user, { store })
    const [first, second] = await proviso.resume()
    expect([first?.review?.id, second?.review]).toEqual([retry.id, undefined])
    expect((await proviso.complete(first?.review as Review)).status).toBe('confirmed')
    await expect.poll(() => user.balance(EVM, 'USDC', 'Alice')).toBe(32n * USDC)
  })

  test('if fees fall and the first lands, its successor ends and points to it', async () => {
    const user = await sandbox.user()
    await user.setPolicy({ maxFeeUsd: '100' })
    const { stuck } = await caughtBySpike(user, 6)
    const successor = await user.call('retryIntent', { id: stuck.id })
    expect(codesOf(successor)).toEqual(['earlier_attempt_open'])
    await setBaseFee(1)
    await expect.poll(async () => (await user.get(stuck)).status).toBe('confirmed')
    expect(await user.get(successor)).toMatchObject({
      status: 'cancelled',
      refusal: { code: 'replaced' },
      continuesAs: stuck.id,
    })
    expect(await user.call('retryIntent', { id: successor.id })).toMatchObject({ id: stuck.id, status: 'confirmed' })
    expect(await user.balance(EVM, 'USDC', 'Alice')).toBe(25n * USDC)
  })

  test('cancelling the successor stops the first too, and the SDK voids it', async () => {
    const user = await sandbox.user()
    await user.setPolicy({ maxFeeUsd: '100' })
    const { stuck } = await caughtBySpike(user, 6)
    const { proviso } = await deviceOf(user)
    const successor = await proviso.review(await user.call('retryIntent', { id: stuck.id }))
    expect(await proviso.cancel(successor)).toMatchObject({ status: 'cancelled', final: true })
    expect([(await user.get(stuck)).status, await user.balance(EVM, 'USDC', 'Alice')]).toEqual(['cancelled', 0n])
  })

  test('a person is shown the higher fee before it is signed, and a bot pays it within its bound', async () => {
    const user = await userWithoutCodes(sandbox, { maxFeeUsd: '100' })
    const spike = async (count: number) => count === 1 && setBaseFee(60)
    await setBaseFee(10)
    const person = await deviceOf(user, { whileSigning: spike })
    const dearer = await person.pay(payment)
    expect([dearer.next, codesOf(dearer), person.seen.signatures]).toEqual(['release', ['earlier_attempt_open'], 1])
    expect(await person.proviso.complete(await person.proviso.review(dearer))).toMatchObject({ status: 'confirmed' })

    await setBaseFee(10)
    const bot = await deviceOf(user, { whileSigning: spike })
    expect(await bot.proviso.execute(transfer(EVM, '26', 'USDC'))).toMatchObject({ status: 'confirmed' })
    expect(await user.balance(EVM, 'USDC', 'Alice')).toBe(51n * USDC)
  })

  test('where the retry is refused, the SDK says why instead of waiting', async () => {
    const user = await userWithoutCodes(sandbox)
    await setBaseFee(10)
    const { pay } = await deviceOf(user, { whileSigning: () => setBaseFee(200) })
    const stuck = await pay(payment)
    expect([stuck.status, stuck.refusal?.code, codesOf(stuck)]).toEqual(['submitted', 'fee_too_high', ['underpriced']])
  })

  test('a speed-up that the wallet cannot pay for does not keep the first bytes from landing', async () => {
    const user = await userWithoutCodes(sandbox)
    const { released, stuck } = await caughtBySpike(user, 6, transfer(EVM, '100%', 'ETH'))
    expect((await user.refused('retryIntent', { id: stuck.id })).code).toBe('insufficient_funds')
    const transaction = {
      ...parseTransaction(released.transactions[0]?.unsigned as Hex),
      maxFeePerGas: parseGwei('130'),
    }
    const signed = [await signTransaction({ privateKey: user.profile.wallets.evm.privateKey, transaction } as never)]
    await user.call('submitIntent', { id: stuck.id, body: { signed } })
    await setBaseFee(1)
    await expect.poll(async () => (await user.get(stuck)).status).toBe('confirmed')
    expect(await user.balance(EVM, 'ETH', 'Alice')).toBe(BigInt(released.terms.amount))
  })
})

describe('a void', () => {
  test('can land after the base fee has risen 80 times, and the SDK signs it', async () => {
    const user = await userWithoutCodes(sandbox)
    await setBaseFee(1)
    const { proviso } = await deviceOf(user)
    const review = await proviso.review(await user.release(transfer(EVM, '0.01', 'ETH')))
    await setBaseFee(100)
    expect(await proviso.cancel(review)).toMatchObject({ status: 'cancelled' })
  })

  test('is not offered if it could not land, and one that fees have overtaken leaves its nonce free', async () => {
    const user = await userWithoutCodes(sandbox, { maxFeeUsd: '100' })
    const released = await user.release(payment)
    await setBaseFee(5000)
    expect(codesOf(await user.call('cancelIntent', { id: released.id }))).toEqual(['no_voids_yet'])
    await setBaseFee(1)
    const voids = await user.call('cancelIntent', { id: released.id })
    await setBaseFee(60)
    expect(codesOf(await user.wait(await user.submit(voids)))).toEqual(['underpriced'])
    const next = await user.release(transfer(EVM, '7', 'USDC'))
    expect([noncesOf(next), (await drive(user, next)).status]).toEqual([noncesOf(released), 'confirmed'])
  })

  test.each(Array.from({ length: 6 }, (_, round) => round))(
    'replaces a queued payment before its gap is filled (%i)',
    async () => {
      const user = await userWithoutCodes(sandbox)
      await user.release(transfer(EVM, '1', 'USDC', 'Bob'))
      const queued = await user.submit(await user.release(payment))
      await controls.advance(3 * MINUTE)
      const ended = await drive(user, await user.call('cancelIntent', { id: queued.id }))
      expect([ended.status, await user.balance(EVM, 'USDC', 'Alice')]).toEqual(['cancelled', 0n])
    },
  )

  async function abandon(count: number) {
    const user = await userWithoutCodes(sandbox)
    const intents = await atOnce(count, () => user.propose(transfer(EVM, '1', 'USDC')))
    await controls.advance(3 * MINUTE)
    return { user, intents: intents.sort((a, b) => Number(noncesOf(a)) - Number(noncesOf(b))) }
  }

  test('for the newest of 70 abandoned intents comes in submissions that fit', async () => {
    const { user, intents } = await abandon(70)
    const newest = intents.at(-1) as Intent
    const offered = await user.call('cancelIntent', { id: newest.id })
    expect([offered.transactions.length, noncesOf(offered).at(-1)]).toEqual([64, 69])
    const { proviso } = await deviceOf(user)
    expect(await proviso.cancel(await proviso.review(newest))).toMatchObject({ status: 'cancelled' })
    await expect.poll(async () => (await budgetOf(user)).held).toBe(0)
  })

  test.each(['oldest', 'newest'])('is stored about once when 200 are cancelled, %s first', async (order) => {
    const { user, intents } = await abandon(200)
    for (const { id } of order === 'oldest' ? intents : intents.toReversed()) await user.call('cancelIntent', { id })
    let [cursor, stored] = ['0' as string | null, 0]
    while (cursor !== null) {
      const { items, next } = await user.call('listAudit', { query: { cursor, limit: 200 } })
      for (const { event, data } of items) if (event === 'intent.voids_released') stored += Number(data.count)
      cursor = next
    }
    expect(stored).toBeLessThan(450)
  })
})
