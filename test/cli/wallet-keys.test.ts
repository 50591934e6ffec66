import { statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ed25519Keypair } from '@mysten/sui/keypairs/ed25519'
import { Secp256k1Keypair } from '@mysten/sui/keypairs/secp256k1'
import { base58 } from '@scure/base'
import { Keypair } from '@solana/web3.js'
import { expect, test } from 'vitest'
import { sqliteStore } from '../../src/cli/sqlite-store.ts'
import { walletKeySchema } from '../../src/cli/wallet-keys.ts'
import { addressesOf } from '../../src/cli/wallets.ts'
import { scratchFolder } from './harness.ts'

const folder = scratchFolder()
const solana = Keypair.generate()
const idJson = JSON.stringify([...solana.secretKey])

test.each([
  ['base58', () => base58.encode(solana.secretKey)],
  ["an id.json's contents", () => idJson],
  [
    "an id.json's path",
    () => {
      writeFileSync(join(folder, 'id.json'), `\uFEFF${idJson}\r\n`)
      return join(folder, 'id.json')
    },
  ],
])('a Solana key as %s is that wallet', async (_, text) => {
  const addresses = await addressesOf({ PROVISO_SOLANA_KEY: walletKeySchema('solana').parse(text()) })
  expect(addresses).toEqual({ solana: solana.publicKey.toBase58() })
})

test('a suiprivkey is that wallet', async () => {
  const sui = Ed25519Keypair.generate()
  expect(await addressesOf({ PROVISO_SUI_KEY: walletKeySchema('sui').parse(sui.getSecretKey()) })).toEqual({
    sui: sui.toSuiAddress(),
  })
})

test.each([
  ['an address', 'solana', solana.publicKey.toBase58()],
  ['a key cut short', 'solana', idJson.slice(0, -9)],
  ['a key of another curve', 'sui', Secp256k1Keypair.generate().getSecretKey()],
  ["another family's key", 'evm', base58.encode(solana.secretKey)],
] as const)('%s is refused, and not repeated', (_, family, text) => {
  const messages = walletKeySchema(family)
    .safeParse(text)
    .error?.issues.map(({ message }) => message)
  expect(messages).toEqual([expect.stringMatching(/^Expected a private key of 64 hex digits[\w ,.]*$/)])
})

test("only its owner can read the device's store", () => {
  sqliteStore(join(folder, 'device.sqlite'))
  expect(statSync(join(folder, 'device.sqlite')).mode & 0o777).toBe(0o600)
})
