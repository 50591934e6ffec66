import { createHash } from 'node:crypto'
import { base32 } from '@scure/base'
import { describe, expect, test } from 'vitest'
import { digestOf } from '../../intents/digest.ts'
import { timeStepOf } from '../../src/account/approvals/codes.ts'

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex')

describe('RFC 8785', () => {
  test('section 3.2.2: numbers, escapes and literals', () => {
    const input = String.raw`{
      "numbers": [333333333.33333329, 1E30, 4.50, 2e-3, 0.000000000000000000000000001],
      "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/",
      "literals": [null, true, false]
    }`
    const canonical = String.raw`{"literals":[null,true,false],"numbers":[333333333.3333333,1e+30,4.5,0.002,1e-27],"string":"€$\u000f\nA'B\"\\\\\"/"}`
    expect(digestOf(JSON.parse(input))).toBe(sha256(canonical))
  })

  test('section 3.2.3: names sort by UTF-16 code units', () => {
    const sorted = ['\r', '1', '\u0080', '\u00f6', '\u20ac', '\ud83d\ude00', '\ufb33']
    const input = Object.fromEntries(sorted.toReversed().map((name) => [name, 0]))
    expect(digestOf(input)).toBe(sha256(`{${sorted.map((name) => `${JSON.stringify(name)}:0`).join(',')}}`))
  })

  test.each([
    ['8000000000000000', '0'],
    ['0000000000000001', '5e-324'],
    ['7fefffffffffffff', '1.7976931348623157e+308'],
    ['4340000000000000', '9007199254740992'],
    ['444b1ae4d6e2ef4f', '999999999999999900000'],
    ['444b1ae4d6e2ef50', '1e+21'],
    ['3eb0c6f7a0b5ed8d', '0.000001'],
  ])('appendix B: the double %s is %s', (bits, text) => {
    expect(digestOf([Buffer.from(bits, 'hex').readDoubleBE()])).toBe(sha256(`[${text}]`))
  })
})

describe('RFC 6238, appendix B', () => {
  const secret = base32.encode(Buffer.from('12345678901234567890'))

  // The RFC's SHA-1 codes have eight digits, of which a six-digit code is the last six.
  test.each([
    [59, 0x1, '94287082'],
    [1_111_111_109, 0x23523ec, '07081804'],
    [1_111_111_111, 0x23523ed, '14050471'],
    [1_234_567_890, 0x273ef07, '89005924'],
    [2_000_000_000, 0x3f940aa, '69279037'],
    [20_000_000_000, 0x27bc86aa, '65353130'],
  ])('the code of %i s names step %i, from one step before it to one after', (seconds, step, code) => {
    const stepAt = (atSeconds: number) => timeStepOf(secret, code.slice(2), atSeconds * 1000)
    expect([seconds - 30, seconds, seconds + 30].map(stepAt)).toEqual([step, step, step])
    expect(stepAt((step + 2) * 30)).toBeNull()
    if (step > 1) expect(stepAt((step - 1) * 30 - 1)).toBeNull()
  })
})
