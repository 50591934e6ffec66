import type { RpcCall } from '../nodes/json-rpc.ts'
import type { RpcBatcher } from '../nodes/rpc-batcher.ts'
import type { EvmCall } from './call.ts'
import { inOneCall } from './one-call.ts'
import { orNull, type Query, read, together } from './query.ts'
import { readTokenAccepts } from './simulation.ts'

/** A few million gas, which is well within what nodes allow a call. */
const MAX_JOINT_TRIALS = 50

/** One wallet's trials that wait for the same call. */
interface Round {
  readonly from: string
  readonly trials: Query<boolean>[]
  /** Null where the node would not run so many at once. */
  readonly answers: Promise<readonly boolean[] | null>
}

const waitingRounds = new WeakMap<RpcBatcher, Round>()

/**
 * Whether a token accepts a wallet's transfer. In a burst, those that wait for a connection are tried in one call, one
 * after another. One that fails there may have failed only because of those before it, so it is tried again alone.
 */
export async function tryTokenTransfer(node: RpcBatcher, from: string, call: EvmCall): Promise<boolean> {
  const waiting = waitingRounds.get(node)
  const round = waiting?.from === from && waiting.trials.length < MAX_JOINT_TRIALS ? waiting : openRound(node, from)
  const trial = readTokenAccepts(from, call)
  const place = round.trials.push(trial) - 1
  const isAccepted = (await round.answers)?.[place] ?? false
  return isAccepted || (round.trials.length > 1 && read(node, trial))
}

function openRound(node: RpcBatcher, from: string): Round {
  const trials: Query<boolean>[] = []
  let query: Query<readonly boolean[] | null>
  const close = (): unknown => waitingRounds.get(node) === round && waitingRounds.delete(node)
  const result = node.callWhenSent(() => {
    close()
    query = trials.length === 1 ? together(trials) : orNull(inOneCall(together(trials), from), () => true)
    return query.calls[0] as RpcCall
  })
  const round: Round = { from, trials, answers: result.finally(close).then((answered) => query.parse([answered])) }
  waitingRounds.set(node, round)
  return round
}
