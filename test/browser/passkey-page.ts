import { privateKeyToAccount } from 'viem/accounts'
import { viemSigner } from '../../src/client/evm.ts'
import { browserStore, Proviso } from '../../src/client/index.ts'
import { browserPasskeys, Passkeys } from '../../src/client/passkeys.ts'
import { transfer } from '../support/requests.ts'

/** The least that an app does, run in the browser. */
export async function visit({ baseUrl, token, identityToken, privateKey, address }: Record<string, string>) {
  const signers = [viemSigner(privateKeyToAccount(privateKey as `0x${string}`))]
  const proviso = new Proviso({ baseUrl, token, store: browserStore(), signers })
  const passkeys = new Passkeys(proviso, browserPasskeys())
  await proviso.api.startSession({ body: { identityToken } })
  const { recoveryCodes } = (await passkeys.enrol('Laptop')).result
  await proviso.approve(passkeys, [
    await proviso.contacts.add({ name: 'Carol', addresses: { 'base-sepolia': address } }),
  ])
  const statuses = []
  for (const value of ['1', '2', '3']) {
    const intent = await proviso.api.proposeIntent({ body: transfer('base-sepolia', value, 'USDC', 'Carol') })
    statuses.push((await proviso.complete(await proviso.review(intent), { passkeys })).status)
  }
  return { recoveryCodes, statuses }
}
