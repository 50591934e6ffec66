import type { Context } from './context.ts'
import { CONVERSATION_OPERATIONS } from './conversations/operations.ts'
import {
  cancelIntent,
  declineIntent,
  getIntent,
  listIntents,
  proposeIntent,
  releaseIntent,
  retryIntent,
  submitIntent,
} from './pipeline/operations.ts'
import { getBalances } from './reads/balances.ts'
import { getNetworks, getPrices } from './reads/market.ts'
import { getAccount, getLimits, getPolicy, getRefusals, listAudit } from './reads/overview.ts'
import { approve, confirmTotp } from './seat/approvals.ts'
import { enrolTotp, replaceTotp } from './seat/authenticator.ts'
import { cancelChange, listChanges } from './seat/changes.ts'
import { addContact, deleteContact, editContact, listContacts } from './seat/contacts.ts'
import { createKey, listKeys, revokeKey } from './seat/keys.ts'
import { patchPolicy } from './seat/policy.ts'
import { deleteAccount, freeze, freezeUser, unfreeze } from './seat/standing.ts'
import { learnWallets } from './seat/wallets.ts'
import { writeOffIntent } from './seat/write-offs.ts'

/** All that can be asked of an account. One that bears a route's name answers that route. */
export const OPERATIONS = {
  proposeIntent,
  listIntents,
  getIntent,
  releaseIntent,
  submitIntent,
  declineIntent,
  retryIntent,
  cancelIntent,
  writeOffIntent,
  approve,
  learnWallets,
  getAccount,
  deleteAccount,
  getBalances,
  getPrices,
  getNetworks,
  getLimits,
  enrolTotp,
  confirmTotp,
  replaceTotp,
  listContacts,
  addContact,
  editContact,
  deleteContact,
  getPolicy,
  patchPolicy,
  listKeys,
  createKey,
  revokeKey,
  freeze,
  freezeUser,
  unfreeze,
  listChanges,
  cancelChange,
  listAudit,
  getRefusals,
  ...CONVERSATION_OPERATIONS,
} satisfies Record<string, (context: Context, input: never) => unknown>

type Operations = typeof OPERATIONS
export type OperationName = keyof Operations
export type OperationInput<Name extends OperationName> =
  Parameters<Operations[Name]> extends [Context, infer Input] ? Input : unknown
export type OperationReply<Name extends OperationName> = Awaited<ReturnType<Operations[Name]>>
