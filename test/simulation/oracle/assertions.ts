import { MINUTE_MS } from '../../../intents/time.ts'
import type { IntentRecord } from '../../../src/account/store/intent-record.ts'
import type { ApprovalItem } from '../../../src/protocol/changes.ts'
import type { PasskeyProof } from '../../../src/protocol/passkeys.ts'
import type { World } from '../world/world.ts'

const LONGEST_PROMPT_MS = 5 * MINUTE_MS

interface Prompt {
  /** What the person was looking at. */
  readonly items: readonly ApprovalItem[]
  readonly shownAtMs: number
  nonce?: string
}

/** What each of the passkey's assertions was given for, and whether it has approved anything yet. */
export class Assertions {
  readonly #world: World
  /** By signature. */
  readonly #prompts = new Map<string, Prompt>()
  readonly #spent = new Set<Prompt | string | undefined>()
  /** An approval's commit follows its verification with no wait between, so it is this one's. */
  #lastVerified: Prompt | undefined

  constructor(world: World) {
    this.#world = world
  }

  watchPrompt(signature: string, items: readonly ApprovalItem[], shownAtMs: number): void {
    this.#prompts.set(signature, { items, shownAtMs })
  }

  watchSent({ nonce, assertion }: PasskeyProof): void {
    const prompt = this.#prompts.get(assertion.response.signature)
    if (prompt) prompt.nonce ??= nonce
  }

  watchVerified(signature: string): void {
    this.#lastVerified = this.#prompts.get(signature)
  }

  /** Takes all the intents that one commit has approved by passkey. */
  watchApproved(intents: readonly IntentRecord[]): void {
    const world = this.#world
    const prompt = this.#lastVerified
    const approved = listed(intents)
    world.note(intents.length > 1 ? 'passkey: approved several' : 'passkey: approved', approved)
    world.require(approved === listed(prompt?.items ?? []), `assertion: ${approved} is not what was signed`)
    if (!prompt) return
    world.require(!this.#spent.has(prompt), `assertion: it approved a second time, for ${approved}`)
    world.require(!this.#spent.has(prompt.nonce), `assertion: its nonce approved a second time, for ${approved}`)
    world.require(world.nowMs - prompt.shownAtMs <= LONGEST_PROMPT_MS, `assertion: it was too old for ${approved}`)
    this.#spent.add(prompt).add(prompt.nonce)
  }
}

function listed(items: readonly ApprovalItem[]): string {
  return items
    .map(({ id, digest }) => `${id} ${digest}`)
    .sort()
    .join(', ')
}
