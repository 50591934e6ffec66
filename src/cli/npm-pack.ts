import { exec } from 'node:child_process'
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'

/** Packs what `fill` puts in an empty folder, under the manifest that it returns. */
export async function packTo(tarball: string, fill: (folder: string) => Promise<object>): Promise<void> {
  const stage = await mkdtemp(join(tmpdir(), 'proviso-pack-'))
  try {
    await writeFile(join(stage, 'package.json'), JSON.stringify(await fill(stage), null, 2))
    const { stdout } = await promisify(exec)('npm pack --silent --offline --pack-destination .', { cwd: stage })
    await cp(join(stage, stdout.trim()), tarball)
  } finally {
    await rm(stage, { recursive: true, force: true })
  }
}
