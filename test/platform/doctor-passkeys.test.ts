import { expect, onTestFinished, test } from 'vitest'
import { checkPasskeys } from '../../src/doctor/passkeys.ts'
import { serve } from '../../src/sandbox/loopback.ts'

const APP = 'ABCDE12345.com.example.wallet'
const origins = ['https://example.com', `android:apk-key-hash:${Buffer.alloc(32, 0xab).toString('base64url')}`]
const apple = (app: string) => Response.json({ webcredentials: { apps: [app] } })
const android = (relation: string) =>
  Response.json([
    { relation: ['delegate_permission/common.get_login_creds'], target: { namespace: 'web', site: origins[0] } },
    {
      relation: [`delegate_permission/common.${relation}`],
      target: { namespace: 'android_app', sha256_cert_fingerprints: [Array(32).fill('AB').join(':')] },
    },
  ])

async function problemsWith(appleFile: Response, androidFile: Response) {
  const site = await serve(({ url }) => (url.endsWith('/.well-known/assetlinks.json') ? androidFile : appleFile))
  onTestFinished(site.stop)
  const findings = await checkPasskeys({ rpId: 'example.com', origins, appleAppIds: [APP] }, site.url)
  return findings.map(({ problems }) => problems.join())
}

test('the doctor passes good well-known files, and says what is wrong with others', async () => {
  expect(await problemsWith(apple(APP), android('get_login_creds'))).toEqual(['', ''])
  expect(await problemsWith(apple('OTHER'), android('handle_all_urls'))).toEqual([
    expect.stringContaining(`Add ${APP}`),
    expect.stringContaining('AB:AB:AB'),
  ])
  const moved = new Response(null, { status: 301, headers: { location: '/elsewhere' } })
  expect(await problemsWith(moved, new Response('<html>'))).toEqual([
    expect.stringContaining('no redirect'),
    expect.stringContaining('not JSON'),
  ])
})

test('a web app needs neither file', async () => {
  expect(await checkPasskeys({ rpId: 'localhost', origins: ['http://localhost:*'] })).toEqual([])
})
