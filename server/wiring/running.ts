import type { Disk } from '#core/rerun/disk.ts'
import { type Engine, openEngine } from '../engine/engine.ts'
import type { Extension } from '../engine/types.ts'
import { createOffers } from '../providers/offers.ts'
import { discardStrandedAttachments } from '../runs/attachments.ts'
import type { SkillFiles } from '../runs/disk.ts'
import type { Preflight, ResumeCheck } from '../runs/preflight.ts'
import { openQueue, type Queue } from '../runs/queue.ts'
import { createReruns } from '../runs/rerun.ts'
import { createRouting, type Routing } from '../runs/routing.ts'
import { createStarter, type Starter } from '../runs/start.ts'
import { createSystemRuns, type SystemRuns } from '../runs/system-runs.ts'
import { type Channel, createChannel } from '../system/channel.ts'
import { filesByName } from '../tools/skills/files.ts'
import { builtInTools } from '../tools/table.ts'
import type { AnyTool } from '../tools/tool.ts'
import type { Base } from './base.ts'
import { preflightsOf } from './preflights.ts'

/** What the features add to runs. The lists are filled once all features are open, which is before any run starts. */
export interface RunHooks {
  extensions: Extension[]
  preflights: Preflight[]
  resumeChecks: ResumeCheck[]
  memoryChangedSince: Disk['memoryChangedSince']
}

/** The services that features are built on. A feature is handed only those that it names. */
export interface Core extends Base {
  tools: AnyTool[]
  engine: Engine
  skillFiles: SkillFiles
  routing: Routing
  starter: Starter
  queue: Queue
  systemRuns: SystemRuns
  /** A run was deleted, so whatever else is stored about it must go too. */
  runRemoved: Channel<[runId: string, waitFor: (tidying: Promise<unknown>) => void]>
}

/** Adds the engine, the way to start a run and the queue. */
export async function openCore(base: Base, hooks: RunHooks): Promise<Core> {
  const { clock, journals, runs, vault, skills, providers: models } = base
  const { extensions, resumeChecks, memoryChangedSince } = hooks
  const tools = builtInTools(base)
  const environmentOf = base.environments.of
  const engine = await openEngine({ ...base, models, tools, extensions, environmentOf }, journals, runs)

  const skillFiles: SkillFiles = (folder, name) => filesByName(skills, base.home, folder, name)
  const reruns = createReruns({ ...base, engine, skillFiles, memoryChangedSince })
  const routing = createRouting(createOffers(models, clock))
  const own = preflightsOf(base, tools)
  const preflights = (): Preflight[] => [...own, ...hooks.preflights]
  await discardStrandedAttachments(base).catch((error) => base.log('Could not tidy up', error))
  const starter = createStarter({ ...base, models, engine, reruns, routing, preflights, resumeChecks })
  const queue = openQueue({ ...base, starter, engine })
  const runRemoved: Core['runRemoved'] = createChannel()
  runRemoved.on(() => queue.wake())
  // Each of these changes may be what a queued request was waiting for.
  for (const remedy of [vault.changed, base.savedServers.turnedOn, models.changed]) remedy.on(() => queue.wake())
  base.trust.changed.on((file) => queue.wake(file))
  journals.committed.on(({ id, ended }) => {
    if (ended?.status === 'completed')
      base.environments.forget(id).catch((error) => base.log('Could not tidy up', error))
  })

  const systemRuns = createSystemRuns(base.home, engine, models, base.today)
  return { ...base, tools, engine, skillFiles, routing, starter, queue, systemRuns, runRemoved }
}
