/** Warnings about a payment, and refusals of a step in its life. */
export const PAYMENTS = {
  offPeg: '{asset} is trading at {usd:usd}, not $1.',
  contactAwaited: 'This contact is not in the address book yet. Approve its change together with this payment.',
  likeEarlier: 'This address looks like one that you paid before, but is not the same.',
  contractElsewhere:
    'This address is a contract on {deployedOn}, such as a Safe, but there is none at it on {paidOn}. Money sent there may be lost. Ask the recipient which network to use.',
  unusedAddress:
    'This address shows no sign of use on {network}, and has no checksum that would catch a typo. Check it with the recipient, or send a small amount first.',
  repeat: 'The same request is still open, or has just been paid.',
  underpriced:
    'Network fees have risen past what this payment offers. It lands if they fall. Retry it to pay more, or cancel it.',
  voidUnderpriced: 'Network fees have risen past what the cancellation offers. Cancel again to pay more.',
  behindGap:
    'It waits behind a transaction that the network has dropped. Cancel it, or it follows your next payment on this network.',
  behindStuck: 'It waits behind an earlier payment that is stuck. Retry or cancel that one, and this one follows.',
  awaitsOpening:
    "Another user's payment is opening the recipient's account. This one waits for that, for four minutes at most.",
  waitsOutPause: 'Payments on this network are paused for now. This one waits, and may still be made.',
  declined: 'It was accepted, but the wallet did not sign it.',
  askedAgain: 'The same payment has been asked for again since. Check that it is still owed.',
  earlierAttemptOpen: 'An earlier attempt at this payment could still land. Only one of the two can.',
  afterRelease: 'The one that this corrects was already released, so both may be paid.',
  noVoid:
    'It is stopped, but the network has no way to void it. If it was signed, it could still land. It counts against your limits until it expires, in about a day at most.',
  couldStillLand: 'It is stopped, but could still land.',
  tooManyVoids: 'An intent gets at most {most:number} voids. Sign those on offer.',
  cancelAgain: 'Cancel it again later.',
  replaced: 'Another attempt at this payment has landed. Do not pay it again.',
  notEnrolled: 'This needs approval, and the account has no passkey or authenticator yet.',
  feesRose: 'Fees have risen past what was approved. Propose it again.',
  noCodeBudgetLowered: 'The allowance that let this move without approval has been lowered.',
  timedOut: 'It timed out, and now needs approval. Retry it to approve it again.',
  feeRaised: 'The wallet raised the fee: sign it as it was released.',
  overNoCodeBudget: 'That is more than may move without approval.',
  wrongStatus: 'It is {status:diagnostic}, so it cannot be {action:diagnostic}.',
  tooManyOpen:
    'A caller may have {open:number} intents open and {unfinished:number} not yet final. Finish or cancel some.',
  noWallet: 'The account has no wallet for {network}. Start a session once it has one.',
  noAddress: '{name} has no address on {network}.',
  underSmallest: 'That comes to less than the smallest amount of {asset}.',
  feeNotCovered: "The wallet's {asset} does not cover the fee.",
  nothingToSpend: 'The wallet has no {asset} to spend on {network}.',
  rowGone: 'The run has no such row now. Propose the run again.',
  rowNotApproved: 'That row is not approved now. Propose the run again.',
  sameAssets: 'A swap needs two different assets.',
  percentOfSold: 'A percentage is of what is sold, not of what is bought.',
  overHundred: 'A percentage is at most 100.',
  overRange: '{network} cannot move more than {amount:amount}.',
} as const
