import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'

const SCRIPT = 'scripts/setup/ensure-node.mjs'
/** Stands in for micromamba: it records its arguments and leaves a "node" in the prefix. */
const MICROMAMBA = `#!/bin/sh
PATH=/usr/bin:/bin
echo "$@" >> asked
mkdir -p "$5/bin" && printf '#!/bin/sh\\necho v999.0.0\\n' > "$5/bin/node" && chmod +x "$5/bin/node"
`

function checkout(oldestNode: string, micromamba?: string) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'proviso set-up ')))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const at = (name: string) => path.join(root, name)
  cpSync(SCRIPT, at(SCRIPT))
  writeFileSync(at('package.json'), JSON.stringify({ engines: { node: `>=${oldestNode}` } }))
  mkdirSync(at('bin'))
  if (micromamba) writeFileSync(at('bin/micromamba'), micromamba, { mode: 0o755 })
  const setUp = () => spawnSync(process.execPath, [SCRIPT], { cwd: root, env: { PATH: at('bin') }, encoding: 'utf8' })
  return { at, setUp }
}

test('a Node that is recent enough is left alone', () => {
  const { at, setUp } = checkout('9.5', MICROMAMBA)
  expect(setUp()).toMatchObject({ status: 0, stderr: '' })
  expect([existsSync(at('.tools')), existsSync(at('node_modules'))]).toEqual([false, false])
})

test('an old Node gets a new one from conda-forge alone, once', () => {
  const { at, setUp } = checkout('100.0', MICROMAMBA)
  expect([setUp(), setUp()]).toMatchObject([{ status: 0, stdout: '' }, { status: 0 }])
  expect(realpathSync(at('node_modules/.bin/node'))).toBe(at('.tools/node/bin/node'))
  expect(readFileSync(at('asked'), 'utf8')).toMatch(/^create .* --override-channels --channel conda-forge nodejs=24\n$/)
})

test.each([
  ['missing', undefined],
  ['failing', '#!/bin/sh\nexit 1\n'],
])('with micromamba %s, it says which Node to install', (_, micromamba) => {
  expect(checkout('100.0', micromamba).setUp()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Install Node 24'),
  })
})
