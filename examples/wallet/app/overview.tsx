import type { VNode } from 'preact'
import type { BudgetView } from 'proviso/client'
import { coins, dollars, networkName } from './format.ts'
import { IntentCard } from './intent-card.tsx'
import { Card, Failure } from './parts.tsx'
import type { Snapshot, Wallet } from './wallet.ts'

export function Overview({ snapshot: { balances, limits } }: { snapshot: Snapshot }): VNode {
  const held = balances.items.filter(({ amount }) => amount !== '0')
  const unavailable = balances.unavailable.map(networkName).join(', ')
  return (
    <>
      <Card title="Balances">
        <p class="figure">{dollars(held.reduce((total, { usd }) => total + Number(usd), 0))}</p>
        <ul>
          {held.map(({ network, asset, display, usd, locked }) => (
            <li key={`${network} ${asset}`} class="row">
              <span class={`coin ${asset}`} aria-hidden="true">
                {asset[0]}
              </span>
              <div>
                <strong>
                  {coins(display)} {asset}
                </strong>
                <small>
                  {networkName(network)}
                  {locked && ' · not all of it can be spent'}
                </small>
              </div>
              <span>{usd === null ? 'No price' : dollars(usd)}</span>
            </li>
          ))}
        </ul>
        <Failure message={unavailable ? `No answer from ${unavailable}.` : null} />
      </Card>
      <Card title="Budgets">
        <Meter label="24 hours" budget={limits.day} />
        <Meter label="30 days" budget={limits.month} />
        {Number(limits.noCode.limitUsd) > 0 && <Meter label="Without a code" budget={limits.noCode} />}
      </Card>
    </>
  )
}

function Meter({ label, budget }: { label: string; budget: BudgetView }): VNode {
  const { limitUsd, spentUsd, heldUsd, remainingUsd } = budget
  return (
    <label class="budget">
      <strong>{label}</strong>
      <small>
        {dollars(remainingUsd)} left of {dollars(limitUsd)}
        {Number(heldUsd) > 0 && `, ${dollars(heldUsd)} held`}
      </small>
      <meter max={limitUsd} value={Number(spentUsd) + Number(heldUsd)} />
    </label>
  )
}

export function Activity({ wallet }: { wallet: Wallet }): VNode {
  return (
    <Card title="Activity">
      {wallet.reviews.length === 0 && <p class="muted">Nothing yet. Ask for a payment in the chat.</p>}
      {wallet.reviews.map((review) => (
        <IntentCard key={review.id} wallet={wallet} review={review} />
      ))}
    </Card>
  )
}
