import { buffer } from 'node:stream/consumers'
import { Refusal } from '#core/refusal.ts'
import { plain } from './print.ts'

/** Reads a key or a secret from the terminal without showing it. */
export async function askHidden(message: string): Promise<string> {
  const { isCancel, password } = await import('@clack/prompts')
  const typed = await password({ message: plain(message), output: process.stderr })
  if (isCancel(typed)) throw new Refusal('Nothing was saved.')
  return typed
}

/** All of stdin. A file that PowerShell wrote is UTF-16, and says so in its first bytes. */
export async function readStdin(): Promise<string> {
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js')
  return legacyHookDecode(await buffer(process.stdin), 'utf-8')
}

export function keyIn(variable: string): string {
  const key = process.env[variable]
  if (key?.trim()) return key
  // What was given may be the key itself, so only what looks like a name is repeated.
  const which = /^[A-Z][A-Z0-9_]*$/.test(variable) ? variable : 'That variable'
  throw new Refusal(`${which} is not set. --key-env takes the name of a variable that holds the key.`)
}
