import { render, type VNode } from 'preact'
import { useState } from 'preact/hooks'
import { hasCode, type Proviso } from 'proviso/client'
import { ApprovalSheet } from './approval-sheet.tsx'
import { Chat } from './chat.tsx'
import { Contacts } from './contacts.tsx'
import { Enrolment } from './enrolment.tsx'
import { Activity, Overview } from './overview.tsx'
import { Brand, Failure } from './parts.tsx'
import { Safety } from './safety.tsx'
import { signIn, startOver } from './sandbox.ts'
import { messageOf } from './task.ts'
import { type Snapshot, useWallet, type Wallet } from './wallet.ts'

/** On a wide screen the chat is always there, and the others open beside it. */
const VIEWS = ['Chat', 'Wallet', 'Activity', 'Contacts', 'Safety'] as const
const ONLY_PASSKEYS =
  'This account approves only with passkeys, and this wallet takes only codes. Add an authenticator in the app that has the passkey.'

function App({ proviso, isNew }: { proviso: Proviso; isNew: boolean }): VNode {
  const wallet = useWallet(proviso)
  const [isEnrolling, setEnrolling] = useState(isNew)
  return (
    <>
      {isEnrolling && <Enrolment wallet={wallet} onDone={() => setEnrolling(false)} />}
      {!isEnrolling && wallet.snapshot && <Home wallet={wallet} snapshot={wallet.snapshot} />}
      {wallet.notice !== null && (
        <div class="notice">
          <Failure message={wallet.notice} />
          <button type="button" onClick={() => wallet.report(null)}>
            Dismiss
          </button>
        </div>
      )}
    </>
  )
}

function Home({ wallet, snapshot }: { wallet: Wallet; snapshot: Snapshot }): VNode {
  const [view, setView] = useState<(typeof VIEWS)[number]>('Chat')
  const { frozen, suspended } = snapshot.account
  const { api } = wallet.proviso
  const toggleFreeze = (): Promise<void> =>
    (frozen ? api.unfreeze() : api.freeze()).then(wallet.settle).catch(wallet.report)
  return (
    <div class="home" data-view={view}>
      <header>
        <Brand />
        <span class={frozen || suspended ? 'pill bad' : undefined} role="status">
          {suspended ? 'Suspended by support' : frozen && 'Frozen'}
        </span>
        <button type="button" onClick={toggleFreeze}>
          {frozen ? 'Unfreeze' : 'Freeze'}
        </button>
      </header>
      <Chat wallet={wallet} />
      <nav class="views" aria-label="Views">
        {VIEWS.map((name) => (
          <button key={name} type="button" data-name={name} aria-current={name === view} onClick={() => setView(name)}>
            {name}
          </button>
        ))}
      </nav>
      <main>
        {(view === 'Chat' || view === 'Wallet') && <Overview snapshot={snapshot} />}
        {view === 'Activity' && <Activity wallet={wallet} />}
        {view === 'Contacts' && <Contacts wallet={wallet} snapshot={snapshot} />}
        {view === 'Safety' && <Safety wallet={wallet} snapshot={snapshot} />}
      </main>
      {wallet.question && <ApprovalSheet wallet={wallet} question={wallet.question} />}
    </div>
  )
}

try {
  const { proviso, identityToken } = await signIn()
  const { totp, passkeyCount } = await proviso.api.startSession({ body: { identityToken } })
  if (!totp.enrolled && passkeyCount > 0) render(<Failure message={ONLY_PASSKEYS} />, document.body)
  else render(<App proviso={proviso} isNew={!totp.enrolled} />, document.body)
} catch (error) {
  // The saved user belongs to an earlier sandbox that had this port.
  if (hasCode(error, 'unauthenticated')) startOver()
  else render(<Failure message={messageOf(error)} />, document.body)
}
