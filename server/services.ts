import { openBase } from './wiring/base.ts'
import { type Features, openFeatures } from './wiring/features.ts'
import { sendNotices } from './wiring/notices.ts'
import { connectParts } from './wiring/reactions.ts'
import { openRunning } from './wiring/running.ts'
import { openSystem, type ServiceOptions } from './wiring/system.ts'

export type { ServiceOptions }

/** Everything that the doors call. */
export interface Services extends Features {
  /** Stops all that starts runs, then puts the runs away. The rest can still be read. */
  halt(why?: 'quit' | 'crash'): Promise<void>
  close(): Promise<void>
}

/** Builds all but the doors, and starts what was queued. The caller holds the home's lock. */
export async function openServices(options: ServiceOptions): Promise<Services> {
  const parts: Features = await openFeatures(await openRunning(openBase(openSystem(options)), () => parts))
  sendNotices(parts)
  connectParts(parts)
  parts.history.start()
  parts.queue.drain()
  void parts.chats.waking.pump()

  async function halt(why?: 'quit' | 'crash'): Promise<void> {
    for (const starts of [parts.operator, parts.automation, parts.factory, parts.queue, parts.chats.waking])
      await starts.close()
    await parts.engine.close(why)
  }

  return {
    ...parts,
    halt,
    async close() {
      await parts.history.close()
      parts.watcher.close()
      parts.terminals.closeAll()
      await halt()
      for (const part of [parts.documents, parts.outbox, parts.mcp]) await part.close()
      await Promise.all([parts.processes.close(), parts.http.close(), parts.web.close()])
      await parts.store.close()
    },
  }
}
