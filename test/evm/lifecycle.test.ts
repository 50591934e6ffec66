import { type Hex, parseTransaction, zeroAddress, zeroHash } from 'viem'
import { describe, expect, test } from 'vitest'
import { checkNode } from '../../chains/evm/doctor.ts'
import { readUnsigned } from '../../chains/evm/envelope.ts'
import { observeAll } from '../support/chain-answers.ts'
import {
  chainOn,
  type Entry,
  ETH,
  headOf,
  mine,
  newAddress,
  type Released,
  TestWallet,
  USD,
  useEvm,
} from './harness.ts'
import { laggingProxy, type Message, NEVER, proxy, prunedProxy, rpcError } from './proxy.ts'

const local = await useEvm()
const HIGH_FEES = { maxFeePerGas: 10n ** 11n, maxPriorityFeePerGas: 10n ** 10n }

const walletBehind = (...urls: string[]) => TestWallet.funded(local, chainOn(local.network, urls))
const noncesOf = (entries: Entry[]) => entries.map(({ unsigned }) => readUnsigned(unsigned).nonce)

async function release(wallet: TestWallet, to?: string): Promise<Released & { entry: Entry }> {
  const released = await wallet.release(wallet.transfer('USDC', USD, to))
  return { ...released, entry: released.entries[0] as Entry }
}

/** Like Arbitrum's sequencer, it keeps nothing that cannot run at once. */
function withoutMempool(answerToGap: 'error' | 'hash') {
  let next = 0
  return proxy(local.url, ({ method, params }) => {
    if (!method.startsWith('eth_sendRawTransaction')) return undefined
    const nonce = parseTransaction(params[0] as Hex).nonce ?? 0
    if (nonce > next) return answerToGap === 'error' ? rpcError('nonce too high') : { result: zeroHash }
    if (nonce === next) next++
    return undefined
  })
}

describe('nonces', () => {
  test.each(['mempool', 'error', 'hash'] as const)(
    '20 transfers submitted in any order land once each (gaps: %s)',
    async (gaps) => {
      const wallet = await TestWallet.funded(local)
      if (gaps !== 'mempool') wallet.chain = chainOn(local.network, [(await withoutMempool(gaps)).url])
      const to = newAddress()
      await Promise.all(Array.from({ length: 20 }, () => release(wallet, to)))
      expect(noncesOf(wallet.lane)).toEqual([...Array(20).keys()])

      for (let turn = 1; turn <= 20; turn++) await wallet.submit([wallet.lane[(turn * 7 + 5) % 20] as Entry])
      // The account sends again whatever has not landed.
      await wallet.broadcast(wallet.lane.filter(({ observation }) => observation === null).toReversed())
      expect(await wallet.settle(wallet.lane)).toMatchObject(Array(20).fill({ state: 'landed', succeeded: true }))
      expect(await local.balance(to, 'USDC')).toBe(20n * USD)
    },
  )

  test('an abandoned nonce is reused, outbidding what the wallet really signed', async () => {
    const wallet = await TestWallet.funded(local)
    await local.setMining('manual')
    const first = await release(wallet)
    await wallet.store(first.entries, HIGH_FEES)
    await local.anvil.node.call('eth_sendRawTransaction', first.entry.submission?.signed)
    const preparedBefore = await wallet.prepare(wallet.transfer('USDC', USD))
    first.entry.intentStatus = 'abandoned'
    expect(preparedBefore.build(wallet.lane)).toEqual({ stale: true })

    const second = await release(wallet)
    expect(second.entry.exclusionKey).toBe(first.entry.exclusionKey)
    expect(await wallet.submit(second.entries)).toEqual([{ accepted: true, observation: null }])
    await mine(local, 1)
    expect(await wallet.observe(wallet.lane)).toMatchObject([{ state: 'displaced' }, { state: 'landed', final: false }])
    expect(await wallet.settle(wallet.lane)).toMatchObject([{ state: 'dead' }, { state: 'landed', final: true }])
  })

  test('a node that lags behind a landing neither undoes it nor hands out its nonce', async () => {
    const wallet = await TestWallet.funded(local)
    const lagging = await laggingProxy(local.url, await headOf(local))
    const { entry } = await release(wallet)
    await wallet.submit([entry])
    entry.intentStatus = 'confirmed'

    wallet.chain = chainOn(local.network, [lagging.url])
    expect(await wallet.observe([entry])).toEqual([null])
    const next = await release(wallet)
    expect(noncesOf(next.entries)).toEqual([1])
    expect(next.prepared.funds.reflects(entry)).toBe(false)
  })

  test("a swap's transactions never straddle another swap's", async () => {
    const wallet = await TestWallet.funded(local)
    const { entry } = await release(wallet)
    const sell = () => wallet.release(wallet.swap('USDC', 'ETH', USD))
    expect(noncesOf((await sell()).entries)).toEqual([1, 2])
    entry.intentStatus = 'abandoned'
    expect(noncesOf((await sell()).entries)).toEqual([3, 4])
    expect(noncesOf((await release(wallet)).entries)).toEqual([0])
  })

  test('a sender with code is broadcast for one transaction at a time', async () => {
    const wallet = await TestWallet.funded(local)
    await local.anvil.node.call('anvil_setCode', wallet.address, `0xef0100${newAddress().slice(2)}`)
    const [first, second] = [await release(wallet), await release(wallet)]
    expect(await wallet.submit([second.entry, first.entry])).toMatchObject([
      { accepted: false },
      { observation: { succeeded: true } },
    ])
    expect(await wallet.broadcast(second.entries)).toMatchObject([{ observation: { succeeded: true } }])
    const voids = await wallet.cancel(await release(wallet))
    expect(voids.map(({ request }) => request?.to)).toEqual([zeroAddress])
  })
})

describe('voids', () => {
  test('a void replaces what the wallet broadcast by itself, and is offered once', async () => {
    const wallet = await TestWallet.funded(local)
    await local.setMining('manual')
    const released = await release(wallet)
    await local.anvil.node.call('eth_sendRawTransaction', await wallet.sign(released.entry))
    const voids = await wallet.cancel(released)
    expect(await wallet.cancel(released)).toEqual([])
    await wallet.submit(voids)
    expect(await wallet.settle(wallet.lane)).toMatchObject([{ state: 'dead' }, { state: 'landed', succeeded: true }])
    expect(await local.balance(wallet.address, 'USDC')).toBe(100_000n * USD)
  })

  test('voids fill idle gaps, spare live intents, and unblock what waits behind them', async () => {
    const wallet = await TestWallet.funded(local)
    const [idle, live, cancelled, waiting] = [
      await release(wallet),
      await release(wallet),
      await release(wallet),
      await release(wallet),
    ]
    idle.entry.intentStatus = 'abandoned'
    await wallet.submit([live.entry, waiting.entry])
    expect(wallet.chain.blockersIn(wallet.lane).get(waiting.entry)).toBe(idle.id)

    const voids = await wallet.cancel(cancelled)
    expect(noncesOf(voids)).toEqual([0, 2])
    await wallet.submit(voids)
    const observations = await wallet.settle(wallet.lane)
    expect(observations.map((observation) => observation?.state)).toEqual([
      'dead',
      'landed',
      'dead',
      'landed',
      'landed',
      'landed',
    ])
    expect(wallet.chain.blockersIn(wallet.lane).get(waiting.entry)).toBeUndefined()
  })

  test.each(['payment', 'void'])('a %s is seen to wait behind a nonce that a reorg has since freed', async (kind) => {
    const wallet = await TestWallet.funded(local)
    const snapshot = await local.anvil.node.call('evm_snapshot')
    await local.anvil.node.call('anvil_setNonce', wallet.address, '0x1')
    const released = await release(wallet)
    const [waiting] = kind === 'void' ? await wallet.cancel(released) : [released.entry]
    await local.anvil.node.call('evm_revert', snapshot)
    const idle = await release(wallet)
    Object.assign(idle.entry, { intentStatus: 'abandoned', releasedAtMs: waiting.releasedAtMs + 1 })
    expect(noncesOf([waiting, idle.entry])).toEqual([1, 0])
    expect(wallet.chain.blockersIn(wallet.lane).get(waiting)).toBe(idle.id)
  })

  test('an intent whose nonce a live one has taken needs no void', async () => {
    const wallet = await TestWallet.funded(local)
    const abandoned = await release(wallet)
    abandoned.entry.intentStatus = 'abandoned'
    await release(wallet)
    expect(await wallet.cancel(abandoned)).toEqual([])
  })
})

describe('broadcasting', () => {
  const isSync = (method: string) => method === 'eth_sendRawTransactionSync'

  test.each([
    [200, 'Method not found'],
    [403, 'rpc method is not whitelisted'],
  ])('a node that refuses the synchronous call with HTTP %i is asked for it once', async (status, message) => {
    const { url, requests } = await proxy(local.url, undefined, (messages) =>
      messages.some(({ method }) => isSync(method))
        ? { status, body: { id: 0, ...rpcError(message, -32601) } }
        : undefined,
    )
    const wallet = await walletBehind(url)
    for (const _ of [1, 2])
      expect((await wallet.run(wallet.transfer('ETH', ETH))).observation).toMatchObject({ succeeded: true })
    expect(requests.flat().filter(isSync)).toHaveLength(1)
  })

  test('a receipt is not waited for behind a gap', async () => {
    const { url, requests } = await proxy(local.url)
    const wallet = await walletBehind(url)
    await release(wallet)
    await wallet.submit((await release(wallet)).entries)
    expect(requests.flat().filter(isSync)).toEqual([])
  })

  test('a provisional receipt is no landing', async () => {
    const { url } = await proxy(local.url, async ({ method }, forward) => {
      const answer = await forward()
      return isSync(method) && 'result' in answer
        ? { result: { ...(answer.result as object), blockHash: zeroHash } }
        : answer
    })
    const wallet = await walletBehind(url)
    expect(await wallet.submit((await release(wallet)).entries)).toEqual([{ accepted: true, observation: null }])
  })

  test('with every reply lost, and the bytes sent again, it pays once', async () => {
    const { url } = await proxy(local.url, ({ method }, forward) =>
      method.startsWith('eth_send') ? forward().then(() => NEVER) : undefined,
    )
    const wallet = await TestWallet.funded(local, chainOn(local.network, [url], 500))
    const to = newAddress()
    const { entries } = await release(wallet, to)
    expect(await wallet.submit(entries)).toEqual([{ accepted: false, observation: null }])
    expect(await wallet.settle(entries)).toMatchObject([{ state: 'landed', final: true }])
    expect(await local.balance(to, 'USDC')).toBe(USD)
  })

  test("a pool's refusal of one transaction is not held against the node", async () => {
    const { url } = await proxy(local.url, ({ method }) =>
      method.startsWith('eth_send') ? rpcError('authority already reserved') : undefined,
    )
    const next = await proxy(local.url)
    const wallet = await walletBehind(url, next.url)
    expect(await wallet.submit((await release(wallet)).entries)).toEqual([{ accepted: false, observation: null }])
    expect(next.requests).toEqual([])
  })

  test('a node that is rate-limiting is passed over', async () => {
    const { url } = await proxy(local.url, ({ method }) =>
      method.startsWith('eth_send') ? rpcError('rate limit exceeded', -32005) : undefined,
    )
    const wallet = await walletBehind(url, local.url)
    expect(await wallet.submit((await release(wallet)).entries)).toMatchObject([{ observation: { state: 'landed' } }])
  })
})

describe('observing', () => {
  test.each([0, 5, 70, 400])('finds what the wallet sent by itself with other fees, %i blocks on', async (blocks) => {
    const wallet = await TestWallet.funded(local)
    const { entry } = await release(wallet)
    expect(await wallet.observe([entry])).toMatchObject([{ state: 'pending' }])
    const hash = await wallet.sendItself(entry, HIGH_FEES)
    if (blocks > 0) await mine(local, blocks)
    expect(await wallet.observe([entry])).toMatchObject([{ state: 'landed', hash, succeeded: true, final: blocks > 0 }])
  })

  test("the wallet's own transaction at the nonce kills it, but only once final", async () => {
    const wallet = await TestWallet.funded(local)
    const { entry } = await release(wallet)
    await wallet.sendItself(entry, { to: newAddress(), data: '0x' })
    expect(await wallet.observe([entry])).toMatchObject([{ state: 'displaced' }])
    expect(await wallet.settle([entry])).toMatchObject([{ state: 'dead' }])
  })

  test("a delegation in someone else's transaction kills it too", async () => {
    const [wallet, sponsor] = [await TestWallet.funded(local), await TestWallet.funded(local)]
    const { entry } = await release(wallet)
    const { chainId } = local.network
    const authorizationList = [await wallet.account.signAuthorization({ address: newAddress(), chainId, nonce: 0 })]
    const signed = await sponsor.account.signTransaction({
      ...HIGH_FEES,
      chainId,
      to: newAddress(),
      gas: 200_000n,
      authorizationList,
    })
    await local.anvil.node.call('eth_sendRawTransactionSync', signed)
    expect(await wallet.settle([entry])).toMatchObject([{ state: 'dead' }])
  })

  test('a reorg takes a landing back, and it lands again', async () => {
    const wallet = await TestWallet.funded(local)
    const { entries } = await release(wallet)
    await wallet.submit(entries)
    await local.anvil.node.call('anvil_reorg', 1, [])
    expect(await wallet.observe(entries)).toMatchObject([{ state: 'pending' }])
    await wallet.broadcast(entries)
    expect(await wallet.settle(entries)).toMatchObject([
      { state: 'landed', final: true, blockTimeMs: expect.any(Number) },
    ])
  })

  test('an empty receipt is no proof of anything', async () => {
    const { url } = await proxy(local.url, ({ method }) =>
      method === 'eth_getTransactionReceipt' ? { result: null } : undefined,
    )
    const wallet = await walletBehind(url)
    const { entries } = await release(wallet)
    await wallet.submit(entries)
    // As when the broadcast gave no receipt.
    for (const entry of entries) entry.observation = null
    expect(await wallet.settle(entries)).toEqual([null])
  })

  test('a landing is followed by its block alone, and a stalled node does not keep it from being final', async () => {
    const node = await proxy(local.url)
    const wallet = await walletBehind(node.url)
    const { entries } = await release(wallet)
    await wallet.submit(entries)
    const landed = entries.map((entry) => ({ ...entry }))
    node.requests.length = 0
    expect(await wallet.settle(entries)).toMatchObject([{ state: 'landed', final: true }])
    expect(node.requests).toEqual([['eth_getBlockByNumber', 'eth_getBlockByNumber']])

    const timestamp = `0x${Math.floor(Date.now() / 1000 - 600).toString(16)}`
    const stalled = await proxy(local.url, async ({ method, params }, forward) => {
      if (method !== 'eth_getBlockByNumber') return undefined
      const block = await forward(params[0] === 'finalized' ? { params: ['earliest', false] } : {})
      return 'result' in block ? { result: { ...(block.result as object), timestamp } } : block
    })
    wallet.chain = chainOn(local.network, [stalled.url, local.url])
    expect(await wallet.observe(landed)).toMatchObject([{ state: 'landed', final: true }])
  })

  test('a node that is still indexing shows the void that replaced a payment', async () => {
    const { url } = await proxy(local.url, async ({ method }, forward) => {
      const answer = await forward()
      const isUnknown = method === 'eth_getTransactionReceipt' && 'result' in answer && answer.result === null
      return isUnknown ? rpcError('transaction indexing is in progress') : answer
    })
    const wallet = await walletBehind(url)
    const released = await release(wallet)
    await wallet.store(released.entries)
    await wallet.submit(await wallet.cancel(released))
    expect(await wallet.settle(wallet.lane)).toMatchObject([{ state: 'dead' }, { state: 'landed', final: true }])
  })

  test.each([
    ['state recreation l2 gas depth limit exceeded', { state: 'displaced' }],
    ["state histories haven't been fully indexed yet", null],
  ])('"%s" hides only what lies that far back', async (message, observationWhenOld) => {
    let oldestHeight = 0
    const { url } = await proxy(local.url, ({ method, params }) =>
      method === 'eth_getTransactionCount' && Number(params[1]) < oldestHeight ? rpcError(message) : undefined,
    )
    const wallet = await walletBehind(url)
    await mine(local, 8)
    oldestHeight = await headOf(local)
    const { entry } = await release(wallet)
    await wallet.sendItself(entry)
    const observeAfresh = () => observeAll(wallet.chain, wallet.address, [entry])
    expect(await observeAfresh()).toMatchObject([{ state: 'landed' }])
    await mine(local, 1)
    oldestHeight = await headOf(local)
    expect(await observeAfresh()).toMatchObject([observationWhenOld])
  })

  test('a node that is stuck is outvoted once the transaction is overdue', async () => {
    const wallet = await TestWallet.funded(local)
    wallet.chain = chainOn(local.network, [(await laggingProxy(local.url, await headOf(local))).url, local.url])
    const { entry } = await release(wallet)
    await wallet.sendItself(entry)
    expect(await wallet.settle([entry])).toMatchObject([{ state: 'pending' }])
    entry.releasedAtMs -= 60_000
    expect(await wallet.observe([entry])).toMatchObject([{ state: 'landed', final: true }])
  })

  test('a balance from a stale server is not taken to show a payment that the count shows', async () => {
    const wallet = await TestWallet.funded(local)
    const stale = `0x${(await headOf(local)).toString(16)}`
    const { entries } = await wallet.release(wallet.transfer('USDC', 70_000n * USD))
    await wallet.submit(entries)
    const gateway = await proxy(local.url, ({ method, params: [call, block, ...overrides] }, forward) =>
      method === 'eth_call' && block === 'latest' ? forward({ params: [call, stale, ...overrides] }) : undefined,
    )
    wallet.chain = chainOn(local.network, [gateway.url])
    await wallet.prepare(wallet.transfer('USDC', USD))
    expect(gateway.requests.flat()).not.toContain('eth_blockNumber')
    expect((await wallet.prepare(wallet.transfer('USDC', 70_000n * USD))).funds.balances.USDC).toBe(30_000n * USD)
  })

  test('a node whose latest block is minutes old is passed over, and the doctor names it', async () => {
    const timestamp = `0x${Math.floor(Date.now() / 1000 - 600).toString(16)}`
    const stale = await proxy(local.url, ({ method, params }, forward) => {
      if (method === 'eth_getTransactionCount') return { result: '0x7' }
      if (method === 'eth_call')
        return forward({ params: [params[0], params[1], params[2] ?? {}, { time: timestamp }] })
      return method === 'eth_getBlockByNumber' && params[0] === 'latest' ? { result: { timestamp } } : undefined
    })
    const wallet = await walletBehind(stale.url, local.url)
    const order = wallet.transfer('USDC', USD)
    expect(noncesOf((await wallet.release(order)).entries)).toEqual([0])
    await expect(chainOn(local.network, [stale.url]).prepare(order, [])).rejects.toMatchObject({
      code: 'chain_unavailable',
    })
    const endpoint = { url: stale.url, timeoutMs: 5000, maxBatchCalls: 10 }
    expect(await checkNode(local.network, endpoint)).toEqual([expect.stringContaining('seconds behind')])
  })

  test('a pruned node follows a sighting to finality', async () => {
    const wallet = await walletBehind((await prunedProxy(local.url)).url)
    const { entry } = await release(wallet)
    await wallet.sendItself(entry, { value: 1n, to: newAddress() })
    expect(await wallet.observe([entry])).toMatchObject([{ state: 'displaced' }])
    expect(await wallet.settle([entry])).toMatchObject([{ state: 'dead' }])
  })

  test('a node that forbids any request for old state still finds what a wallet sent by itself', async () => {
    const head = async () => Number(await local.anvil.node.call('eth_blockNumber'))
    const forbidden = { status: 403, body: rpcError('Archive requests require a personal token.', -32602) }
    let oldestHeight = 0
    const isOld = ({ method, params }: Message) =>
      method === 'eth_getTransactionCount' && Number(params[1]) < oldestHeight
    const node = await proxy(local.url, undefined, (messages) => (messages.some(isOld) ? forbidden : undefined))
    const wallet = await walletBehind(node.url)
    await local.anvil.node.call('anvil_mine', '0x8')
    oldestHeight = await head()
    const { entry } = await release(wallet)
    await wallet.sendItself(entry)
    expect(await wallet.settle([entry])).toMatchObject([{ state: 'landed', succeeded: true }])
  })

  test('what a pruned node missed is untraceable, unless another node knows or may know', async () => {
    const pruned = await prunedProxy(local.url)
    const down = await proxy(local.url, () => rpcError('try later'))
    const wallet = await walletBehind(pruned.url)
    const { entry } = await release(wallet)
    await wallet.sendItself(entry)
    expect(await wallet.settle([entry])).toMatchObject([{ state: 'displaced' }])
    expect(await wallet.settle([entry])).toMatchObject([{ state: 'untraceable' }])

    const observeWith = (url: string) => observeAll(chainOn(local.network, [pruned.url, url]), wallet.address, [entry])
    expect(await observeWith(down.url)).toEqual([null])
    expect(await observeWith(local.url)).toMatchObject([{ state: 'landed', succeeded: true }])
  })

  test('the local node reaches finality by itself', async () => {
    await local.setMining('automatic')
    const wallet = await TestWallet.funded(local)
    const { entries } = await release(wallet)
    await wallet.submit(entries)
    await expect.poll(() => wallet.observe(entries)).toMatchObject([{ final: true }])
  })
})
