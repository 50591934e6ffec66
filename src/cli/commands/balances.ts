import { noteLocked } from '../../../intents/locked-funds.ts'
import type { NetworkId } from '../../client/index.ts'
import { EXIT_CODES } from '../failure.ts'
import type { GlobalOptions } from '../options.ts'
import { openSession } from '../session.ts'
import { plain, report, table } from '../terminal.ts'

export async function balances(options: GlobalOptions & { readonly network?: NetworkId }): Promise<void> {
  const { api } = (await openSession(options)).proviso
  const [holdings, { wallets }] = await Promise.all([
    api.getBalances({ query: { network: options.network } }),
    api.getAccount(),
  ])
  if (holdings.unavailable.length > 0) process.exitCode = EXIT_CODES.unavailable
  const rows = holdings.items.map(({ network, asset, display, usd, locked }) => [
    network,
    asset,
    display + noteLocked(locked),
    usd ? `$${usd}` : '?',
  ])
  const addresses = Object.entries(wallets).map(([family, { address }]) => [family, address])
  report(options, { ...holdings, wallets }, [
    ...table(['NETWORK', 'ASSET', 'AMOUNT', 'WORTH'], rows),
    ...holdings.unavailable.map((network) => plain(`No node of ${network} answered.`)),
    '',
    ...table(['WALLET', 'ADDRESS'], addresses),
  ])
}
