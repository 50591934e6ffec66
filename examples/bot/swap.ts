import { connectBot } from 'proviso/bot'

const { proviso } = await connectBot()
const intent = await proviso.execute(
  { kind: 'swap', network: 'base-sepolia', sell: 'USDC', buy: 'ETH', amount: { value: '25', unit: 'asset' } },
  { minReceived: '0.012', idempotencyKey: 'weekly-buy-1' },
)
console.log(intent.status, (await proviso.review(intent)).outcome)
