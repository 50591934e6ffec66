import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test, vi } from 'vitest'
import { STATUSES } from '../../intents/lifecycle.ts'
import { MINUTE_MS } from '../../intents/time.ts'
import { addTo, playBatch } from './batch.ts'
import { BREAKAGES } from './breakages.ts'

const QUICK_BATCH = 200
const LONGEST_SEARCH = 500

// Simulated time never waits, so a history that hangs fails by itself. This allows for a busy machine.
vi.setConfig({ testTimeout: 15 * MINUTE_MS })

/** The least that the quick batch must reach: about a third of what it usually does. */
const DEPTH = {
  ...Object.fromEntries(STATUSES.map((status) => [`status ${status}`, 25])),
  'evm release': 300,
  'solana release': 150,
  'sui release': 150,
  'swap of 2 transactions': 35,
  'swap of 3 transactions': 7,
  'nonce reused': 50,
  'identical transactions': 4,
  'evm void signed': 35,
  'sui void signed': 15,
  'evm blocked': 100,
  'sui blocked': 60,
  'solana released again': 20,
  'sui released again': 1,
  'evm reorg': 20,
  'solana reorg': 8,
  'rent repaid': 3,
  'seller: settlesLate': 5,
  'seller: settlesTwice': 2,
  'seller: neverSettles': 5,
  'expired purchase paid anew': 3,
  'fee payer paid': 2,
  'outcome undone': 15,
  'unresolved, then resolved': 8,
  'landed within a tenth of a limit': 15,
  'replayed proposal': 300,
  restart: 800,
  'node reply lost': 700,
  'node lags': 150,
  'stale server': 8,
  'node down': 80,
  'wallet: late': 40,
  'wallet: twice': 25,
  'wallet: never': 60,
  'wallet: raisesFee': 25,
  'wallet: byItself': 30,
  "wallet's own transaction": 120,
  'limit lowered': 40,
  'limit raised': 40,
  "key's limit lowered": 10,
  "key's limit raised": 25,
  'swap under a swap budget': 80,
  freeze: 40,
  'key revoked': 10,
  'accept: paid': 80,
  'accept: will not be paid': 45,
  'cancel: ended unpaid': 15,
  'execute: paid': 50,
  'execute: will not be paid': 120,
  'resume: paid': 12,
  'job left waiting': 3,
  'handed back for review': 15,
  'prompt dismissed': 60,
  'app killed': 120,
  'call aborted': 50,
  'device offline': 90,
  'request lost': 900,
  'reply lost': 150,
  'other device': 40,
  'paid again': 18,
  'paid on another network': 2,
  declined: 60,
  'top-up granted': 45,
  'top-up of part of a fee': 4,
  'evm top-up for payment': 30,
  'evm top-up for voids': 1,
  'sui top-up for payment': 8,
  'sponsor down': 12,
  'sponsor empty': 12,
  'sponsor over_budget': 12,
  'sponsor acts late': 35,
  'sponsor reply lost': 100,
  'authorization used': 25,
  'authorizations in one transaction': 1,
  'cancellation used': 1,
  'relayer: late': 2,
  'relayer: sitsOnIt': 1,
  'relayer: twice': 1,
  'relayer: forgesLogs': 1,
  pause: 40,
  suspension: 25,
  denial: 70,
  'controls unreadable': 50,
  'void sent while halted': 50,
  'wound up while halted': 12,
  'gasless payment': 15,
  'retry: same bytes': 15,
  'retry: same terms': 12,
  'retry: higher fee': 4,
  'late submission taken': 8,
  'written off: asked': 15,
  'written off: stranded': 12,
  'written off, and landed': 3,
  'wallet replaced': 7,
  'network turned off': 3,
  'base fee 6x': 25,
  'base fee 80x': 12,
  underpriced: 12,
  'unaffordable speed-up rejected': 20,
  'swap past its deadline': 1,
  'passkey: approved': 60,
  'passkey: prompted by the SDK': 20,
  'passkey: replayed': 4,
  'passkey: old assertion': 3,
  'passkey: other items': 2,
  'passkey: sent again after a restart': 6,
  'solana swap released': 20,
  'sui swap released': 15,
  'Token-2022 moved': 8,
  'L1 fee paid': 80,
  'L1 fee at 500%': 3,
  'stopped as contact_changed': 10,
  'stopped as wallet_changed': 3,
  'first payment approved with its contact': 1,
  'evm release from a new wallet': 15,
  'solana release from a new wallet': 5,
  'sui release from a new wallet': 6,
  'opening claim denied': 25,
  'rival: opens': 7,
  'repays without a turn': 4,
  'deposit for a queue': 1,
  'address balance drawn on': 20,
  'run: paid': 8,
  'run: run_changed': 10,
  'row approved by its run': 10,
}

const simulate = (...options: string[]) =>
  promisify(execFile)(process.execPath, [`${import.meta.dirname}/main.ts`, ...options], { maxBuffer: Infinity })

test('a quick batch breaks no promise, and is not shallow', async () => {
  const total = {}
  const unreached = () => Object.keys(DEPTH).filter((event) => (total[event] ?? 0) < DEPTH[event])
  // Rare trouble comes in clumps, so an unlucky batch may go on for as long again.
  for await (const { seed, tally, violation } of playBatch({ firstSeed: 1, count: 2 * QUICK_BATCH, threads: 2 })) {
    expect(violation, `seed ${seed}`).toBeNull()
    addTo(total, tally)
    if (seed >= QUICK_BATCH && unreached().length === 0) break
  }
  expect(unreached()).toEqual([])
})

test('a seed replays exactly, whatever ran before it, and however many threads there are', async () => {
  const play = (firstSeed, count, threads) => Array.fromAsync(playBatch({ firstSeed, count, threads, isLogged: true }))
  const [alone, together] = await Promise.all([play(5, 4, 1), play(1, 8, 2)])
  expect(together.map(({ seed }) => seed)).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
  expect(together.slice(4)).toEqual(alone)
  expect(alone[0].log.length).toBeGreaterThan(50)
})

test('Ctrl-C ends a long run with what it has reached', async () => {
  const running = simulate('100000', '--log', '--threads', '1')
  running.child.stdout.once('data', () => running.child.kill('SIGINT'))
  expect((await running).stdout).toMatch(/ scheduled events\n.*\n\d+ histories from seed 1, 0 failed[^\n]*\n$/s)
})

// Any change to the code gives each seed another history, and a broken rule may first show as some other violation.
test.each(Object.entries(BREAKAGES))('a broken rule is caught: %s', async (breakage, { caughtAs }) => {
  const kinds = new Set()
  for await (const { violation } of playBatch({ firstSeed: 1, count: LONGEST_SEARCH, threads: 1, breakage })) {
    kinds.add(violation?.split(':')[0])
    if (caughtAs.some((kind) => kinds.has(kind))) break
  }
  expect([...kinds]).toContainEqual(expect.toBeOneOf(caughtAs))
})

test('a failure stops the run, and says how to replay it', async () => {
  await expect(simulate(`${LONGEST_SEARCH}`, '--break', 'host-sends-x402', '--threads', '1')).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Seed (\d+) failed: .* -- 1 \1 --log --break host-sends-x402\n.*, 1 failed/s),
  })
})

test('a count that is not a whole number is refused', async () => {
  await expect(simulate('many')).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Expected a whole number'),
  })
})
