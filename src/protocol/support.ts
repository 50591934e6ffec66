import * as z from 'zod'
import { NETWORK_IDS } from '../../intents/catalogue/index.ts'
import { ANY_ADDRESS, denyListEntry } from '../../intents/deny-list.ts'
import { STATUSES } from '../../intents/lifecycle.ts'
import { NetworkIdSchema } from '../../intents/request.ts'
import { IdSchema, PageQuerySchema, pageOf, TimeSchema } from './common.ts'
import { IntentSchema } from './intents.ts'
import { ConversationSchema } from './messages.ts'

/** So many of the longest addresses fit in one body. */
export const MAX_ADDRESSES_PER_CALL = 800

export const UserParamsSchema = z.strictObject({ user: IdSchema })
export const UserItemParamsSchema = z.strictObject({ user: IdSchema, id: IdSchema })

export const HandoffSchema = ConversationSchema.extend({
  intents: z.array(IntentSchema).describe('Those of the conversation, then the latest before it. Without bytes.'),
})

export const PauseRequestSchema = z.strictObject({
  networks: z.array(NetworkIdSchema).min(1).optional().describe('All of them, if left out.'),
})
export const PauseSchema = z.object({ networks: z.array(z.enum(NETWORK_IDS)).describe('Those that are paused now.') })

export const DenyListRequestSchema = z.strictObject({
  addresses: z
    .array(
      z.string().trim().regex(ANY_ADDRESS, 'Expected a whole EVM, Solana or Sui address.').overwrite(denyListEntry),
    )
    .min(1)
    .max(MAX_ADDRESSES_PER_CALL),
})
export const DenyListSizeSchema = z.object({ count: z.int().describe('How many addresses are on the list now.') })

export const AttentionQuerySchema = PageQuerySchema.extend({
  network: NetworkIdSchema.optional(),
  minAgeSeconds: z.coerce.number<number>().int().min(0).default(0),
  maxAgeSeconds: z.coerce.number<number>().int().min(0).optional(),
})

export const AttentionSchema = pageOf(
  z.object({
    id: z.string(),
    user: z.string(),
    network: z.enum(NETWORK_IDS),
    status: z.enum(STATUSES),
    releasedAt: TimeSchema,
    ageSeconds: z.int(),
  }),
).extend({
  total: z.int().describe('On all pages.'),
  networks: z.array(z.object({ network: z.enum(NETWORK_IDS), count: z.int(), oldestAgeSeconds: z.int() })),
})
