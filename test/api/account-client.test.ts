// Local workerd neither overloads an object nor restarts one alone, so these stubs stand in for Cloudflare's.
import { expect, test } from 'vitest'
import { AccountClient } from '../../src/api/account-client.ts'

const CALL = { credential: { type: 'support' }, role: 'support', requestId: 'test', idempotency: null } as const
const failing = (marks: object) => ({
  run: () => Promise.reject(Object.assign(new Error('From the platform.'), marks)),
})

test('a call after the account has restarted goes through a new stub', async () => {
  const stubs = [failing({ retryable: true }), { run: async () => ({ reply: 'answered', isReplay: false }) }]
  const client = new AccountClient(() => stubs.shift() as never, CALL)
  await expect(client.run('getAccount', undefined)).rejects.toThrow('From the platform.')
  expect(await client.run('getAccount', undefined)).toBe('answered')
})

test('an overloaded account is a 429 that says when to come back', async () => {
  const client = new AccountClient(() => failing({ overloaded: true }) as never, CALL)
  await expect(client.run('getAccount', undefined)).rejects.toMatchObject({
    status: 429,
    params: { retryAfterSeconds: 30 },
  })
})
