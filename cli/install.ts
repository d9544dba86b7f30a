import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import manifest from '../package.json' with { type: 'json' }

export const version: string = manifest.version

/** The folder that Tutti is installed in. */
export const root = join(import.meta.dirname, '..')

export function homeFolder(): string {
  return resolve(process.env.TUTTI_HOME || join(homedir(), '.tutti'))
}

/** The server's bundle, for the commands that do its work in their own process. */
export function loadServer(): Promise<typeof import('#server/entry.ts')> {
  return import(new URL('server.js', import.meta.url).href)
}
