import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { usageFailure } from '../failure.ts'
import { packagePath, readManifest } from '../manifest.ts'
import { packTo } from '../npm-pack.ts'

export function vendoredTarball(): string {
  const { name, version } = readManifest()
  return `vendor/${name}-${version}.tgz`
}

export function builtWorkerPath(): string {
  const path = packagePath('dist/worker/worker.js')
  if (!existsSync(path)) throw usageFailure('This checkout is not built. Run `npm run build` in it.')
  return path
}

/** Packs this very version into a project, which then installs anywhere, however this copy got here. */
export function vendorPackage(tarball: string): Promise<void> {
  return packTo(tarball, async (stage) => {
    const manifest = readManifest()
    for (const path of manifest.files) await cp(packagePath(path), join(stage, path), { recursive: true })
    // The scripts are dropped, since they build from sources that an installed copy does not have.
    return { ...manifest, scripts: undefined }
  })
}
