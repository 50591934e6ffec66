import type { HandoffReason } from '../protocol/plan.ts'

const EXAMPLES = 'Try “send Alice 25 USDC”, “swap $20 of ETH for USDC” or “what is my balance?”'

/** The host's fixed sentences. */
export const SAY = {
  help: `I can send to your contacts, swap, and tell you your balances, limits, contacts and recent activity. ${EXAMPLES}`,
  notUnderstood: `I did not understand all of that, so I proposed nothing. ${EXAMPLES}`,
  budgetSpent: `Until tomorrow I can follow only plainly worded requests, so I proposed nothing. ${EXAMPLES}`,
  modelBusy: `I am still working on your earlier messages, so I proposed nothing. Say it again in a minute, or word it plainly. ${EXAMPLES}`,
  declined: 'I cannot help with that, and I proposed nothing.',
  notAnAnswer: 'I did not understand that.',
  nothingProposed: 'I proposed nothing.',
  nothingChanged: 'I proposed nothing, and cancelled nothing. You can cancel a proposal in the app.',
  nothingNew: 'I proposed nothing new.',
  nothingToTakeBack: 'I have no fresh proposal here to take back, so I changed nothing. You can cancel any in the app.',
  movedNoMoney: 'This message moved no money.',
  whichToCorrect:
    'I proposed several things, and changed none. Cancel the wrong one in the app. What should take its place?',
  insteadOrAlso:
    'I changed nothing. Say that again with “instead” to replace the last proposal, or with “also” to add to it.',
  approveInApp: 'No message approves anything. Open the proposal in the app, and enter your code there.',
  changeLimits:
    'I cannot change a limit. You can in the app’s settings: lowering works at once, and raising needs your code.',
  changeContacts: 'I cannot change contacts. You can in the app, under contacts; a new address needs your code.',
  freeze:
    'I cannot freeze or unfreeze the account. You can in the app’s settings: freezing works at once and needs no code.',
  ownAddress: 'I never see addresses. Yours are in the app, with your wallets.',
  addContact: 'Add the contact in the app, with your code, then ask me again by name.',
} as const

export const HANDOFF_TEXT: Readonly<Record<HandoffReason, string>> = {
  unsupported:
    'I can only send to a contact or swap, on one network and right now, so I proposed nothing. I passed this to support.',
  complaint: 'I am sorry about that. I passed this conversation to support.',
  security:
    'Freeze your account in the app now: it works at once and needs no code. I passed this conversation to support.',
}

export function listed(items: readonly string[], type: 'conjunction' | 'disjunction' = 'conjunction'): string {
  return new Intl.ListFormat('en', { type }).format(items)
}
