export const EXIT_CODES = {
  /** A check found a fault, or a payment ended unpaid. */
  failed: 1,
  /** The command line, a file or a credential is wrong. Nothing changed. */
  usage: 2,
  /** The host, or the check before signing, said no. */
  refused: 3,
  /** Not done yet: it waits for a code, a yes or the chain, and a payment could still land. */
  waiting: 4,
  /** The host, a node or a price is out of reach. */
  unavailable: 5,
  interrupted: 130,
} as const

export type FailureKind = keyof typeof EXIT_CODES

/** An expected failure of the CLI's own, with a sentence that says what to do. */
export class Failure extends Error {
  override readonly name = 'Failure'
  readonly kind: FailureKind
  /** Null unless it is about a payment. */
  readonly mayStillBePaid: boolean | null

  constructor(kind: FailureKind, detail: string, mayStillBePaid: boolean | null = null) {
    super(detail)
    this.kind = kind
    this.mayStillBePaid = mayStillBePaid
  }
}

export function usageFailure(detail: string): Failure {
  return new Failure('usage', detail)
}
