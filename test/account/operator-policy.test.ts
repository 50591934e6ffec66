import { globSync } from 'node:fs'
import path from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { transfer, useSandbox } from '../support/index.ts'

const sandbox = await useSandbox({ settings: { policy: { defaults: { testnet: { perDayUsd: '700' } } } } })
const pay = (amount: string) => transfer('base-sepolia', amount, 'USDC')
const deploy = (policy: object) => sandbox.restart({ settings: { policy } })

test('new defaults are for new accounts alone', async () => {
  const existing = await sandbox.user()
  await deploy({ defaults: { testnet: { noCodePerDayUsd: '500', perDayUsd: '600' } } })
  expect((await existing.call('getPolicy')).testnet).toMatchObject({ noCodePerDayUsd: '0', perDayUsd: '700' })
  expect((await existing.propose(pay('400'))).next).toBe('approve')
  expect((await (await sandbox.user()).call('getPolicy')).testnet).toMatchObject({
    noCodePerDayUsd: '500',
    perDayUsd: '600',
  })
  await deploy({ defaults: { testnet: { noCodePerDayUsd: '0', perDayUsd: '700' } } })
})

test('an account of format 1 keeps the defaults of the upgrade, even if it sleeps until they have changed', async () => {
  const [early, sleeper] = [await sandbox.user(), await sandbox.user()]
  await sandbox.restart()
  // Format 1 stored only the fields that the user had set.
  for (const file of globSync('**/*.sqlite', { cwd: sandbox.storageDir })) {
    const database = new DatabaseSync(path.join(sandbox.storageDir, file))
    if (database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'profile'").get()) {
      database.exec(`UPDATE profile SET record = json_set(record, '$.policies', json('{"testnet":{},"mainnet":{}}'))`)
    }
    database.close()
  }
  expect((await early.call('getPolicy')).testnet.perDayUsd).toBe('700')
  await deploy({ defaults: { testnet: { noCodePerDayUsd: '500', perDayUsd: '9000' } } })
  for (const user of [early, sleeper]) {
    expect((await user.call('getPolicy')).testnet).toMatchObject({ noCodePerDayUsd: '0', perDayUsd: '700' })
  }
  await deploy({ defaults: { testnet: { noCodePerDayUsd: '0', perDayUsd: '700' } } })
})

test('a lowered ceiling stops the released intents that pass it', async () => {
  const user = await sandbox.user()
  const [large, small] = [await user.release(pay('400')), await user.release(pay('40'))]
  const signed = await user.sign(large)
  await deploy({ ceilings: { testnet: { perTransactionUsd: '100' } } })
  expect((await user.refused('submitIntent', { id: large.id, body: { signed } })).code).toBe('over_transaction_limit')
  expect(await user.get(large)).toMatchObject({ status: 'abandoned', transactions: [{ unsigned: null }] })
  expect((await user.get(small)).next).toBe('sign')
})
