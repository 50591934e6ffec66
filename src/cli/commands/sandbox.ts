import { type Sandbox, startSandbox } from '../../sandbox/sandbox.ts'
import { serveWallet } from '../../sandbox/wallet.ts'
import type { GlobalOptions } from '../options.ts'
import { chooseProfile, SANDBOX_PROFILE } from '../profile.ts'
import { removeSandboxProfile, SANDBOX_ALLOWANCE_USD, saveSandboxProfile } from '../sandbox-profile.ts'
import { exitOnSignals } from '../signals.ts'
import { jsonLine, paint, print, progress, table } from '../terminal.ts'

/** Its servers keep the process alive, and each part cleans up when the process exits. */
export async function sandbox(options: GlobalOptions): Promise<void> {
  exitOnSignals()
  if (!options.json) progress('Starting the Worker and three local chains…')
  const running = await startSandbox()
  process.once('exit', () => removeSandboxProfile(running))
  try {
    await saveSandboxProfile(running)
    const { api, control, rpc, chains } = running
    const { notice } = chains['base-sepolia']
    if (notice) progress(notice)
    print(options.json ? [jsonLine({ api, control, rpc })] : welcome(running, (await serveWallet(running)).url))
  } catch (error) {
    await running.stop()
    throw error
  }
}

function welcome({ api, control, rpc }: Sandbox, walletUrl: string): string[] {
  // In a checkout, `npm run sandbox` started this, and the other commands run the same way.
  const isCheckout = process.env.npm_package_name === 'proviso'
  const flag = chooseProfile({}) === SANDBOX_PROFILE ? '' : ' --sandbox'
  const command = (isCheckout ? 'npm run proviso --' : 'npx proviso') + flag
  return [
    `${paint('green', 'The sandbox is ready.')} Open the wallet at ${paint('bold', walletUrl)}`,
    '',
    ...table(
      ['SERVICE', 'URL'],
      [['api', api], ['reference', `${api}/docs`], ['control', control], ...Object.entries(rpc)],
    ),
    '',
    `A funded account, with Alice, Bob and a bot key for $${SANDBOX_ALLOWANCE_USD} a day, is in ${SANDBOX_PROFILE}.`,
    'In another terminal, in this folder:',
    `  ${command} chat "send Alice 25 USDC on Base"`,
    `  ${command} balances`,
    `  ${isCheckout ? 'npm run bot' : 'npx proviso init my-bot --sandbox'}`,
    '',
    paint('dim', 'Ctrl-C stops it, and nothing is kept.'),
  ]
}
