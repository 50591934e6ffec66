import type { Command } from 'commander'

/** Takes the command's arguments in order, and then its options. */
type Handler = (...argumentsThenOptions: never[]) => Promise<void>

/** An action whose module loads only when it runs, so that no command pays for another's libraries. */
export function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): (this: Command) => Promise<void> {
  return async function run(this: Command): Promise<void> {
    const handler = (await load())[name]
    await handler(...([...this.processedArgs, this.optsWithGlobals()] as never[]))
  }
}
