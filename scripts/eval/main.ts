import { globSync } from 'node:fs'
import path from 'node:path'
import { Command, Option } from 'commander'
import * as z from 'zod'
import type { ModelAccess } from '../../src/agent/agent.ts'
import { SettingsSchema } from '../../src/config/settings.ts'
import { type Case, readSet, type Score, scoreCase } from './score.ts'

interface Options {
  readonly planner: 'grammar' | 'claude'
  readonly model: string
  readonly repeat: string
  readonly failures?: true
}

interface Result {
  readonly labelled: Case
  readonly runs: readonly Score[]
}

const program: Command = new Command('npm run eval --')
  .description('Scores the agent on labelled messages, and fails on a wrong proposal.')
  .argument('[sets...]', 'JSONL files; by default, all in scripts/eval/sets')
  .addOption(
    new Option('--planner <name>', 'claude takes what the grammar passes on, as in the Worker')
      .choices(['grammar', 'claude'])
      .default(process.env.ANTHROPIC_API_KEY ? 'claude' : 'grammar'),
  )
  .option('--model <name>', 'the model to ask', SettingsSchema.shape.model.parse(undefined).name)
  .option('--repeat <k>', 'runs of each case, for pass^k', '1')
  .option('--failures', 'list each case that was neither right nor one tap away, and each mistaken offer')

async function evaluate(sets: readonly string[], options: Options): Promise<void> {
  const runCount = z.coerce.number().int().min(1).safeParse(options.repeat).data
  if (!runCount) program.error('--repeat takes a whole number, 1 or more.')
  const model = options.planner === 'claude' ? unmeteredModel(options.model) : null
  for (const set of sets.length > 0 ? sets : globSync(path.join(import.meta.dirname, 'sets/*.jsonl')).sort()) {
    const results: Result[] = []
    for (const labelled of await readSet(set)) {
      results.push({
        labelled,
        runs: await Promise.all(Array.from({ length: runCount }, () => scoreCase(labelled, model))),
      })
    }
    console.log(`\n${path.basename(set)}, ${options.planner}`)
    const groups = { ...Object.groupBy(results, ({ labelled }) => labelled.tag), all: results }
    console.table(Object.fromEntries(Object.entries(groups).map(([tag, group]) => [tag, summarise(group, runCount)])))
    for (const result of results) report(result, options)
  }
}

function unmeteredModel(name: string): ModelAccess {
  const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseUrl } = process.env
  if (!apiKey) program.error('--planner claude needs ANTHROPIC_API_KEY.')
  return { name, apiKey, baseUrl, reserve: async () => async () => {} }
}

function summarise(results: readonly Result[], runCount: number): Record<string, number> {
  const count = (verdict: string): number =>
    results.flatMap(({ runs }) => runs).filter((run) => run.verdict === verdict).length
  const passed = results.filter(({ runs }) =>
    runs.every((run) => run.verdict === 'right' || run.verdict === 'tap'),
  ).length
  return {
    cases: results.length,
    right: count('right'),
    tap: count('tap'),
    asked: count('asked'),
    wrong: count('wrong'),
    misoffered: results.flatMap(({ runs }) => runs).filter((run) => run.isMisoffered).length,
    [`pass^${runCount} %`]: Math.round((1000 * passed) / results.length) / 10,
  }
}

function report({ labelled, runs }: Result, { failures }: Options): void {
  const wrong = runs.find((run) => run.verdict === 'wrong')
  if (wrong) process.exitCode = 1
  const shown = wrong ?? (failures && runs.find((run) => run.verdict === 'asked' || run.isMisoffered))
  if (shown)
    console.log(
      shown.isMisoffered ? 'misoffered' : shown.verdict,
      JSON.stringify({ say: labelled.say, expect: labelled.expect, got: shown.got }),
    )
}

await program
  .action(evaluate)
  .parseAsync()
  .catch((error: Error) => program.error(error.message))
