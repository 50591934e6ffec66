import { createParser, type EventSourceMessage } from 'eventsource-parser'
import { DEVICE_ERRORS } from '../../words/en/device-errors.ts'
import type { Message, MessageReply, Progress } from '../protocol/messages.ts'
import { ProvisoError } from './errors.ts'
import { type CallOptions, errorOf, type FetchResponse, readJson, send, type TransportOptions } from './transport.ts'

export interface ChatOptions extends CallOptions {
  /** Where `fetch` does not stream, as in React Native, the steps all arrive with the reply. */
  readonly onProgress?: (progress: Progress) => void
}

const EVENT_STREAM = 'text/event-stream'

export function chat(transport: TransportOptions, message: Message, options: ChatOptions = {}): Promise<MessageReply> {
  const body = { timeZone: globalThis.Intl?.DateTimeFormat().resolvedOptions().timeZone, ...message }
  const { onProgress, ...call } = options
  const reader = onProgress && {
    accept: EVENT_STREAM,
    read: (response: FetchResponse) => readEvents(response, onProgress),
  }
  return send(transport, 'sendMessage', { ...call, body }, reader)
}

async function readEvents(response: FetchResponse, onProgress: (progress: Progress) => void): Promise<MessageReply> {
  if (!response.headers.get('content-type')?.startsWith(EVENT_STREAM)) return (await readJson(response)) as MessageReply

  let last: EventSourceMessage | undefined
  const parser = createParser({
    onEvent(message) {
      if (message.event === 'progress') onProgress(JSON.parse(message.data))
      if (message.event === 'reply' || message.event === 'error') last = message
    },
  })
  if (response.body) {
    const chunks = response.body.getReader()
    const decoder = new TextDecoder()
    for (let chunk = await chunks.read(); !chunk.done; chunk = await chunks.read()) {
      parser.feed(decoder.decode(chunk.value, { stream: true }))
    }
  } else {
    parser.feed(await response.text())
  }

  if (!last) throw new ProvisoError('unreachable', DEVICE_ERRORS.cutOff)
  if (last.event === 'error') throw errorOf(JSON.parse(last.data), response)
  return JSON.parse(last.data)
}
