import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Change } from 'proviso/client'
import { toDataURL } from 'qrcode'
import { Brand, CodeField, Failure } from './parts.tsx'
import { keepAuthenticator, madeUpAddresses } from './sandbox.ts'
import { useTask } from './task.ts'
import type { Wallet } from './wallet.ts'

const FIRST_CONTACTS = ['Alice', 'Bob']

export function Enrolment({ wallet, onDone }: { wallet: Wallet; onDone(): void }): VNode {
  const { proviso, report } = wallet
  const [authenticator, setAuthenticator] = useState<{ secret: string; image: string } | null>(null)
  const [recoveryCodes, setRecoveryCodes] = useState<readonly string[] | null>(null)
  const task = useTask()

  useEffect(() => {
    async function start(): Promise<void> {
      const { secret, uri } = await proviso.enrolTotp()
      keepAuthenticator(secret)
      setAuthenticator({ secret, image: await toDataURL(uri, { margin: 2, width: 400 }) })
    }
    start().catch(report)
  }, [proviso, report])

  const confirm = task.onSubmit(async (field) => {
    const add = async (name: string): Promise<Change> =>
      proviso.contacts.add({ name, addresses: await madeUpAddresses() })
    const changes = await Promise.all(FIRST_CONTACTS.map(add))
    try {
      setRecoveryCodes((await proviso.confirmTotp(field('code'), changes)).recoveryCodes)
    } catch (error) {
      await Promise.all(changes.map(({ id }) => proviso.api.cancelChange({ params: { id } })))
      throw error
    }
    await wallet.refresh()
  })

  return (
    <main class="welcome card">
      <Brand />
      {recoveryCodes ? (
        <>
          <h1>Keep your recovery codes</h1>
          <p class="muted">Each one replaces a lost authenticator. They are shown only now.</p>
          <ul class="recovery">
            {recoveryCodes.map((code) => (
              <li key={code}>{code}</li>
            ))}
          </ul>
          <button type="button" class="primary" onClick={onDone} ref={(button) => button?.focus()}>
            Open the wallet
          </button>
        </>
      ) : (
        <form onSubmit={confirm}>
          <h1>The agent proposes. You approve.</h1>
          <p class="muted">
            Scan this with an authenticator app. Its first code also adds {FIRST_CONTACTS.join(' and ')} as contacts.
          </p>
          <div class="qr">
            {authenticator && <img src={authenticator.image} alt="QR code for an authenticator app" />}
          </div>
          <code class="secret">{authenticator?.secret}</code>
          {authenticator && <CodeField />}
          <Failure message={task.error} />
          <button type="submit" class="primary" disabled={!authenticator || task.isBusy}>
            Confirm
          </button>
        </form>
      )}
    </main>
  )
}
