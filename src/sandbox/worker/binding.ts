/** What the sandbox tells its Worker at each start, as the `SANDBOX` binding. */
export interface SandboxBinding {
  /** A path that nobody else can guess, on which the Worker takes `Command`s. */
  readonly commandPath: string
  readonly clockOffsetMs: number
  /** The accounts in storage, any of which may have an alarm. */
  readonly accountIds: readonly string[]
}

export type Command = { readonly type: 'advance'; readonly byMs: number } | { readonly type: 'forgetPrices' }
