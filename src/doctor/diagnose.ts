import type { Config } from '../config.ts'
import type { Finding } from './finding.ts'
import { checkModel } from './model.ts'
import { checkNetworks } from './networks.ts'
import { checkPrices } from './prices.ts'
import { checkWebhook } from './webhook.ts'

/** Holds a configuration against the outside world. It spends nothing, and all it sends is a test event to the webhook. */
export async function diagnose(config: Config, now: () => number = Date.now): Promise<Finding[]> {
  const findings = await Promise.all([
    checkNetworks(config),
    checkPrices(config, now),
    config.model ? checkModel(config.model) : [],
    config.webhook ? checkWebhook(config.webhook, now()) : [],
  ])
  return findings.flat()
}
