import { join } from 'node:path'
import { UPDATE_RESULT_FILE, type UpdateResult } from '#core/api/update.ts'
import { Refusal } from '#core/errors/refusal.ts'
import own from '../../../package.json' with { type: 'json' }
import { lockHome } from '../../api/lock.ts'
import { DATABASE_FILE } from '../../store/damage.ts'
import { readMigrations } from '../../store/migrate.ts'
import { undoMigrations } from '../../store/undo-migrations.ts'
import { type Installation, installationOf } from '../../system/installation.ts'
import { replaceFile } from '../../system/replace-file.ts'
import type { Needs } from '../../wiring/feature.ts'
import { assetNameOf, isNewer } from './manifest.ts'
import { releaseOf } from './release.ts'
import { stage } from './stage.ts'

/** A verified version that is ready to take the installed one's place. */
export interface Update {
  version: string
  program: string
  swap(): void
  /** Gives the update up, before the swap. */
  discard(): void
  /** Ends the update, once the new version's server has started. */
  keep(): void
  /** Puts back the old version, and the database in its format. No server may be running. */
  rollBack(error: string): void
}

export interface Updater {
  program: string
  /** What to do instead, if this copy cannot replace itself. */
  advice?: string
  /** Whether the build was given a release address. */
  canCheck: boolean
  /** Gives the released version, if it is newer than this one. */
  check(signal?: AbortSignal): Promise<string | undefined>
  /** Downloads the released version, if it is newer than this one. */
  prepare(signal?: AbortSignal): Promise<Update | undefined>
}

function adviceFor({ kind }: Installation, root: string, hasRelease: boolean): string | undefined {
  const restart = 'Then stop Tutti with "tutti quit", and start it again.'
  if (kind === 'checkout')
    return `This Tutti is a checkout. To update it, run "git pull" and "npm run build" in ${root}. ${restart}`
  if (kind === 'npm')
    return `This Tutti was installed with npm. To update it, run "npm install" again with the new tarball or the git URL. ${restart}`
  if (kind === 'deb')
    return `This Tutti was installed from a .deb. To update it, download the new one and run "sudo apt install ./FILE.deb". ${restart}`
  return hasRelease
    ? undefined
    : 'This Tutti was built with no release address. To update it, replace its file with a newer one.'
}

/** Finds and prepares new versions. It needs no database, so the command line can use it when no server is running. */
export function createUpdater({ root, home, env, http }: Needs<'root' | 'home' | 'env' | 'http'>): Updater {
  const installation = installationOf(root)
  const [program] = installation.command
  const release = releaseOf(root, http)
  const advice = adviceFor(installation, root, release !== undefined)
  const report = (result: UpdateResult): void => replaceFile(join(home, UPDATE_RESULT_FILE), JSON.stringify(result))

  return {
    program,
    advice,
    canCheck: release !== undefined,

    async check(signal) {
      if (!release) throw new Refusal(String(advice))
      const { version } = await release.manifest(signal)
      return isNewer(version, own.version) ? version : undefined
    },

    async prepare(signal) {
      if (!release || advice) throw new Refusal(String(advice))
      const { version, files } = await release.manifest(signal)
      if (!isNewer(version, own.version)) return undefined
      const name = assetNameOf()
      const file = files[name]
      if (!file) throw new Refusal(`Version ${version} was released without ${name}, which this computer needs.`)
      const staged = await stage({ program, version, env, download: (to) => release.download(name, file, to, signal) })
      return {
        version,
        program,
        swap: staged.swap,
        discard: staged.close,
        keep() {
          staged.close()
          report({ version })
        },
        rollBack(error) {
          staged.swapBack()
          staged.close()
          const unlock = lockHome(home)
          try {
            undoMigrations(join(home, DATABASE_FILE), readMigrations(join(root, 'prisma', 'migrations')).length)
          } finally {
            unlock()
          }
          report({ version, error })
        },
      }
    },
  }
}
