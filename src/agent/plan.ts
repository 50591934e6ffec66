import { localise, type Notation } from '../../intents/notation.ts'
import { isPermanentProblem, Problem, type Refusal } from '../../intents/problem.ts'
import type { Reply } from '../protocol/messages.ts'
import type { Plan } from '../protocol/plan.ts'
import { type Draft, MAX_REQUESTS_PER_MESSAGE, type Question } from './draft.ts'
import { type Memory, NO_MEMORY, type Step } from './step.ts'
import { read } from './tools/reads.ts'
import { resolve } from './tools/writes.ts'
import { HANDOFF_TEXT, SAY } from './wording.ts'
import type { World } from './world.ts'

const MAX_MESSAGES_HEARD = 4

export interface Turn {
  readonly text: string
  readonly memory: Memory
  readonly notation: Notation
  readonly lastProposed: readonly string[]
}

export interface Planned {
  readonly plan: Plan
  readonly memory: Memory
}

const NOTHING: Plan = { withdrawals: [], proposals: [], refusals: [], handoff: null, reply: null }

/** Turns either planner's steps into a plan. A message's requests are proposed together or not at all. */
export async function planSteps(steps: readonly Step[], world: World, turn: Turn): Promise<Planned> {
  const isCorrection = steps.some((step) => step.do === 'withdraw')
  const withdrawals = isCorrection ? turn.lastProposed : []
  const { plan, memory } = await planActions(steps, world, turn).catch((error: unknown) => {
    if (isPermanentProblem(error)) return refused([error.toRefusal()], turn)
    throw error
  })
  if (!isCorrection) return { plan, memory }
  return { plan: { ...plan, withdrawals }, memory: memory.pending ? { ...memory, isCorrection } : memory }
}

async function planActions(steps: readonly Step[], world: World, turn: Turn): Promise<Planned> {
  const all = <Kind extends Step['do']>(kind: Kind): Extract<Step, { do: Kind }>[] =>
    steps.filter((step): step is Extract<Step, { do: Kind }> => step.do === kind)

  const refusals = all('refuse').map(({ refusal }) => refusal)
  if (refusals.length > 0) return refused(refusals, turn)

  const results = await Promise.all(all('read').map((step) => read(step.read, world)))
  const [handoff] = all('hand_off')
  const texts = [
    ...results.map(({ text }) => localise(text, turn.notation)),
    // A model writes its figures for the locale already.
    ...all('say').map(({ text, isByModel }) => (isByModel ? text : localise(text, turn.notation))),
    ...(handoff ? [HANDOFF_TEXT[handoff.reason]] : []),
  ]
  const kind = handoff ? 'handoff' : (all('say')[0]?.kind ?? 'answer')
  const aside: Plan = {
    ...NOTHING,
    handoff: handoff?.reason ?? null,
    reply: texts.length > 0 ? said(kind, texts) : null,
  }

  const drafts = all('propose').map(({ draft }) => draft)
  if (drafts.length > 0) return planDrafts(drafts, aside, world, turn)
  if (all('ask_again').length > 0 && turn.memory.pending) {
    return { plan: { ...NOTHING, reply: asking(turn.memory.pending.question, [SAY.notAnAnswer]) }, memory: turn.memory }
  }
  // A look-up or a "thanks" in between loses neither a question nor the chance to correct.
  if ((results.length > 0 && kind === 'answer') || all('say')[0]?.isAside) return { plan: aside, memory: turn.memory }
  return { plan: aside, memory: kind === 'question' ? { drafts: [], heard: hearing(turn, world) } : NO_MEMORY }
}

async function planDrafts(given: readonly Draft[], aside: Plan, world: World, turn: Turn): Promise<Planned> {
  if (given.length > MAX_REQUESTS_PER_MESSAGE) {
    const detail = `One message may ask for ${MAX_REQUESTS_PER_MESSAGE} payments or swaps at most.`
    throw new Problem('limit_reached', detail, { limit: MAX_REQUESTS_PER_MESSAGE })
  }
  const resolutions = await Promise.all(given.map((draft) => resolve(draft, world)))
  const drafts = resolutions.map(({ draft }) => draft)
  const [pending] = resolutions.flatMap((found, index) =>
    'question' in found ? { index, question: inNotation(found.question, turn.notation) } : [],
  )
  if (pending) {
    const reply = asking(pending.question, aside.reply ? [aside.reply.text] : [])
    return { plan: { ...aside, reply }, memory: { drafts, pending, heard: hearing(turn, world) } }
  }
  const proposals = resolutions.flatMap((found) => ('proposal' in found ? found.proposal : []))
  return { plan: { ...aside, proposals }, memory: { drafts, heard: [] } }
}

function hearing({ memory, text }: Turn, { payees }: World): Memory['heard'] {
  return [...memory.heard, { text, payees }].slice(-MAX_MESSAGES_HEARD)
}

function said(kind: Reply['kind'], texts: readonly string[]): Reply {
  return { kind, text: [...new Set(texts)].join('\n'), choices: [] }
}

function inNotation({ slot, text, choices }: Question, notation: Notation): Question {
  const relabel = (label: string): string => (slot === 'amount' ? localise(label, notation) : label)
  return {
    slot,
    text: localise(text, notation),
    choices: choices.map(({ label, slots }) => ({ label: relabel(label), slots })),
  }
}

function asking({ text, choices }: Question, before: readonly string[]): Reply {
  return { ...said('question', [...before, text]), choices: choices.map(({ label }) => ({ label, text: label })) }
}

function refused(refusals: readonly Refusal[], { notation }: Turn): Planned {
  const reply = said('refusal', [...refusals.map(({ detail }) => localise(detail, notation)), SAY.nothingProposed])
  return { plan: { ...NOTHING, refusals, reply }, memory: NO_MEMORY }
}
