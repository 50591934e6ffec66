import { CommanderError } from 'commander'
import { explain } from './explain.ts'
import { EXIT_CODES } from './failure.ts'
import { createProgram } from './program/index.ts'
import { jsonLine, paint, plainLines, print } from './terminal.ts'

// A reader that has seen enough, like `head`, closes the pipe. That must not stop a payment half way.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

const program = createProgram()
program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError && error.exitCode === 0) process.exit()
  const { kind, ...refusal } = explain(error)
  process.exitCode = EXIT_CODES[kind]
  if (program.opts().json) print([jsonLine({ error: refusal })])
  // Commander has already printed its own errors, with its suggestions.
  else if (!(error instanceof CommanderError)) {
    process.stderr.write(`${paint('red', 'error:', process.stderr)} ${plainLines(refusal.detail).join('\n')}\n`)
  }
})
