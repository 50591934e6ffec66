import { expect, test } from 'vitest'
import { JsonRpcNode } from '../../chains/nodes/json-rpc.ts'
import { NodePool } from '../../chains/nodes/pool.ts'
import { RpcBatcher } from '../../chains/nodes/rpc-batcher.ts'
import { NEVER, serve } from './proxy.ts'

const lineTo = (url: string, timeoutMs = 5000) => new RpcBatcher(new JsonRpcNode({ url, timeoutMs, maxBatchCalls: 10 }))
const calls = (...methods: string[]) => methods.map((method) => ({ method, params: [] }))
const numbered = (prefix: string, length: number) => Array.from({ length }, (_, index) => `${prefix}${index}`)
const nextTurn = () => new Promise((resolve) => setTimeout(resolve))

test('calls of one turn share a request, and the same calls are sent once', async () => {
  const { url, requests } = await serve(({ method }) => ({ result: method }))
  const line = lineTo(url)
  const asked = [['a', 'b'], ['c'], ['a', 'b'], ['b', 'a']]
  expect(await Promise.all(asked.map((methods) => line.batch(calls(...methods))))).toEqual(asked)
  expect(requests).toEqual([['a', 'b', 'c', 'b', 'a']])
})

test('calls that fit in one request are never parted', async () => {
  const { url, requests } = await serve(({ method }) => ({ result: method }))
  const line = lineTo(url)
  const asked = [numbered('a', 7), numbered('b', 4)]
  await Promise.all(asked.map((methods) => line.batch(calls(...methods))))
  expect(requests.toSorted()).toEqual(asked)
})

test('a call never takes the answer of a request that had already left', async () => {
  let count = 0
  const { url } = await serve(() => ({ result: ++count }))
  const line = lineTo(url)
  const first = line.batch(calls('count'))
  await nextTurn()
  expect((await Promise.all([first, line.batch(calls('count'))])).flat().sort()).toEqual([1, 2])
})

test('six requests are open at most, and those who wait travel together', async () => {
  const { promise: gate, resolve: open } = Promise.withResolvers<undefined>()
  const { url, requests } = await serve(
    ({ method }) => ({ result: method }),
    () => gate,
  )
  const line = lineTo(url)
  const answers = []
  for (const method of numbered('m', 20)) {
    answers.push(line.batch(calls(method)))
    await expect.poll(() => requests.length).toBe(Math.min(answers.length, 6))
    await nextTurn()
  }
  open(undefined)
  expect((await Promise.all(answers)).flat()).toEqual(numbered('m', 20))
  expect(requests.map(({ length }) => length).sort((a, b) => a - b)).toEqual([1, 1, 1, 1, 1, 1, 4, 10])
})

test('when a node hangs, those who wait fail with the first time-out', async () => {
  const { url, requests } = await serve(() => NEVER)
  const outcome = lineTo(url, 200).batch(calls(...numbered('m', 200)))
  await expect(outcome).rejects.toMatchObject({ name: 'TimeoutError' })
  await new Promise((resolve) => setTimeout(resolve, 100))
  expect(requests.length).toBeLessThanOrEqual(6)
})

test('what one account learns of a node, the others know', async () => {
  const verified: string[] = []
  const verify = async ({ name }: { name: string }) => void verified.push(name)
  const pool = new NodePool({ networkName: 'Base', nodes: [{ name: 'down' }, { name: 'up' }], verify, now: () => 0 })
  const asked: string[] = []
  for (const own of [pool.through((node) => ({ ...node })), pool.through((node) => ({ ...node }))]) {
    await own.read(async ({ name }) => {
      asked.push(name)
      if (name === 'down') throw new Error('Down.')
    })
  }
  expect({ asked, verified }).toEqual({ asked: ['down', 'up', 'up'], verified: ['down', 'up'] })
})
