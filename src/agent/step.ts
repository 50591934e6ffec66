import type { NetworkId } from '../../intents/catalogue/index.ts'
import type { Refusal } from '../../intents/problem.ts'
import type { Reply } from '../protocol/messages.ts'
import type { HandoffReason, Payee } from '../protocol/plan.ts'
import type { Draft, Question } from './draft.ts'

export interface Read {
  readonly subject: 'balances' | 'limits' | 'contacts' | 'activity'
  readonly asset?: string
  readonly networks?: readonly NetworkId[]
  readonly contact?: string
}

/** One thing that a planner wants done. */
export type Step =
  | { readonly do: 'propose'; readonly draft: Draft }
  | { readonly do: 'read'; readonly read: Read }
  | {
      readonly do: 'say'
      readonly kind: Extract<Reply['kind'], 'answer' | 'question' | 'refusal'>
      readonly text: string
      /** The message that it answers does not change the subject. */
      readonly isAside?: boolean
      readonly isByModel?: boolean
    }
  | { readonly do: 'hand_off'; readonly reason: HandoffReason }
  | { readonly do: 'refuse'; readonly refusal: Refusal }
  /** Takes back what the conversation proposed last. */
  | { readonly do: 'withdraw' }
  /** Repeats the question that is waiting. */
  | { readonly do: 'ask_again' }

/** What a conversation carries from one message to the next. */
export interface Memory {
  /** Just proposed or, with `pending`, waiting for an answer. */
  readonly drafts: readonly Draft[]
  readonly pending?: { readonly index: number; readonly question: Question }
  /** The drafts correct the last proposal. */
  readonly isCorrection?: boolean
  /** The messages since the last proposal that were met with a question. */
  readonly heard: readonly { readonly text: string; readonly payees: readonly Payee[] }[]
}

export const NO_MEMORY: Memory = { drafts: [], heard: [] }

export function proposing(drafts: readonly Draft[]): Step[] {
  return drafts.map((draft) => ({ do: 'propose', draft }))
}
