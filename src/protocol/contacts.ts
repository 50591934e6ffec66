import * as z from 'zod'
import { NETWORK_IDS, type NetworkId } from '../../intents/catalogue/index.ts'
import { MAX_LINK_LENGTH, NetworkIdSchema } from '../../intents/request.ts'
import { TimeSchema } from './common.ts'

export const MAX_NAME_LENGTH = 64

export const NameSchema = z.string().trim().min(1).max(MAX_NAME_LENGTH)
const AddressSchema = z.string().trim().min(1).max(MAX_LINK_LENGTH)

export const ContactSchema = z
  .object({
    id: z.string(),
    version: z.int(),
    name: z.string(),
    addresses: z.partialRecord(z.enum(NETWORK_IDS), z.string()),
    newUntil: z
      .partialRecord(z.enum(NETWORK_IDS), TimeSchema)
      .describe('For each address that is still capped as new.'),
    createdAt: TimeSchema,
  })
  .meta({ id: 'Contact' })
export type Contact = z.infer<typeof ContactSchema>
export type Addresses = Partial<Record<NetworkId, string>>

export const NewContactSchema = z.strictObject({
  name: NameSchema,
  addresses: z
    .partialRecord(NetworkIdSchema, AddressSchema)
    .refine((addresses) => Object.keys(addresses).length > 0, 'A contact needs at least one address.'),
})
export type NewContact = z.infer<typeof NewContactSchema>

export const ContactPatchSchema = z.strictObject({
  name: NameSchema.optional(),
  addresses: z
    .partialRecord(NetworkIdSchema, AddressSchema.nullable())
    .optional()
    .describe('Null removes an address; networks left out keep theirs.'),
})
export type ContactPatch = z.infer<typeof ContactPatchSchema>
