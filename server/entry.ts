import type { Verdict } from '#core/recording/verdict.ts'
import { lockHome } from './api/lock.ts'
import type { Case } from './features/replay/cases.ts'
import type { Homes } from './features/replay/edits.ts'
import type { Server, ServerOptions } from './main.ts'
import { keepHeapSmall } from './system/heap.ts'

export type { Server }

/** Takes the home's lock before loading the rest, so that of many started at once, the losers cost little. */
export async function serve(options: ServerOptions): Promise<Server> {
  keepHeapSmall()
  const unlock = lockHome(options.home)
  try {
    const [{ startServer }, { default: undici }] = await Promise.all([import('./main.ts'), import('undici')])
    // tRPC needs `Request` and its kin, for which Node would load a second undici of its own.
    undici.install()
    return await startServer(options, unlock)
  } catch (error) {
    unlock()
    throw error
  }
}

export async function replay(root: string, testCase: Case, homes: Homes): Promise<Verdict> {
  return (await import('./features/replay/cases.ts')).replay(root, testCase, homes)
}
