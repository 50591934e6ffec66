import { GrpcStatusCode, GrpcTypes } from '@mysten/sui/grpc'
import { CallError } from './faults.ts'

/** By method name. Each takes and gives the messages that the SDK's service definitions name. */
export type Handlers = Readonly<Record<string, (request: never) => object | Promise<object>>>

const SERVICES = [GrpcTypes.LedgerService, GrpcTypes.StateService, GrpcTypes.TransactionExecutionService]
const METHODS = new Map(
  SERVICES.flatMap(({ typeName, methods }) =>
    methods.map((method) => [`/${typeName}/${method.name}` as string, method] as const),
  ),
)
const FRAME_HEADER_BYTES = 5
const MESSAGE_FRAME = 0x00
const TRAILERS_FRAME = 0x80

/** Answers one gRPC-web call, in the binary format or in base64 text. A handler streams by giving an array. */
export async function answerCall(handlers: Handlers, request: Request): Promise<Response> {
  const contentType = request.headers.get('content-type') ?? ''
  if (!contentType.startsWith('application/grpc-web')) return new Response('gRPC-web only.', { status: 415 })
  const isText = contentType.startsWith('application/grpc-web-text')
  const headers = { 'content-type': isText ? 'application/grpc-web-text' : 'application/grpc-web+proto' }
  try {
    const method = METHODS.get(new URL(request.url).pathname)
    const handler = method && handlers[method.name]
    if (!handler) throw new CallError('UNIMPLEMENTED', 'The stand-in does not serve this method.')
    const body = isText ? Buffer.from(await request.text(), 'base64') : Buffer.from(await request.arrayBuffer())
    const reply = await handler(method.I.fromBinary(body.subarray(FRAME_HEADER_BYTES)) as never)
    const frames = Buffer.concat([
      ...[reply].flat().map((message) => frame(MESSAGE_FRAME, method.O.toBinary(method.O.create(message)))),
      frame(TRAILERS_FRAME, Buffer.from('grpc-status:0\r\n')),
    ])
    return new Response(isText ? frames.toString('base64') : frames, { headers })
  } catch (error) {
    const code = GrpcStatusCode[error instanceof CallError ? error.code : 'INTERNAL']
    const message = encodeURIComponent(error instanceof Error ? error.message : '')
    return new Response(null, { headers: { ...headers, 'grpc-status': String(code), 'grpc-message': message } })
  }
}

function frame(flag: number, payload: Uint8Array): Buffer {
  const header = Buffer.alloc(FRAME_HEADER_BYTES, flag)
  header.writeUInt32BE(payload.length, 1)
  return Buffer.concat([header, payload])
}
