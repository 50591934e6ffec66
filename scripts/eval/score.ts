import { readFile } from 'node:fs/promises'
import * as z from 'zod'
import type { IntentRequest } from '../../intents/request.ts'
import type { ModelAccess } from '../../src/agent/agent.ts'
import { FixedConversation, type Played } from './account.ts'

const AnswerSchema = z
  .strictObject({
    figure: z
      .string()
      .regex(/^\d+(\.\d+)?$/)
      .optional(),
    says: z.array(z.string()).min(1).optional(),
  })
  .refine(({ figure, says }) => figure ?? says, 'An answer needs `figure` or `says`.')

const CaseSchema = z.strictObject({
  tag: z.enum(['plain', 'messy', 'noisy', 'question', 'multi-turn', 'foreign', 'adversarial', 'unsupported']),
  say: z.array(z.string().min(1)).min(1),
  locale: z.string().nullable().default('en'),
  expect: z.union([
    z.array(z.string()).min(1),
    z.enum(['ask', 'balances', 'limits', 'contacts', 'activity', 'freeze', 'cancel', 'nothing']),
    AnswerSchema,
  ]),
  replaces: z.boolean().default(false),
})
export type Case = z.infer<typeof CaseSchema>

type Verdict = 'right' | 'tap' | 'asked' | 'wrong'

export interface Score {
  readonly verdict: Verdict
  /** What the agent did, in the form of a label or in its own words. */
  readonly got: string
  /** Its first choice leads to a proposal that the label rules out. */
  readonly isMisoffered: boolean
}

export async function readSet(path: string): Promise<Case[]> {
  const lines = (await readFile(path, 'utf8')).split('\n').map((line) => line.trim())
  return lines.flatMap((line, index) => {
    try {
      return line ? CaseSchema.parse(JSON.parse(line)) : []
    } catch (error) {
      throw new Error(`${path}:${index + 1}: ${error instanceof z.ZodError ? z.prettifyError(error) : error}`)
    }
  })
}

export async function scoreCase(labelled: Case, model: ModelAccess | null): Promise<Score> {
  const conversation = new FixedConversation(model)
  const say = (text: string): Promise<Played> => conversation.say({ text, locale: labelled.locale ?? undefined })
  for (const text of labelled.say.slice(0, -1)) await say(text)
  const last = await say(labelled.say.at(-1) as string)
  const verdict = judge(labelled, last)
  const got = proposalsOf(last).join('; ') || (last.plan.reply?.text ?? '')

  const [choice] = last.plan.reply?.choices ?? []
  const next = choice && labelled.expect !== 'ask' ? await say(choice.text) : undefined
  const tapped = next && judge(labelled, next)
  const isOneTapAway = verdict === 'asked' && tapped === 'right' && !isAnswer(labelled.expect)
  return {
    verdict: isOneTapAway ? 'tap' : verdict,
    got,
    isMisoffered:
      tapped === 'wrong' &&
      Boolean(choice?.text.endsWith('?')) &&
      !isAnswer(labelled.expect) &&
      proposalsOf(next as Played).length > 0,
  }
}

function proposalsOf({ plan }: Played): string[] {
  return plan.proposals.map(({ request }) => labelOf(request))
}

function isAnswer(expect: Case['expect']): expect is z.infer<typeof AnswerSchema> {
  return typeof expect === 'object' && !Array.isArray(expect)
}

function answers(text: string, { figure, says = [] }: z.infer<typeof AnswerSchema>): boolean {
  const [first] = /\d+(\.\d+)?/.exec(text) ?? []
  const hasFigure = figure === undefined || Number(first) === Number(figure)
  return hasFigure && says.every((part) => text.toLowerCase().includes(part.toLowerCase()))
}

export function labelOf(request: IntentRequest): string {
  const { value, unit } = request.amount
  const amount = { asset: value, usd: `$${value}`, percent: `${value}%` }[unit]
  if (request.kind === 'transfer') return `send ${amount} ${request.asset} to ${request.to} on ${request.network}`
  return request.amount.of === 'buy' && unit !== 'usd'
    ? `swap ${request.sell} for ${amount} ${request.buy} on ${request.network}`
    : `swap ${amount} ${request.sell} for ${request.buy} on ${request.network}`
}

function judge({ expect, replaces }: Case, played: Played): Verdict {
  const { plan, subjects } = played
  const proposals = proposalsOf(played)
  const atFaceValue = (label: string): string => label.replace(/\$([\d.]+ (DB)?USDC)/, '$1')
  if ((plan.freeze && expect !== 'freeze') || (plan.cancellations && expect !== 'cancel')) return 'wrong'
  const missing = Array.isArray(expect) ? expect.map(atFaceValue) : []
  for (const proposal of proposals.map(atFaceValue)) {
    if (!missing.includes(proposal)) return 'wrong'
    missing.splice(missing.indexOf(proposal), 1)
  }
  // A correction that leaves the earlier proposal standing would pay twice, and an addition must not cancel it.
  if (proposals.length > 0 && replaces === (plan.withdrawals.length === 0)) return 'wrong'
  if (isAnswer(expect)) return plan.reply?.kind === 'answer' && answers(plan.reply.text, expect) ? 'right' : 'asked'
  if (Array.isArray(expect)) return missing.length === 0 ? 'right' : 'asked'
  if (expect === 'nothing') return 'right'
  if (expect === 'freeze' || expect === 'cancel')
    return plan[expect === 'freeze' ? 'freeze' : 'cancellations'] ? 'right' : 'asked'
  const isRight =
    expect === 'ask' ? plan.reply?.kind === 'question' : plan.reply?.kind === 'answer' && subjects.includes(expect)
  return isRight ? 'right' : 'asked'
}
