import type { HandoffReason } from '../protocol/plan.ts'

const EXAMPLES = 'Try “send Alice 25 USDC”, “swap $20 of ETH for USDC” or “what is my balance?”'

/** The host's fixed sentences. */
export const SAY = {
  help: `I can send to your contacts, swap, split a bill, cancel what is pending and freeze the account. I can tell you balances, prices, fees, limits, what you spent or received, and why something was refused. ${EXAMPLES}`,
  notUnderstood: `I did not understand all of that, so I proposed nothing. ${EXAMPLES}`,
  budgetSpent: 'Until tomorrow I can follow only plainly worded requests.',
  modelBusy: 'I am still working on your earlier messages, so for a minute I can follow only plainly worded requests.',
  declined: 'I cannot help with that, and I proposed nothing.',
  notAnAnswer: 'I did not understand that.',
  nothingProposed: 'I proposed nothing.',
  nothingChanged: 'I proposed nothing, and cancelled nothing. You can cancel a proposal in the app.',
  nothingNew: 'I proposed nothing new.',
  nothingToTakeBack: 'I have no fresh proposal here to take back, so I changed nothing. You can cancel any in the app.',
  movedNoMoney: 'This message moved no money.',
  whichToCorrect:
    'I proposed several things, and changed none. Cancel the wrong one in the app. What should take its place?',
  insteadOrAlso: 'I changed nothing yet. Should this replace the last proposal, or be added to it?',
  offer: 'I proposed nothing yet.',
  offerSeveral: 'I proposed nothing yet. Which of these did you mean?',
  offerFreeze: 'Shall I freeze the account? It works at once, and only your approval undoes it.',
  offerCancel: 'I cancelled nothing yet. What should I cancel?',
  offerRetry: 'A retry carries the same payment on at today’s fee, and only one of the two can land. Shall I retry?',
  nothingPending: 'Nothing is pending, so I changed nothing.',
  nothingToRetry: 'Nothing has stalled, so a retry would not be faster. This is where things stand:',
  nothingToCancel: 'I can cancel none of what is pending:',
  dollarsOnly: 'I work in US dollars, so I proposed nothing. Give the amount in US dollars, or in an asset like USDC.',
  cannotAnswer: `I cannot answer that. I know your balances, limits, contacts and payments, and today’s prices and fees.`,
  approveInApp: 'No message approves anything. Open the proposal in the app, and enter your code there.',
  changeLimits:
    'I cannot change a limit. You can in the app’s settings: lowering works at once, and raising needs your code.',
  changeContacts: 'I cannot change contacts. You can in the app, under contacts; a new address needs your code.',
  unfreeze: 'I changed nothing. You can unfreeze the account in the app’s settings, with your approval.',
  addContact: 'Add the contact in the app, with your code, then ask me again by name.',
} as const

export const HANDOFF_TEXT: Readonly<Record<HandoffReason, string>> = {
  unsupported: 'I can only send to a contact or swap, on one network and right now, so I proposed nothing.',
  complaint: 'I am sorry about that. I passed this conversation to support.',
  security: 'Freeze your account now: it works at once and needs no code. I passed this conversation to support.',
}

export function listed(items: readonly string[], type: 'conjunction' | 'disjunction' = 'conjunction'): string {
  return new Intl.ListFormat('en', { type }).format(items)
}
