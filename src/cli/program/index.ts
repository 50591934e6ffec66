import type { Command } from 'commander'
import { readManifest } from '../manifest.ts'
import { addAccountCommands } from './account.ts'
import { addMoneyCommands } from './money.ts'
import { addSetupCommands } from './setup.ts'
import { StrictCommand } from './strict-command.ts'
import { addSupportCommands } from './support.ts'
import { examples } from './syntax.ts'

const EXIT_CODES_HELP = `
Exit codes:
  0 done   1 failed   2 bad usage   3 refused   4 still waiting   5 out of reach`

export function createProgram(): Command {
  const program = new StrictCommand('proviso')
    .description('Limits, approvals and an agent for a self-custody wallet or a trading bot.')
    .version(readManifest().version)
    .option('--json', 'print the result, or the error, as one line of JSON')
    .option('-C, --folder <path>', 'run as if started in this folder')
    .option('--sandbox', "use the sandbox that runs in this folder, and not the project's host")
    .option('--bot', "act with the bot's key, and not as the owner")
    .option('--code-stdin', "read the authenticator's code from standard input")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .hook('preAction', (root) => process.chdir(root.opts().folder ?? '.'))
    .addHelpText(
      'after',
      examples(
        'proviso demo',
        'proviso sandbox                    # and then, in another terminal:',
        'proviso send 25 USDC Alice -n base-sepolia',
        'proviso init my-bot',
      ),
    )
    .addHelpText('after', EXIT_CODES_HELP)

  addSetupCommands(program.commandsGroup('Setting up:'))
  addMoneyCommands(program.commandsGroup('Moving money:'))
  addAccountCommands(program.commandsGroup('The account:'))
  addSupportCommands(program.commandsGroup('For the operator:'))
  return program.commandsGroup('Help:').helpCommand(true)
}
