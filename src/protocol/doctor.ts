import * as z from 'zod'

const FindingSchema = z.object({
  subject: z.string(),
  problems: z.array(z.string()).describe('Sentences that say what to fix. Empty if all is well.'),
})
/** The verdict on one thing that a configuration depends on. It never holds a secret, or more of a URL than its host. */
export type Finding = z.infer<typeof FindingSchema>

export const DiagnosisSchema = z.object({ ok: z.boolean(), items: z.array(FindingSchema) })
export type Diagnosis = z.infer<typeof DiagnosisSchema>

export function diagnosisOf(items: Finding[]): Diagnosis {
  return { ok: items.every(({ problems }) => problems.length === 0), items }
}
