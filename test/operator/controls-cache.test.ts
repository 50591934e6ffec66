import { expect, test } from 'vitest'
import { type Controls, NO_CONTROLS } from '../../src/operator/controls.ts'
import { ControlsCache } from '../../src/operator/controls-cache.ts'

/** An isolate other than the one that served the edit. */
function isolate() {
  const world = { nowMs: 0, reads: 0, read: async (): Promise<Controls> => NO_CONTROLS }
  const read = () => {
    world.reads++
    return world.read()
  }
  return { world, cache: new ControlsCache({ read, now: () => world.nowMs, report() {} }) }
}

test('a pause binds an isolate within ten seconds', async () => {
  const { world, cache } = isolate()
  await cache.refresh()
  world.read = async () => ({ ...NO_CONTROLS, version: 1, pausedNetworks: ['base'] })
  world.nowMs = 9000
  await cache.refresh()
  expect([cache.isPaused('base'), cache.isPaused('sui')]).toEqual([true, false])
})

test('a busy isolate reads once every few seconds, and no payment waits for that', async () => {
  const { world, cache } = isolate()
  await cache.refresh()
  world.read = () => new Promise(() => {})
  for (; world.nowMs < 6000; world.nowMs += 10) await cache.refresh()
  expect(world.reads).toBe(2)
})

test('controls that cannot be read pause everything once they are too old, until they can', async () => {
  const { world, cache } = isolate()
  await cache.refresh()
  const pausedAt = async (nowMs: number) => {
    world.nowMs = nowMs
    await cache.refresh()
    return cache.isPaused('base')
  }
  world.read = () => Promise.reject(new Error('down'))
  expect([await pausedAt(5000), await pausedAt(9000)]).toEqual([false, true])
  world.read = async () => NO_CONTROLS
  expect(await pausedAt(9001)).toBe(false)
})
