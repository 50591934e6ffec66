import { deflateRawSync, inflateRawSync } from 'node:zlib'

/** JSON as a column holds it: text, or a blob once it has been compressed. Any record may be found as either. */
export type StoredJson = string | Uint8Array | ArrayBuffer

/**
 * What records have in common. One record is too short for deflate to learn its field names, so it is given them
 * beforehand. Stored blobs point into this text: it is part of the storage format, and must never change.
 */
const dictionary = new TextEncoder().encode(
  [
    '{"conversation":"cv_","planner":"grammar","reply":{"kind":"proposal","text":" It needs your approval.",',
    '"choices":[]},"intents":["in_"],"id":"tn_","owner":"person","isPrivate":false,"memory":"{\\"drafts\\":[{',
    '\\"kind\\":\\"transfer\\",\\"amount\\":{\\"value\\":\\"\\",\\"unit\\":\\"asset\\"},\\"asset\\":\\"USDC\\",',
    '\\"recipient\\":{\\"id\\":\\"ct_\\",\\"name\\":\\"\\",\\"networks\\":[\\"base\\",\\"solana\\",\\"sui\\"]},',
    '\\"likelyNetworks\\":[]}],\\"heard\\":[]}","lastProposed":["in_',
    '","direction":"out","amount":{"symbol":"USDC","decimals":6,"units":{"$bigint":"},"bought":null,',
    '"fee":{"symbol":"ETH","decimals":18,"feeMicroUsd":"counterparty":{"address":"0x"},"note":null}',
    '{"sequence":,"at":"Z","event":"intent.proposed","actor":"person","requestId":"","subject":"in_","data":{"usd":"',
    '"},"previousHash":"intent.awaiting_approval"intent.approved"intent.released"intent.submitted"intent.settled"',
    '{"source":"agent","keyId":null,"request":{"kind":"transfer","network":"base","asset":"USDC","to":"ct_",',
    '"amount":{"value":"","unit":"asset"}},"terms":{"kind":"transfer","network":"base","from":"0x","amount":"",',
    '"maxFee":"","asset":"USDC","to":{"contact":"ct_","version":1,"name":"","address":"0x"}},"approval":{"by":"code",',
    '"atMs":,"blockedMs":0,"blockedSinceMs":null},"slippageBps":null,"warnings":[],"alwaysNeedsCode":false,"id":"in_",',
    '"requestDigest":"","digest":"","appraisal":{"summary":"Send  USDC ($) to  on Base. Fee at most $0.",',
    '"display":{"network":"Base","amount":"","asset":"USDC","amountUsd":"","feeAsset":"ETH","expectedFee":"0.0000",',
    '"expectedFeeUsd":"0.0","maxFee":"0.0000","maxFeeUsd":"0."},"shownMicroUsd":{"$bigint":""},',
    '"amountMicroUsd":{"$bigint":""},"nativePrice":{"$bigint":""},"holds":[{"intentId":"in_","exclusionKey":"",',
    '"amount":{"$bigint":""}}],"maxFeeMicroUsd":{"$bigint":""}},"checks":["notFrozen","notDenied","keyInForce",',
    '"sameWallet","sameContact","allowed","enoughFunds","perTransactionLimit","slippageLimit","enoughGas",',
    '"withinBounds","simulates","fairPrice","feeLimit","withinBudgets","codeOrAllowance"],"status":"confirmed",',
    '"isFinal":true,"refusal":null,"blockedBy":null,"release":{"atMs":,"transactions":[{"purpose":"transfer",',
    '"unsigned":"0x02f8","exclusionKey":"","maxFee":{"$bigint":""},"chainData":{"nonce":,"countAtRelease":,',
    '"senderHasBytecode":false,"proceeds":{"token":"0x","holder":"0x"}},"submission":{"signed":"0x02f8","hash":"0x"},',
    '"observation":{"state":"landed","height":,"blockHash":"0x","blockTimeMs":,"final":true,"hash":"0x",',
    '"succeeded":true,"fee":{"$bigint":""},"received":null}}],"voids":[],"ledgers":["mainnet/all","mainnet/general"],',
    '"spending":{"microUsd":{"$bigint":""},"atMs":},"isStopped":false,"canRepeat":false,',
    '"timing":{"signingWindowMs":120000,"pollMs":250,"finalityMs":900000},"activeAtMs":,"pollAtMs":null},',
    '"createdAtMs":,"statusAtMs":',
  ].join(''),
)

/** For what is kept for long and seldom written. SQL cannot look inside the result. */
export function compress(json: string): Uint8Array {
  return deflateRawSync(json, { dictionary })
}

export function decompress(stored: StoredJson): string {
  return typeof stored === 'string' ? stored : inflateRawSync(stored, { dictionary }).toString()
}
