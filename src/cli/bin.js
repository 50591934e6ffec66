#!/usr/bin/env node
// Plain JavaScript that an old Node can read, so that it can say what to install.
import module from 'node:module'

const NODE_TO_INSTALL = 24
const require = module.createRequire(import.meta.url)
const { engines } = require('../../package.json')
const oldest = engines.node.replace('>=', '')

if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
  console.error(
    `Proviso needs Node ${oldest} or later, and this is ${process.version}. ` +
      `Install Node ${NODE_TO_INSTALL} from https://nodejs.org, and then install Proviso again.`,
  )
  process.exit(2)
}
// Compiled code is kept inside the package, and not in the shared temporary folder, where another user could replace it.
module.enableCompileCache(`${import.meta.dirname}/../../node_modules/.cache/compiled`)
require('../../dist/cli/main.cjs')
