/** The verdict on one thing that a configuration depends on. It never holds a secret, or more of a URL than its host. */
export interface Finding {
  readonly subject: string
  /** Sentences that say what to fix. Empty if all is well. */
  readonly problems: readonly string[]
}
