import type { Message } from '../../src/protocol/messages.ts'
import type { TestUser } from '../support/index.ts'

/** Talks in one conversation. */
export function chat(user: TestUser) {
  let conversation: string | undefined
  return async (text: string, more: Partial<Message> = {}) => {
    const reply = await user.call('sendMessage', { body: { text, conversation, ...more } })
    conversation = reply.conversation
    return reply
  }
}
