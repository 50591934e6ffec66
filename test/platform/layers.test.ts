import { globSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { expect, test } from 'vitest'

const ROOT = 'src/account'
const [, table = ''] = /## Inside an account(.*?)\n## /s.exec(readFileSync('docs/architecture.md', 'utf8')) ?? []
const LAYERS = [...table.matchAll(/^\| `(\w+)\/` \|/gm)].map(([, folder]) => folder)

const layerOf = (path: string) => LAYERS.indexOf(relative(ROOT, dirname(path)))

test("each of the account's folders imports only those that the manual lists before it", () => {
  const files = globSync(`${ROOT}/*/*.ts`)
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([])
  const upward = files.flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/from '(\.[^']+)'/g)]
      .map(([, specifier = '']) => join(dirname(file), specifier))
      .filter(
        (target) => layerOf(target) > layerOf(file) || (dirname(target) === ROOT && !target.endsWith('/operations.ts')),
      )
      .map((target) => `${file} imports ${target}`),
  )
  expect(upward).toEqual([])
})
