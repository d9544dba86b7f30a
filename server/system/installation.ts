import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isSea } from 'node:sea'

/** How this copy of Tutti came to be on the computer. */
export interface Installation {
  kind: 'executable' | 'deb' | 'npm' | 'checkout'
  /** The program that starts this copy, and any arguments that come before Tutti's own. */
  command: [program: string, ...args: string[]]
}

export function installationOf(root: string): Installation {
  const { execPath } = process
  if (isSea()) return { kind: /^\/usr\/(?!local\/)/.test(execPath) ? 'deb' : 'executable', command: [execPath] }
  return {
    kind: existsSync(join(root, 'scripts')) ? 'checkout' : 'npm',
    command: [execPath, join(root, 'bin', 'tutti.js')],
  }
}
