import type { Intent, Proviso, ProvisoError, Review } from 'proviso/client'

export interface Screen {
  say(text: string): void
  /** Shows the reviews on one sheet. Gives the code that was typed (empty if none was needed), or null for "no". */
  ask(reviews: readonly Review[]): Promise<string | null>
}

export async function pay(proviso: Proviso, screen: Screen, text: string): Promise<void> {
  const { reply, intents } = await proviso.chat({ text })
  screen.say(reply.text)
  const proposals = intents.filter(({ next }) => next !== 'none')
  await decide(proviso, screen, await Promise.all(proposals.map((intent) => proviso.review(intent))))
}

/** Asks once about all these payments, and then makes or cancels each. */
export async function decide(proviso: Proviso, screen: Screen, reviews: readonly Review[]): Promise<void> {
  if (reviews.length === 0) return
  const code = await screen.ask(reviews)
  const unapproved = reviews.filter(({ intent }) => intent.next === 'approve')
  try {
    // A code works once, so it approves them all together.
    if (code !== null && unapproved.length > 0) await proviso.approve(code, unapproved, { patienceMs: 30_000 })
  } catch (error) {
    if ((error as ProvisoError).code !== 'invalid_code') throw error
    screen.say('That code is wrong, or was used already.')
    return decide(proviso, screen, reviews)
  }

  const retries: Review[] = []
  const finish = async (review: Review): Promise<void> => {
    try {
      const intent = await (code === null ? proviso.cancel(review) : proviso.complete(review))
      if (needsAnotherReview(intent)) retries.push(await proviso.review(intent))
      else screen.say(`${review.summary} ${wordStatus(intent)}`)
    } catch (error) {
      screen.say(`${review.summary} ${wordFailure(error)}`)
    }
  }
  await Promise.all(reviews.map(finish))
  await decide(proviso, screen, retries)
}

/** A retry that costs more, or needs a new code, is never signed unseen. */
function needsAnotherReview({ status }: Intent): boolean {
  return status === 'awaiting_approval' || status === 'approved' || status === 'awaiting_signature'
}

export function wordStatus({ status, next }: Intent): string {
  const isUndecided = next !== 'none' || status === 'abandoned' || status === 'unresolved'
  return isUndecided ? 'It may still be paid, so do not pay another way.' : `It is ${status}.`
}

/** A signer's own error, as when its prompt is dismissed, has `mayStillBePaid` too. */
export function wordFailure(error: unknown): string {
  const isOff = (error as ProvisoError).mayStillBePaid === false
  return isOff ? 'It was not paid.' : 'It was interrupted and may still be paid, so do not pay another way.'
}
