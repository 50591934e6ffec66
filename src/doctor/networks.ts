import { partsOf } from '../../chains/nodes/json-rpc.ts'
import type { NodeEndpoint } from '../../chains/nodes/pool.ts'
import type { Network } from '../../intents/network.ts'
import type { Config } from '../config.ts'
import type { Finding } from '../protocol/doctor.ts'

/** Fewer than a Worker's six connections, so that nodes that hang cannot take them all. */
const NODES_AT_ONCE = 4

/** Each node is checked alone, since failover would hide a broken one. */
export async function checkNetworks({ catalogue, nodes }: Config): Promise<Finding[]> {
  const checks = catalogue.flatMap((network) =>
    (nodes[network.id] ?? []).map(
      (endpoint, index) => async (): Promise<Finding> => ({
        subject: `${network.name} node ${index + 1} (${new URL(endpoint.url).host})`,
        problems: await checkNode(network, endpoint),
      }),
    ),
  )
  const findings: Finding[] = []
  for (const part of partsOf(checks, NODES_AT_ONCE)) findings.push(...(await Promise.all(part.map((check) => check()))))
  return findings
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
