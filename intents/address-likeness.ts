/** As many characters as wallets show at each end of a shortened address. */
const SHOWN_LENGTH = 4
/** This many characters in common at one end means a typo or address poisoning, never chance. */
const RUN_LENGTH = 12

/** Fingerprints of an address. Two different addresses that share one could be mistaken for each other. */
export function likenessMarks(address: string): [string, string, string] {
  const body = address.toLowerCase().replace(/^0x/, '')
  return [
    `${body.slice(0, SHOWN_LENGTH)}…${body.slice(-SHOWN_LENGTH)}`,
    `${body.slice(0, RUN_LENGTH)}…`,
    `…${body.slice(-RUN_LENGTH)}`,
  ]
}

export function isNearCopy(address: string, known: string): boolean {
  const marks = likenessMarks(known)
  return address !== known && likenessMarks(address).some((mark) => marks.includes(mark))
}
