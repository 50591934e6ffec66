import { type Command, Option } from 'commander'
import { lazy } from './lazy.ts'
import { examples, networkList } from './syntax.ts'

function allowanceOption(): Option {
  return new Option('--allowance <usd>', 'what the bot may move in a day, with no code').default('500')
}

export function addSetupCommands(program: Command): void {
  program
    .command('demo')
    .description('show a sentence becoming a confirmed payment, on three local chains')
    .addHelpText('after', examples('proviso demo'))
    .action(lazy(() => import('../commands/demo.ts'), 'demo'))

  program
    .command('sandbox')
    .description('run the Worker with local chains, and a funded account for the other commands')
    .option('--networks <ids>', 'the networks to run, with commas between', networkList)
    .option('--settings <json-or-file>', "laid over the sandbox's own PROVISO settings")
    .option('--webhook-url <url>', 'where events go')
    .option('--no-sponsor', 'run no sponsor, so that a wallet needs gas of its own')
    .addHelpText(
      'after',
      examples(
        'proviso sandbox',
        'proviso sandbox --networks base,solana --webhook-url http://localhost:3000/events',
        'proviso sandbox --json   # one line of URLs, when ready',
      ),
    )
    .action(lazy(() => import('../commands/sandbox.ts'), 'sandbox'))

  program
    .command('init')
    .description('make a deployable project, with a sponsor, testnet wallets, an authenticator and a bot')
    .argument('[folder]', 'where to make it', '.')
    .addOption(allowanceOption())
    .option('--privy-app-id <id>', 'sign users in with Privy: make no issuer, wallets or bot')
    .option('--privy-key-file <path>', "the Privy app's public verification key")
    .addHelpText(
      'after',
      examples(
        'proviso init my-bot',
        "proviso init my-bot --sandbox   # on the running sandbox's chains, already funded",
        'proviso init my-wallet --privy-app-id cm123 --privy-key-file privy.pem',
      ),
    )
    .action(lazy(() => import('../commands/init.ts'), 'init'))

  program
    .command('enrol')
    .description("open the owner's account on a host: the project's wallets, an authenticator and a bot key")
    .argument('[url]', "the deployed Worker; by default, the project's local one")
    .addOption(allowanceOption())
    .addHelpText('after', examples('proviso enrol https://my-bot.example.workers.dev'))
    .action(lazy(() => import('../commands/enrol.ts'), 'enrol'))

  program
    .command('store')
    .description("name the file with this machine's pins and signatures for a host, to move it when the URL changes")
    .argument('[url]', 'by default, PROVISO_URL')
    .addHelpText(
      'after',
      examples(
        'proviso store',
        '# Only if it is the same host at a new PROVISO_URL, and with its bots stopped:',
        'mv -i "$(proviso store https://old.example.com)" "$(proviso store)"',
      ),
    )
    .action(lazy(() => import('../commands/store.ts'), 'store'))

  program
    .command('doctor')
    .description("check the project's configuration against its nodes, prices, sponsor, model and webhook")
    .option('--deployed <url>', 'run the checks inside that Worker, with its SUPPORT_TOKEN')
    .option('--send', 'also move a tiny amount on each testnet, through the running host')
    .option('--to <contact>', 'who receives it; by default, the first contact with an address there')
    .addHelpText(
      'after',
      examples(
        'proviso doctor',
        'proviso doctor --deployed https://wallet.example.com',
        'proviso doctor --send --to Alice',
      ),
    )
    .action(lazy(() => import('../commands/doctor.ts'), 'doctor'))

  program
    .command('mcp')
    .description("serve the tools to a model over stdio, under the bot's key, and sign what the host releases")
    .option('--paid-fetch <origins...>', 'let the model fetch from these origins, and pay their x402 charges')
    .option('--max-fetch-price <usdc>', 'the most that one such request may cost', '0.10')
    .addHelpText(
      'after',
      examples('proviso -C /path/to/my-bot mcp', 'proviso mcp --paid-fetch https://api.example.com'),
    )
    .action(lazy(() => import('../commands/mcp.ts'), 'mcp'))
}
