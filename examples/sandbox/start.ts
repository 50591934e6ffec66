import { ControlClient, startSandbox } from 'proviso/sandbox'

const sandbox = await startSandbox({ networks: ['solana-devnet'] })
const { token } = await new ControlClient(sandbox.control).createUser()
const balances = await fetch(`${sandbox.api}/v1/balances`, { headers: { authorization: `Bearer ${token}` } })
console.log(await balances.text())
await sandbox.stop()
