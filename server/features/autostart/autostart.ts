import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Refusal } from '#core/errors/refusal.ts'
import { hashOf } from '../../system/hash.ts'
import { installationOf } from '../../system/installation.ts'
import type { Environment } from '../../system/proxy.ts'
import { replaceFile } from '../../system/replace-file.ts'
import type { Needs } from '../../wiring/feature.ts'
import { launchd } from './launchd.ts'
import { MARK, type Manager, type ManagerParts } from './manager.ts'
import { systemd } from './systemd.ts'
import { startupFolder } from './windows.ts'

const MANAGER_MS = 30_000

/** A service is started with almost no variables, so it is given these as they are now. None of them holds a key. */
const KEPT =
  /^(PATH|LANG|TZ|NODE_EXTRA_CA_CERTS|TUTTI_(PORT|KEYRING|BROWSER|NOTIFY)|(https?|no)_proxy|(HTTPS?|NO)_PROXY)$/

export interface AutostartStatus {
  on: boolean
  file: string
  hint?: string
}

/** Starts Tutti when the person logs in. Each data folder has an entry of its own. */
export interface Autostart {
  status(): AutostartStatus
  /** Writes the entry. It gives the names of the variables that were left out because they hold a password. */
  install(): Promise<string[]>
  /** Has the system start the entry now, and says whether this system can. No server may be running. */
  start(): Promise<boolean>
  /** A running server goes on, so that no run is interrupted. */
  remove(): Promise<void>
}

function realPathOf(folder: string): string {
  return existsSync(folder) ? realpathSync.native(folder) : folder
}

function runnerFor(env: Environment): ManagerParts['run'] {
  return async (program, ...args) => {
    await promisify(execFile)(program, args, { env: env as NodeJS.ProcessEnv, timeout: MANAGER_MS }).catch((error) => {
      const reason = error.code === 'ENOENT' ? `this computer has no ${program}` : error.stderr?.trim() || error.message
      throw new Refusal(`"${[program, ...args].join(' ')}" failed: ${reason}`)
    })
  }
}

export function createAutostart(parts: Needs<'root' | 'home' | 'env'>, platform: string = process.platform): Autostart {
  const { root, env } = parts
  const userHome = (platform === 'win32' ? env.USERPROFILE : env.HOME) ?? homedir()
  const home = realPathOf(parts.home)
  const name = home === realPathOf(join(userHome, '.tutti')) ? 'tutti' : `tutti-${hashOf(home).slice(0, 8)}`
  const managerOf = platform === 'win32' ? startupFolder : platform === 'darwin' ? launchd : systemd
  const manager: Manager = managerOf({ name, userHome, env, run: runnerFor(env) })
  const { file, hint } = manager

  /** Gives the text of the entry, if there is one. */
  function ownEntry(): string | undefined {
    if (!existsSync(file)) return undefined
    const text = readFileSync(file, 'utf8')
    if (text.includes(MARK)) return text
    throw new Refusal(`${file} was not written by Tutti, so it is left as it is. Delete it to use this instead.`)
  }

  return {
    status: () => ({ on: existsSync(file), file, hint }),

    async install() {
      const before = ownEntry()
      const kept = Object.entries(env).flatMap(([key, value]) => (value && KEPT.test(key) ? { key, value } : []))
      const secret = kept.filter(({ key, value }) => /_proxy$/i.test(key) && value.includes('@'))
      const pairs = kept.filter((each) => !secret.includes(each)).map(({ key, value }) => [key, value])
      const variables: Record<string, string> = { ...Object.fromEntries(pairs), TUTTI_HOME: home }
      const { command } = installationOf(root)
      const broken = [...command, ...Object.values(variables)].find((text) => /\p{Cc}/u.test(text))
      if (broken)
        throw new Refusal(`A service cannot be given ${JSON.stringify(broken)}, which holds a control character.`)

      mkdirSync(home, { recursive: true, mode: 0o700 })
      replaceFile(file, manager.textOf({ command, variables, home }), { mode: 0o644 })
      await manager.enable?.().catch((error) => {
        if (before === undefined) rmSync(file, { force: true })
        else replaceFile(file, before)
        throw error
      })
      return secret.map(({ key }) => key)
    },

    async start() {
      await manager.start?.()
      return manager.start !== undefined
    },

    async remove() {
      if (ownEntry() === undefined) return
      await manager.disable?.()
      rmSync(file, { force: true })
    },
  }
}
