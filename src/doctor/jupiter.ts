import { requireAsset, type SolanaNetwork } from '../../intents/network.ts'
import { Problem } from '../../intents/problem.ts'
import type { Config } from '../config.ts'
import type { Finding } from '../protocol/doctor.ts'

const TRIAL_LAMPORTS = 100_000_000n

/** Asks for one route, and reads it as a swap would. */
export async function checkJupiter(network: SolanaNetwork, api: Config['jupiter']): Promise<Finding> {
  const [{ createJupiter }, { UNUSED_ADDRESS }] = await Promise.all([
    import('../../chains/solana/venues/jupiter.ts'),
    import('../../chains/solana/doctor.ts'),
  ])
  const trade = { from: UNUSED_ADDRESS, sell: requireAsset(network, 'SOL'), buy: requireAsset(network, 'USDC') }
  const problems = await createJupiter(network, api)
    .router(trade)(TRIAL_LAMPORTS)
    .then(
      () => [],
      (error: unknown) => {
        if (!(error instanceof Problem)) throw error
        return [
          `${error.message} Check PROVISO.jupiterUrl and JUPITER_API_KEY: without a key, few requests are served.`,
        ]
      },
    )
  return { subject: `Jupiter (${new URL(api.url).host})`, problems }
}
