import type { NodeEndpoint } from '../../chains/nodes/pool.ts'
import type { Network } from '../../intents/network.ts'
import type { Config } from '../config.ts'
import type { Finding } from './finding.ts'

/** Each node is checked alone, since failover would hide a broken one. */
export function checkNetworks({ catalogue, nodes }: Config): Promise<Finding[]> {
  const checks = catalogue.flatMap((network) =>
    (nodes[network.id] ?? []).map(async (endpoint, index) => ({
      subject: `${network.name} node ${index + 1} (${new URL(endpoint.url).host})`,
      problems: await checkNode(network, endpoint),
    })),
  )
  return Promise.all(checks)
}

async function checkNode(network: Network, endpoint: NodeEndpoint): Promise<string[]> {
  switch (network.family) {
    case 'evm':
      return (await import('../../chains/evm/doctor.ts')).checkNode(network, endpoint)
    case 'solana':
      return (await import('../../chains/solana/doctor.ts')).checkNode(network, endpoint)
    case 'sui':
      return (await import('../../chains/sui/doctor.ts')).checkNode(network, endpoint)
  }
}
