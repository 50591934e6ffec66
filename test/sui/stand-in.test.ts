import { bcs } from '@mysten/sui/bcs'
import { SuiGrpcClient } from '@mysten/sui/grpc'
import { Ed25519Keypair } from '@mysten/sui/keypairs/ed25519'
import { Transaction } from '@mysten/sui/transactions'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { SUI_NETWORKS } from '../../intents/catalogue/sui.ts'
import { type LocalSui, startSui } from '../../src/sandbox/sui/start.ts'
import { SUI, Wallet } from './wallet.ts'

type Data = typeof bcs.TransactionDataV1.$inferType

let node: LocalSui
let client: SuiGrpcClient
beforeAll(async () => {
  node = await startSui()
  client = new SuiGrpcClient({ network: 'testnet', baseUrl: node.url })
})
afterAll(() => node.stop())

async function send(signer: Ed25519Keypair, unsigned: string, change: (data: Data) => unknown = () => {}) {
  const parsed = bcs.TransactionData.fromBase64(unsigned)
  change(parsed.V1)
  const transaction = bcs.TransactionData.serialize(parsed).toBytes()
  return client.executeTransaction({ transaction, signatures: [(await signer.signTransaction(transaction)).signature] })
}

const validity = (fields: object) => (data: Data) => Object.assign(data.expiration.ValidDuring ?? {}, fields)
const gas = (fields: object) => (data: Data) => Object.assign(data.gasData, fields)

test.each([
  [/chain ID/, validity({ chain: SUI_NETWORKS[0].chainIdentifier })],
  [/Expired/, validity({ minEpoch: '999', maxEpoch: '999' })],
  [/reference gas price/, gas({ price: '999' })],
  [/lower than min/, gas({ budget: '1' })],
  [/lower than the needed/, gas({ budget: `${101n * SUI}` })],
  [/withdraw reservation/, gas({ payment: [] })],
])('rejects with %s, and charges nothing', async (cause, change) => {
  const wallet = new Wallet(node)
  const { unsigned } = await wallet.release(wallet.transfer('SUI', SUI))
  await expect(send(wallet.keypair, unsigned, change)).rejects.toThrow(cause)
  expect(await wallet.balance('SUI')).toBe(100n * SUI)
})

test("rejects a stranger's signature and a used coin version, and runs a repeat only once", async () => {
  const wallet = new Wallet(node)
  const { unsigned, chainData } = await wallet.release(wallet.transfer('SUI', SUI))
  await expect(send(Ed25519Keypair.generate(), unsigned)).rejects.toThrow(/signature/)
  await send(wallet.keypair, unsigned)
  const balance = await wallet.balance('SUI')
  expect((await send(wallet.keypair, unsigned)).Transaction?.digest).toBe(chainData.digest)
  await expect(send(wallet.keypair, unsigned, gas({ price: '1001' }))).rejects.toThrow(/not available/)
  expect((await client.getBalance({ owner: wallet.address })).balance.balance).toBe(`${balance}`)
})

test("runs a deposit into an address balance that the SDK's builder made", async () => {
  const wallet = new Wallet(node)
  const transaction = new Transaction()
  const [coin] = transaction.splitCoins(transaction.gas, [SUI])
  const to = transaction.pure.address(wallet.address)
  transaction.moveCall({ target: '0x2::coin::send_funds', typeArguments: ['0x2::sui::SUI'], arguments: [coin, to] })
  transaction.setSender(wallet.address)
  transaction.setGasPrice(1000)
  transaction.setGasBudget(10_000_000)
  transaction.setGasPayment((await client.listCoins({ owner: wallet.address })).objects)
  await client.signAndExecuteTransaction({ transaction, signer: wallet.keypair })
  expect((await client.getBalance({ owner: wallet.address })).balance.addressBalance).toBe(`${SUI}`)
})
