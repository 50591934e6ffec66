/** Zero-width spaces, direction marks, soft hyphens and the like, which chat apps and web pages put into copied text. */
const INVISIBLE = /[\p{Cf}\p{Cc}\p{Default_Ignorable_Code_Point}]/gu

/** An address as the person saw it when they pasted it. */
export function visibleAddress(typed: string): string {
  return typed.replace(INVISIBLE, '').trim()
}
