import { type LoopbackServer, serve } from '../../src/sandbox/loopback.ts'

/** The grammar passes on this, and the stand-in answers it as Claude would. */
export const MESSAGE_FOR_THE_MODEL = 'Alice got the pizza last night, so settle up with her: 1 USDC over Base should do'

const PROPOSAL = { asset: 'USDC', amount: { value: '1', unit: 'asset' }, recipient: 'Alice', network: 'base-sepolia' }

export interface Model extends LoopbackServer {
  callCount(): number
}

/** A stand-in for the Messages API, which always proposes the same transfer at once. */
export async function startModel(): Promise<Model> {
  let callCount = 0
  const server = await serve(() =>
    Response.json({
      id: `msg_${++callCount}`,
      type: 'message',
      role: 'assistant',
      model: 'stand-in',
      content: [{ type: 'tool_use', id: `toolu_${callCount}`, name: 'propose_transfer', input: PROPOSAL }],
      stop_reason: 'tool_use',
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
  )
  return { ...server, callCount: () => callCount }
}
