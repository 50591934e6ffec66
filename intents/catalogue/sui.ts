import type { SuiNetwork } from '../network.ts'
import { coin, deepBookUsdc, usdc } from './assets.ts'

const SUI = coin('SUI', 'Sui', 9)

export const SUI_NETWORKS = [
  {
    id: 'sui',
    name: 'Sui',
    family: 'sui',
    realm: 'mainnet',
    chainIdentifier: '4btiuiMPvEENsttpZC7CZ53DruC3MAgfznDbASZ7DR6S',
    assets: [SUI, usdc('0xdba34672e30cb065b1f93e3ab55318768fd6fef66c15942c9f7cb846e2f900e7::usdc::USDC')],
    gaslessMinimums: { USDC: 10_000 },
    deepBookPackage: '0x0e735f8c93a95722efd73521aca7a7652c0bb71ed1daf41b26dfd7d1ff71f748',
    pools: [
      { address: '0xe05dafb5133bcffb8d59f4e12465dc0e9faeaa05e3e342a08fe135800e3e4407', base: 'SUI', quote: 'USDC' },
    ],
    explorerUrl: 'https://suiscan.xyz/mainnet/tx/{hash}',
    faucets: [],
    publicNodeUrls: ['https://fullnode.mainnet.sui.io'],
  },
  {
    id: 'sui-testnet',
    name: 'Sui Testnet',
    family: 'sui',
    realm: 'testnet',
    chainIdentifier: '69WiPg3DAQiwdxfncX6wYQ2siKwAe6L9BZthQea3JNMD',
    assets: [
      SUI,
      usdc('0xa1ec7fc00a6f40db9693ad1415d0c193ad3906494428cf252621037bd7117e29::usdc::USDC'),
      deepBookUsdc('0xf7152c05930480cd740d7311b5b8b45c6f488e3a53a11c3f74a6fac36a52e0d7::DBUSDC::DBUSDC'),
    ],
    gaslessMinimums: { USDC: 0 },
    deepBookPackage: '0xd874d2417a55bfa6479bffa06ad950fea144ef93a94cc6c49f32b03e386bbb24',
    pools: [
      { address: '0x1c19362ca52b8ffd7a33cee805a67d40f31e6ba303753fd3a4cfdfacea7163a5', base: 'SUI', quote: 'DBUSDC' },
    ],
    explorerUrl: 'https://suiscan.xyz/testnet/tx/{hash}',
    faucets: ['https://faucet.sui.io', 'https://faucet.circle.com'],
    publicNodeUrls: ['https://fullnode.testnet.sui.io'],
  },
] as const satisfies readonly SuiNetwork[]
