#!/usr/bin/env node
// Plain JavaScript that an old Node can read, so that it can say what to install.
import { readFileSync } from 'node:fs'

const NODE_TO_INSTALL = 24
const { engines } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'))
const oldest = engines.node.replace('>=', '')

if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
  console.error(
    `Proviso needs Node ${oldest} or later, and this is ${process.version}. ` +
      `Install Node ${NODE_TO_INSTALL} from https://nodejs.org, and then install Proviso again.`,
  )
  process.exit(2)
}
import('../../dist/src/cli/main.js')
