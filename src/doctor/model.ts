import Anthropic from '@anthropic-ai/sdk'
import { SECOND_MS } from '../../intents/time.ts'
import type { Config } from '../config.ts'
import type { Finding } from './finding.ts'

const TIMEOUT_MS = 10 * SECOND_MS

/** Looks the model up, which proves the key and the name and costs no tokens. */
export async function checkModel({ name, apiKey, baseUrl }: NonNullable<Config['model']>): Promise<Finding> {
  const client = new Anthropic({
    apiKey,
    authToken: null,
    baseURL: baseUrl ?? null,
    timeout: TIMEOUT_MS,
    maxRetries: 1,
    openTelemetry: false,
  })
  const problems = await client.models.retrieve(name).then(
    () => [],
    (error: unknown) => [adviceFor(error instanceof Anthropic.APIError ? error.status : undefined)],
  )
  return { subject: `Model ${name}`, problems }
}

function adviceFor(status: number | undefined): string {
  if (status === undefined) return 'The API did not answer. Check ANTHROPIC_BASE_URL, if it is set.'
  if (status === 401 || status === 403) return 'The API refuses ANTHROPIC_API_KEY. Put in a valid key.'
  if (status === 404) return 'The API has no such model. Check PROVISO.model.name.'
  return `The API answered HTTP ${status}. Try again later.`
}
