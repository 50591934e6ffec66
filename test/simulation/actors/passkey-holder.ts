import { approvalChallenge } from '../../../intents/approval-challenge.ts'
import { MINUTE_MS, SECOND_MS } from '../../../intents/time.ts'
import type { PasskeyProvider } from '../../../src/client/passkeys.ts'
import type { ApprovalItem } from '../../../src/protocol/changes.ts'
import type { Assertion, PasskeyProof } from '../../../src/protocol/passkeys.ts'
import type { Assertions } from '../oracle/assertions.ts'
import type { Database } from '../world/database.ts'
import { type Host, PERSON } from '../world/host.ts'
import { Launch } from '../world/launch.ts'
import { Random } from '../world/random.ts'
import { assertionOf } from '../world/webauthn.ts'
import type { World } from '../world/world.ts'

interface Approval {
  readonly passkey: PasskeyProof
  readonly items: ApprovalItem[]
}

const TROUBLES = { none: 6, restart: 3, twice: 2, replay: 2, otherItems: 2, oldAssertion: 2, oldNonce: 2 }

/** A person's use of a passkey. Its luck is a stream of its own, so histories without one are not disturbed. */
export class PasskeyHolder {
  readonly isOwned: boolean
  readonly #random: Random
  readonly #world: World
  readonly #host: Host
  readonly #database: Database
  readonly #assertions: Assertions
  #promptCount = 0
  #last: Approval | undefined

  constructor(world: World, host: Host, database: Database, assertions: Assertions, approvesOften: boolean) {
    this.#random = new Random(world.seed, 'passkey')
    this.isOwned = approvesOften && this.#random.chance(0.7)
    this.#world = world
    this.#host = host
    this.#database = database
    this.#assertions = assertions
  }

  /** Whether the next approval is given with the passkey rather than a code. */
  isChosen(): boolean {
    return this.isOwned && this.#random.chance(0.8)
  }

  /** For the SDK, whose sheet shows these items. */
  providerFor(items: readonly ApprovalItem[]): PasskeyProvider {
    return {
      create: () => Promise.reject(new Error('Enrolling through the SDK is not simulated.')),
      get: ({ challenge }) => {
        this.#world.note('passkey: prompted by the SDK')
        return this.#prompt(challenge, items, (delayMs) => (Launch.current as Launch).pause(delayMs))
      },
    }
  }

  /** Without the SDK, and so with every mistake that a caller can make. */
  async approve({ id, digest }: ApprovalItem): Promise<void> {
    const [world, random, last] = [this.#world, this.#random, this.#last]
    const trouble = world.isCalm ? 'none' : random.weighted(TROUBLES)
    const others = this.#database
      .intents("status = 'awaiting_approval' AND id != ?", id)
      .map((other) => ({ id: other.id, digest: other.digest }))
    const items = [{ id, digest }, ...(!world.isCalm && random.chance(0.3) ? others.splice(0, 2) : [])]
    const nonce = trouble === 'oldNonce' && last ? last.passkey.nonce : await this.#newNonce()
    if (!nonce) return
    if (trouble === 'restart') this.#restartSoon()
    const assertion = await this.#prompt(approvalChallenge(nonce, items), items, (ms) => world.clock.sleep(ms))
    const approval = { passkey: { nonce, assertion }, items }
    this.#last = approval

    const key = random.chance(0.5) ? assertion.response.signature : undefined
    if (trouble === 'oldNonce' && last) world.note('passkey: old nonce')
    if (trouble === 'oldAssertion' && last) await this.#send('old assertion', { ...last, items })
    if (trouble === 'otherItems' && others.length > 0) {
      await this.#send('other items', { ...approval, items: [...items.slice(random.between(0, 1)), ...others] })
    }
    if (trouble === 'restart') this.#restartSoon()
    const twin = trouble === 'twice' && this.#send('sent twice at once', approval, key)
    const [isAnswered] = await Promise.all([this.#send('sent', approval, key), twin])
    if (isAnswered && trouble !== 'replay') return
    await world.clock.sleep(random.between(0, random.pick([SECOND_MS, 10 * MINUTE_MS])))
    await this.#send(isAnswered ? 'replayed' : 'sent again after a restart', approval, key)
  }

  /** It may fall in the prompt, in the verification, or in the release that follows the commit. */
  #restartSoon(): void {
    this.#world.clock.after(this.#random.between(0, 40), () => this.#host.restart())
  }

  async #newNonce(): Promise<string | undefined> {
    const answer = await this.#host.call(PERSON, 'createApprovalNonce', {})
    if (answer && 'refusal' in answer) throw new Error(answer.refusal.detail)
    return answer?.reply.nonce
  }

  async #prompt(
    challenge: string,
    items: readonly ApprovalItem[],
    wait: (delayMs: number) => Promise<unknown>,
  ): Promise<Assertion> {
    const assertion = assertionOf(challenge, this.#promptCount++)
    this.#assertions.watchPrompt(assertion.response.signature, items, this.#world.nowMs)
    const isSlow = !this.#world.isCalm && this.#random.chance(0.08)
    await wait(this.#random.between(50, isSlow ? 10 * MINUTE_MS : 3 * SECOND_MS))
    return assertion
  }

  /** False if the account died before it answered. */
  async #send(how: string, body: Approval, idempotencyKey?: string): Promise<boolean> {
    this.#world.note(`passkey: ${how}`, body.items.map(({ id }) => id).join())
    const answer = await this.#host.call(PERSON, 'approve', { body }, idempotencyKey)
    if (answer && 'refusal' in answer) this.#world.note(`passkey: refused as ${answer.refusal.code}`)
    return answer !== null
  }
}
