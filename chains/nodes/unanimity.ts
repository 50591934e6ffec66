/**
 * The first node's answer if every node says that the history is lost, or else null. A node that gave no answer (null)
 * may be the one that still has it, so a transaction is never called untraceable while any node is down.
 */
export function ifAllHaveLost<Answer>(
  answers: readonly (Answer | null)[],
  saysLost: (answer: Answer) => boolean,
): Answer | null {
  return answers.every((answer) => answer !== null && saysLost(answer)) ? (answers[0] ?? null) : null
}
