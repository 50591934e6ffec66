/** The options that every command takes. */
export interface GlobalOptions {
  readonly json?: boolean
  readonly sandbox?: boolean
  readonly bot?: boolean
  readonly codeStdin?: boolean
}
