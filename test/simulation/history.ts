import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../intents/time.ts'
import type { Credential } from '../../src/account/account.ts'
import { AppUser } from './actors/app-user.ts'
import { Bot } from './actors/bot.ts'
import { Buyer } from './actors/buyer.ts'
import { Caller } from './actors/caller.ts'
import { ContactEditor } from './actors/contact-editor.ts'
import { deny, during, pause, suspend } from './actors/operator.ts'
import { PayrollClerk } from './actors/payroll-clerk.ts'
import { randomTransfer } from './actors/requests.ts'
import { addSuccessor, type Cast, castFor } from './cast.ts'
import type { SimulatedChain } from './chains/chain.ts'
import { SimulatedEvm } from './chains/evm.ts'
import { chainOf } from './chains/find.ts'
import { checkBooks } from './oracle/books.ts'
import { windUp } from './wind-up.ts'
import { takeOverPlatform } from './world/platform.ts'
import { SPONSOR_SPELLS } from './world/sponsor.ts'
import { World } from './world/world.ts'

interface Users {
  readonly appUser: AppUser
  readonly bot: Bot
  readonly buyer: Buyer
  readonly editor: ContactEditor
}

const EVENTS = {
  payment: 14,
  burst: 3,
  appPayment: 10,
  botPayment: 4,
  purchase: 3,
  payroll: 1,
  reload: 1,
  offline: 1,
  cancel: 3,
  writeOff: 1,
  reorg: 2,
  walletsOwn: 3,
  lag: 4,
  outage: 2,
  baseFee: 2,
  l1Fee: 1,
  sponsorTrouble: 2,
  restart: 1,
  limit: 2,
  keyEdit: 1,
  contactEdit: 1,
  walletChange: 0.3,
  books: 3,
  freeze: 1,
  revocation: 0.3,
  pause: 0.6,
  suspension: 0.4,
  denial: 0.6,
}
const PAUSES_MS = { moment: 5 * SECOND_MS, short: 40 * SECOND_MS, long: 5 * MINUTE_MS, hours: 16 * HOUR_MS }

/** Plays one history to its end, or to the first broken promise. The arguments decide everything. */
export async function playHistory(seed: number, favoured: readonly string[]): Promise<World> {
  const world = new World(seed, favoured)
  const cast = castFor(world)
  const restore = takeOverPlatform(world, cast.process, cast.chains)
  let isOver = false
  try {
    world.spawn(
      play(cast).then(() => {
        isOver = true
      }),
    )
    await world.clock.runUntil(() => isOver || world.violation !== null)
  } catch (error) {
    world.require(false, `error: ${(error as Error).stack}`)
  } finally {
    restore()
    cast.database.close()
  }
  return world
}

async function play(cast: Cast): Promise<void> {
  const { world, person } = cast
  const { clock, random } = world
  world.isCalm = true
  await person.setUp()
  const botsKey = person.bots[0]?.credential as Credential
  const users = {
    appUser: new AppUser(cast),
    bot: new Bot(cast, botsKey),
    buyer: new Buyer(cast, botsKey),
    editor: new ContactEditor(cast),
  }

  const actors: Promise<unknown>[] = []
  const start = (actor: Promise<unknown>): void => {
    actors.push(actor)
    world.spawn(actor)
  }
  // This comes first, since other payments would soon take the nonces of the jobs that time out.
  const withNonces = cast.chains.find((chain) => chain instanceof SimulatedEvm && chain.gasSupply === 'plenty')
  const hasCrashed = withNonces && !users.bot.callsResume
  if (hasCrashed) await users.bot.crash(withNonces)
  world.isCalm = false
  if (hasCrashed) {
    start(users.bot.recover())
    await clock.sleep(random.between(0, MINUTE_MS))
  }
  for (let left = random.between(20, 45); left > 0; left--) {
    start(act(cast, users, `payment-${left}`))
    await clock.sleep(random.between(0, PAUSES_MS[random.weighted({ moment: 14, short: 7, long: 3, hours: 1 })]))
  }
  if (random.chance(0.1)) turnOff(cast)
  await clock.sleep(random.between(0, 10 * MINUTE_MS))

  world.isCalm = true
  world.note('calm')
  for (const chain of cast.chains) if (chain instanceof SimulatedEvm) chain.restoreFees()
  await Promise.all(actors)
  await windUp(cast, users.bot)
}

/** This comes last, since nothing more can be paid on that network. */
function turnOff({ world, chains, host, limits }: Cast): void {
  const { id } = world.random.pick(chains).network
  world.note('network turned off', id)
  limits.strandedAtMs.set(id, world.nowMs)
  host.deployWithout(id)
}

/** Enough small payments at once, each paying its own fee, that the first makes a deposit for the rest. */
async function queueUp(cast: Cast, chain: SimulatedChain, key: string): Promise<void> {
  const payments = Array.from({ length: cast.world.random.between(6, 8) }, (_, index) =>
    new Caller(cast, chain).pay(`${key}-${index}`, { ...randomTransfer(cast, chain, 2 + index), feePayer: 'sender' }),
  )
  await Promise.all(payments)
}

async function act(cast: Cast, { appUser, bot, buyer, editor }: Users, key: string): Promise<unknown> {
  const { world, person, process, chains, database } = cast
  const { random } = world
  // Trouble may strike the view of a wallet that was replaced, but payments are made from the one in use.
  const troubled = random.pick(chains)
  const chain = chainOf(chains, { network: troubled.network.id })
  const devices = [...appUser.devices, bot.device, buyer.device]
  const catchUp = async (): Promise<void> => {
    await world.clock.sleep(random.between(0, 2 * MINUTE_MS))
    for (const device of devices) device.close()
  }
  const pay = (index = 0): Promise<void> => {
    const credential = random.chance(0.35) ? person.bots[0]?.credential : undefined
    return new Caller(cast, chain, credential).pay(`${key}-${index}`)
  }
  const spell = (): number => random.between(SECOND_MS, random.pick([20 * SECOND_MS, 5 * MINUTE_MS, 4 * HOUR_MS]))
  const halting = (): number => random.between(SECOND_MS, random.pick([MINUTE_MS, MINUTE_MS, 10 * MINUTE_MS]))
  switch (random.weighted(EVENTS)) {
    case 'payment':
      return pay()
    case 'burst':
      if (chain.network.family === 'sui' && chain.gasSupply === 'plenty' && random.chance(0.7))
        return queueUp(cast, chain, key)
      return Promise.all(Array.from({ length: random.between(2, 5) }, (_, index) => pay(index)))
    case 'appPayment':
      return appUser.pay(chain)
    case 'botPayment':
      return bot.pay(chain, key)
    case 'payroll':
      return new PayrollClerk(cast, chain, key).pay()
    case 'purchase':
      return buyer.buy(chain, key)
    case 'reload':
      return random.pick(devices).reload()
    case 'offline':
      return random.pick(devices).goOffline(spell())
    case 'cancel': {
      const open = database.intents('is_live = 1').filter(({ terms }) => terms.network === chain.network.id)
      return open.length > 0 && new Caller(cast, chain).cancel(random.pick(open).id)
    }
    case 'writeOff': {
      const abandoned = database.intents("status = 'abandoned'")
      return abandoned.length > 0 && person.writeOff(random.pick(abandoned).id)
    }
    case 'reorg':
      return troubled.reorganise()
    case 'walletsOwn':
      world.note("wallet's own transaction")
      return troubled.sendWalletsOwn()
    case 'lag':
      return random.pick(troubled.nodes).lag(spell(), spell())
    case 'outage':
      return random.pick(troubled.nodes).goDown(spell())
    case 'baseFee':
      return troubled instanceof SimulatedEvm && troubled.raiseBaseFee(spell())
    case 'l1Fee':
      return troubled instanceof SimulatedEvm && troubled.surcharge && troubled.raiseL1Fee(spell())
    case 'sponsorTrouble':
      return cast.sponsors.get(chain.network.id)?.suffer(random.pick(SPONSOR_SPELLS), spell())
    case 'restart':
      return process.restart()
    case 'limit':
      return person.changeLimit()
    case 'keyEdit':
      return person.editKey()
    case 'contactEdit':
      return editor.edit(chain).then(catchUp)
    case 'walletChange':
      return person.replaceWallet(chain, () => addSuccessor(cast, chain)).then(catchUp)
    case 'books':
      return checkBooks(cast)
    case 'freeze':
      return person.freezeFor(random.between(0, 2 * MINUTE_MS))
    case 'revocation':
      return person.revokeKey()
    case 'pause':
      return during(cast, pause(cast, chain), halting())
    case 'suspension':
      return during(cast, suspend(cast), halting())
    case 'denial':
      return during(cast, deny(cast, random.pick([...chain.recipients.slice(0, 2), chain.stranger])), halting())
  }
}
