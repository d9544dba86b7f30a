import { type Base, openBase, type ServiceOptions } from './wiring/base.ts'
import { type Features, openFeatures } from './wiring/features.ts'
import { connectParts } from './wiring/reactions.ts'
import { openRunning, type Running } from './wiring/running.ts'

export type { ServiceOptions }

/** Everything that the doors call. */
export interface Services extends Base, Running, Features {
  close(): Promise<void>
}

/** Builds all but the doors. The caller holds the home's lock. */
export async function openServices(options: ServiceOptions): Promise<Services> {
  const base = openBase(options)
  const running = await openRunning(base, () => features)
  const features: Features = await openFeatures({ ...base, ...running })
  const parts = { ...base, ...running, ...features }
  connectParts(parts)
  const {
    http,
    processes,
    store,
    web,
    watcher,
    mcp,
    engine,
    queue,
    outbox,
    automation,
    operator,
    factory,
    terminals,
    history,
    chats,
  } = parts
  return {
    ...parts,
    async close() {
      operator.close()
      await history.close()
      watcher.close()
      terminals.closeAll()
      await automation.close()
      await factory.close()
      await queue.close()
      await chats.waking.close()
      await engine.close()
      parts.documents.close()
      await outbox.close()
      await mcp.close()
      await Promise.all([processes.close(), http.close(), web.close()])
      await store.close()
    },
  }
}
