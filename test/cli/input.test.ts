import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Command } from 'commander'
import { describe, expect, test } from 'vitest'
import { EMPTY_TRAIL, linkEntry } from '../../intents/audit-chain.ts'
import { parseAmountArgument, readDollars } from '../../src/cli/amounts.ts'
import { formatHead, fromJsonLines, toCsv, toJsonLines, verifyTrail } from '../../src/cli/audit-trail.ts'
import { readBotCredentials } from '../../src/cli/credentials.ts'
import { createProgram } from '../../src/cli/program/index.ts'
import { projectName } from '../../src/cli/project/files.ts'
import { sqliteStore } from '../../src/cli/sqlite-store.ts'
import { jsonLine, table } from '../../src/cli/terminal.ts'
import { Table } from '../../src/client/store.ts'
import type { AuditEntry } from '../../src/protocol/audit.ts'
import { cliIn, scratchFolder } from './harness.ts'

describe('amounts', () => {
  test.each([
    ['25', '25', 'asset'],
    [' .5 ', '.5', 'asset'],
    ['$25.50', '25.50', 'usd'],
    ['25USD', '25', 'usd'],
    ['25 $', '25', 'usd'],
    ['50%', '50', 'percent'],
    ['All', '100', 'percent'],
  ])('%s', (typed, value, unit) => expect(parseAmountArgument(typed)).toEqual({ value, unit }))

  test.each([
    ['1,500', /comma/],
    ['-5', /negative/],
    ['0', /more than zero/],
    ['1e3', /digits/],
    ['$5%', /not both/],
    ['', /digits/],
  ])('"%s" is refused, with the cause', (typed, cause) => expect(() => parseAmountArgument(typed)).toThrow(cause))

  test('a limit may carry its dollar sign', () =>
    expect(['$500', '500 USD'].map(readDollars)).toEqual(['500.00', '500.00']))
})

describe("the bot's file", () => {
  const key = 'ab'.repeat(32)
  const clean = `PROVISO_URL=https://host.example\nPROVISO_API_KEY=pv_Secret\nPROVISO_EVM_KEY=0x${key}\n`
  function read(saved: string | Buffer) {
    const folder = scratchFolder()
    writeFileSync(join(folder, 'bot.env'), saved)
    return readBotCredentials(folder)
  }

  test.each([
    ['a byte-order mark and Windows line ends', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    ['stray spaces', clean.replaceAll('=', ' = ').replaceAll('\n', '  \n  ')],
    ['quotes, comments and export', `# mine\n${clean.replace(/^(\w+)=(.*)$/gm, 'export $1="$2"')}`],
    ['another letter case', clean.replace(/^\w+/gm, (name) => name.toLowerCase()).replace(key, key.toUpperCase())],
    ['a key without 0x', clean.replace('0x', '')],
  ])('is read with %s', async (_, saved) => {
    expect(await read(saved)).toEqual({
      PROVISO_URL: 'https://host.example',
      PROVISO_API_KEY: 'pv_Secret',
      PROVISO_EVM_KEY: `0x${key}`,
    })
  })

  test.each([
    ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le'), /not UTF-8/],
    ['a misspelt name', clean.replace('API_KEY', 'APIKEY'), /PROVISO_APIKEY, which does not belong/],
    ["the owner's key", `${clean}PROVISO_ISSUER_KEY=abc\n`, /PROVISO_ISSUER_KEY, which does not belong/],
    ['a short key', clean.replace(key, key.slice(1)), /PROVISO_EVM_KEY in .*64 hex digits/],
    ['plain http to another machine', clean.replace('https', 'http'), /PROVISO_URL in .*Expected https/],
  ])('is refused with %s, and no secret is repeated', async (_, saved, cause) => {
    const { message } = await read(saved).then(
      () => new Error('It was read.'),
      (error: Error) => error,
    )
    expect(message).toMatch(cause)
    expect(message).not.toMatch(/Secret|abab/)
  })
})

describe('the audit trail', () => {
  function trailOf(subjects: string[]) {
    const entries: AuditEntry[] = []
    for (const subject of subjects) {
      const fields = { at: '2027-01-01T00:00:00.000Z', event: 'test', actor: 'person', requestId: null, subject }
      entries.push(linkEntry(entries.at(-1) ?? EMPTY_TRAIL, { ...fields, data: { name: subject } }))
    }
    return entries
  }
  const trail = trailOf(['a', 'b', 'c'])
  const head = verifyTrail(trail, [])

  test('verifies as Windows saves it', async () => {
    const folder = scratchFolder()
    writeFileSync(join(folder, 'audit.jsonl'), `\uFEFF${toJsonLines(trail).replaceAll('\n', ' \r\n\r\n')}`)
    const { json } = await cliIn(folder)(`audit verify audit.jsonl --json --head ${formatHead(head).toUpperCase()}`)
    expect(json).toEqual({ entries: 3, head: formatHead(head), passkeyApprovals: 0 })
  })

  test.each([
    ['a changed entry', toJsonLines(trail).replace('"name":"b"', '"name":"x"'), /Entry 2 was changed/],
    ['an added field', toJsonLines(trail).replace('"subject":"b"', '"subject":"b","note":1'), /Entry 2 was changed/],
    ['a removed entry', toJsonLines(trail.toSpliced(1, 1)), /Entry 2 was changed/],
    ['a cut end', toJsonLines(trail.slice(0, 2)), /ends at entry 2, but it once had 3/],
    ['a chain made anew', toJsonLines(trailOf(['a', 'x', 'c', 'd'])), /rewritten at or before entry 3/],
    ['the CSV', toCsv(trail), /line 1, is not an audit entry/],
    ['an empty file', '', /holds no entries/],
  ])('fails with %s', (_, text, cause) => expect(() => verifyTrail(fromJsonLines(text, 'file'), [head])).toThrow(cause))

  test('stays text in a spreadsheet', () => {
    const [, ...rows] = toCsv(trailOf(['=1+1', '@SUM(A1)', '-2', '+3']))
      .trimEnd()
      .split('\r\n')
    expect(rows.map((row) => row.split(',')[5])).toEqual(["'=1+1", "'@SUM(A1)", "'-2", "'+3"])
  })
})

test('a name stays text in the terminal', () => {
  const name = 'Al\u001b[2J\u009bice\nconfirmed\u202e'
  expect(table(['NAME'], [[name]])[1]).toMatch(/^Al[ a-z]+confirmed$/)
  expect(jsonLine({ name })).toMatch(/^[ -~]+$/)
  expect(JSON.parse(jsonLine({ name }))).toEqual({ name })
})

test('two stores on one file lose no update', async () => {
  const path = join(scratchFolder(), 'device.sqlite')
  const tables = [sqliteStore(path), sqliteStore(path)].map((store) => new Table<number>(store, 'count'))
  await Promise.all(tables.flatMap((one) => ['a', 'b', 'a'].map((id) => one.update(id, (count = 0) => count + 1))))
  expect(await new Table(sqliteStore(path), 'count').get('a')).toBe(4)
})

test.each([
  ['My Bót (2)', 'my-bot-2'],
  ['机器人', 'my-proviso'],
  ['proviso', 'my-proviso'],
])('the folder %s makes the Worker %s', (folder, name) => expect(projectName(folder)).toBe(name))

describe('the command line', () => {
  test('shows examples for every command', () => {
    for (const command of createProgram().commands) {
      let help = ''
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp()
      expect(help).toMatch(new RegExp(`Examples:\\n  proviso .*${command.name()}`))
    }
  })

  test('says what is wrong, with exit code 2, also as JSON', async () => {
    const cli = cliIn(scratchFolder())
    const [misspelt, homeless, sandboxless] = await Promise.all([
      cli('balance --json'),
      cli('freeze'),
      cli('--sandbox freeze --json'),
    ])
    expect(misspelt).toMatchObject({ exitCode: 2, json: { error: { detail: expect.stringMatching(/mean balances/) } } })
    expect([homeless.exitCode, homeless.stdout]).toEqual([2, ''])
    expect(homeless.stderr).toMatch(/no account in this folder/)
    expect(sandboxless.json.error.detail).toMatch(/No sandbox runs/)
  })

  function optionsUnder(command: Command, path: string[] = []) {
    const all = command.options.map((option) => ({ path, option }))
    for (const child of command.commands) all.push(...optionsUnder(child, [...path, child.name()]))
    return all
  }
  const options = optionsUnder(createProgram())

  /** Stops before the command's action, and gives the options that it would have had. */
  function parse(words: string[]): unknown {
    const program = createProgram().configureOutput({ writeErr: () => {} })
    let parsed: unknown
    program.hook('preAction', (_, command) => {
      parsed = command.optsWithGlobals()
      throw new Error('Stopped.')
    })
    try {
      program.parse(words, { from: 'user' })
    } catch (error) {
      return parsed ?? (error as Error).message
    }
  }

  test('no option takes another for its value, or an empty one', () => {
    const nextWords = ['--dry-run', '--dryrun', '--max-fee=1', '-n', '--bot', '--json', '-V', '--', '', ' ']
    for (const { path, option } of options.filter(({ option }) => option.required || option.optional)) {
      const lines = [option.long, option.short].flatMap((flag) => (flag ? nextWords.map((next) => [flag, next]) : []))
      for (const line of [...lines, [`${option.long}=`]]) {
        expect(parse([...path, ...line, 'x'])).toMatch(`error: ${line[0]?.replace('=', '')} needs a value`)
      }
    }
  })

  test('a flag that takes a value in one command does so in all, as the check for values assumes', () => {
    const flagsWhere = (required: boolean) =>
      options.flatMap(({ option }) => (option.required === required ? [option.long, option.short ?? []].flat() : []))
    expect(flagsWhere(false).filter((flag) => flagsWhere(true).includes(flag))).toEqual([])
  })

  test.each([
    [['--note=--x'], '--x'],
    [['--note==', '--bot'], '='],
    [['--note', '-5'], '-5'],
    [['--note', '- rent'], '- rent'],
    [['--note', 'a', '--', '--note', '--x'], 'a'],
  ])('%j is a note', (words, note) => expect(parse(['send', '1', 'USDC', 'Al', ...words])).toMatchObject({ note }))

  test('an empty file name does not stand for the host', async () => {
    expect((await cliIn(scratchFolder())(['audit', 'verify', ''])).stderr).not.toMatch(/no account/)
  })

  test('init overwrites nothing, and then writes nothing', async () => {
    const folder = scratchFolder()
    mkdirSync(join(folder, 'bot'))
    writeFileSync(join(folder, 'bot/.dev.vars'), 'MINE=1')
    const { exitCode, stderr } = await cliIn(folder)('init bot')
    expect([exitCode, stderr]).toEqual([2, 'error: Nothing was written, since bot already has .dev.vars.\n'])
  })
})
