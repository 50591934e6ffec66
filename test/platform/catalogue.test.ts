import { expect, test } from 'vitest'
import { BUILT_IN_CATALOGUE, NETWORK_IDS } from '../../intents/catalogue/index.ts'
import { readConfig } from '../../src/config.ts'
import { diagnose } from '../../src/doctor/diagnose.ts'
import { transfer, useSandbox } from '../support/index.ts'

const sandbox = await useSandbox({
  networks: NETWORK_IDS,
  settings: { policy: { defaults: { mainnet: { coolingOffSeconds: 0 } } } },
})

test('the doctor finds every network of the catalogue well', async () => {
  const findings = await diagnose(readConfig(sandbox.env))
  expect(findings.filter(({ problems }) => problems.length > 0)).toEqual([])
})

test('one user can pay on every network of the catalogue', async () => {
  const user = await sandbox.user()
  for (const { id } of BUILT_IN_CATALOGUE) {
    expect((await user.run(transfer(id, '25', 'USDC'))).status, id).toBe('confirmed')
    expect(await user.balance(id, 'USDC', 'Alice'), id).toBe(25_000_000n)
  }
})
