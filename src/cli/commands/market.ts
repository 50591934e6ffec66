import type { GlobalOptions } from '../options.ts'
import { openSession } from '../session.ts'
import { report, table } from '../terminal.ts'

export async function prices(options: GlobalOptions): Promise<void> {
  const reply = await (await openSession(options)).proviso.api.getPrices()
  const rows = reply.items.map(({ asset, usd }) => [asset, usd === null ? 'unavailable' : `$${usd}`])
  report(options, reply, table(['ASSET', 'PRICE'], rows))
}

export async function networks(options: GlobalOptions): Promise<void> {
  const reply = await (await openSession(options)).proviso.api.getNetworks()
  const rows = reply.items.map(({ id, realm, assets, pairs }) => [
    id,
    realm,
    assets.map(({ symbol }) => symbol).join(' '),
    pairs.map((pair) => pair.join('/')).join(' '),
  ])
  report(options, reply, table(['NETWORK', 'REALM', 'ASSETS', 'SWAPS'], rows))
}
