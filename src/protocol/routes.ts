/**
 * `public` needs no login; `caller` is a person or a bot; `support` is the operator's staff.
 */
export type Seat = 'public' | 'caller' | 'person' | 'support'

export interface Route {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE'
  readonly path: string
  readonly seat: Seat
}

/** Every route and who may call it. It holds no schemas, so that the SDK can load it; those are in `contracts.ts`. */
export const ROUTES = {
  getHealth: { method: 'GET', path: '/health', seat: 'public' },

  proposeIntent: { method: 'POST', path: '/v1/intents', seat: 'caller' },
  listIntents: { method: 'GET', path: '/v1/intents', seat: 'caller' },
  getIntent: { method: 'GET', path: '/v1/intents/{id}', seat: 'caller' },
  releaseIntent: { method: 'POST', path: '/v1/intents/{id}/release', seat: 'caller' },
  submitIntent: { method: 'POST', path: '/v1/intents/{id}/submit', seat: 'caller' },
  declineIntent: { method: 'POST', path: '/v1/intents/{id}/decline', seat: 'caller' },
  retryIntent: { method: 'POST', path: '/v1/intents/{id}/retry', seat: 'caller' },
  cancelIntent: { method: 'POST', path: '/v1/intents/{id}/cancel', seat: 'caller' },
  writeOffIntent: { method: 'POST', path: '/v1/intents/{id}/write-off', seat: 'person' },
  approve: { method: 'POST', path: '/v1/approvals', seat: 'person' },

  sendMessage: { method: 'POST', path: '/v1/messages', seat: 'caller' },
  getConversation: { method: 'GET', path: '/v1/conversations/{id}', seat: 'caller' },
  listTools: { method: 'GET', path: '/v1/tools', seat: 'caller' },
  runTool: { method: 'POST', path: '/v1/tools/{name}', seat: 'caller' },

  startSession: { method: 'POST', path: '/v1/session', seat: 'person' },
  getAccount: { method: 'GET', path: '/v1/account', seat: 'caller' },
  deleteAccount: { method: 'DELETE', path: '/v1/account', seat: 'person' },
  getBalances: { method: 'GET', path: '/v1/balances', seat: 'caller' },
  getPrices: { method: 'GET', path: '/v1/prices', seat: 'caller' },
  getNetworks: { method: 'GET', path: '/v1/networks', seat: 'caller' },
  getLimits: { method: 'GET', path: '/v1/limits', seat: 'caller' },

  enrolTotp: { method: 'POST', path: '/v1/totp', seat: 'person' },
  confirmTotp: { method: 'POST', path: '/v1/totp/confirm', seat: 'person' },
  replaceTotp: { method: 'POST', path: '/v1/totp/replace', seat: 'person' },

  listContacts: { method: 'GET', path: '/v1/contacts', seat: 'caller' },
  addContact: { method: 'POST', path: '/v1/contacts', seat: 'person' },
  editContact: { method: 'PATCH', path: '/v1/contacts/{id}', seat: 'person' },
  deleteContact: { method: 'DELETE', path: '/v1/contacts/{id}', seat: 'person' },

  getPolicy: { method: 'GET', path: '/v1/policy', seat: 'caller' },
  patchPolicy: { method: 'PATCH', path: '/v1/policy/{realm}', seat: 'person' },

  listKeys: { method: 'GET', path: '/v1/keys', seat: 'person' },
  createKey: { method: 'POST', path: '/v1/keys', seat: 'person' },
  revokeKey: { method: 'DELETE', path: '/v1/keys/{id}', seat: 'person' },

  freeze: { method: 'POST', path: '/v1/freeze', seat: 'caller' },
  unfreeze: { method: 'POST', path: '/v1/unfreeze', seat: 'person' },
  listChanges: { method: 'GET', path: '/v1/changes', seat: 'caller' },
  cancelChange: { method: 'POST', path: '/v1/changes/{id}/cancel', seat: 'person' },
  listAudit: { method: 'GET', path: '/v1/audit', seat: 'caller' },
  getRefusals: { method: 'GET', path: '/v1/refusals', seat: 'caller' },

  readHandoff: { method: 'GET', path: '/v1/support/users/{user}/handoffs/{id}', seat: 'support' },
  freezeUser: { method: 'POST', path: '/v1/support/users/{user}/freeze', seat: 'support' },
} as const satisfies Record<string, Route>

export type RouteName = keyof typeof ROUTES

/** An idempotency key that a library made up for its own retries. It does not vouch that a repeat is meant. */
export const AUTOMATIC_KEY_PREFIX = 'automatic:'
