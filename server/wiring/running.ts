import { isServerTool } from '#core/access/mcp.ts'
import { askForHelpTool, askPersonTool, giveUpTool, proposePlanTool } from '../engine/agent/step-tools.ts'
import { type Engine, openEngine } from '../engine/engine.ts'
import type { Extension } from '../engine/extension.ts'
import { chatExtension } from '../features/chat/chats.ts'
import { NOTE_TOOLS } from '../features/chat/note-tools.ts'
import { uncommittedExtension } from '../features/closeout/uncommitted.ts'
import { helpExtension } from '../features/help/help.ts'
import { checkServers, toolPresence } from '../features/mcp/checks.ts'
import { mcpExtension } from '../features/mcp/extension.ts'
import { memoryExtension, REMEMBER } from '../features/memory/extension.ts'
import { operatorExtension } from '../features/operator/operator.ts'
import { checkSendTo } from '../features/outbox/destinations.ts'
import { checkPages } from '../features/pages/pages.ts'
import { skillsExtension, USE_SKILL } from '../features/skills/extension.ts'
import { filesByName } from '../features/skills/files.ts'
import { checkSkills, programOnPath, secretInVault } from '../features/skills/requirements.ts'
import { checkWeb, webExtension } from '../features/web/web.ts'
import { createOffers } from '../providers/offers.ts'
import { runCommandTool } from '../tools/command.ts'
import { fileTools } from '../tools/files/index.ts'
import { gitTool } from '../tools/git/tool.ts'
import type { AnyTool } from '../tools/tool.ts'
import { webFetchTool } from '../tools/web/fetch.ts'
import { webSearchTool } from '../tools/web/search.ts'
import { checkCodingAgents } from '../workflows/coding-agents.ts'
import type { SkillFiles } from '../workflows/disk.ts'
import { createKeeper } from '../workflows/keeping.ts'
import { checkFiles } from '../workflows/missing-files.ts'
import {
  checkClashes,
  checkInputs,
  checkModels,
  checkSteps,
  checkTools,
  type Preflight,
} from '../workflows/preflight.ts'
import { openQueue, type Queue } from '../workflows/queue.ts'
import { createRouting, type Routing } from '../workflows/routing.ts'
import { createStarter, type Starter } from '../workflows/start.ts'
import { checkWorktree } from '../workflows/worktrees/place.ts'
import type { Base } from './base.ts'
import type { Features } from './features.ts'

/** The engine with its tools and extensions, and the way to start a run. */
export interface Running {
  remembering: Extension
  tools: AnyTool[]
  engine: Engine
  skillFiles: SkillFiles
  routing: Routing
  starter: Starter
  queue: Queue
}

/** `later` gives the features that are built on the engine, and that its extensions call once a run is under way. */
export async function openRunning(base: Base, later: () => Features): Promise<Running> {
  const {
    home,
    root,
    env,
    clock,
    today,
    log,
    processes,
    git,
    store,
    blobs,
    journals,
    runs,
    vault,
    web,
    search,
    providers,
    environments,
    loader,
    mcp,
    trust,
    skills,
    memory,
    worktrees,
    notes,
  } = base
  const { redact } = base.redactor
  const remembering = memoryExtension(memory)
  const tools = [...fileTools, runCommandTool, gitTool(git, redact), webFetchTool(web, vault, redact), askPersonTool]
  const extensions: Extension[] = [
    worktrees.extension,
    chatExtension(notes, () => later().chats.waking),
    helpExtension(root, store, runs, journals),
    webExtension(vault, search),
    skillsExtension(skills),
    remembering,
    mcpExtension(mcp, trust),
    uncommittedExtension(git),
    { errandTools: (task) => later().builder.errandTools(task) },
    operatorExtension(() => later().operator),
  ]
  const preflights: Preflight[] = [
    checkSteps,
    checkWorktree,
    checkTools(
      tools,
      (name) =>
        name === 'web_search' ||
        isServerTool(name) ||
        name === USE_SKILL ||
        name === REMEMBER ||
        NOTE_TOOLS.includes(name) ||
        [giveUpTool, proposePlanTool].some((tool) => tool.name === name),
    ),
    checkFiles(home, today),
    checkClashes(today),
    checkWeb(vault, search),
    checkInputs,
    checkSendTo(vault),
    checkServers(mcp),
    checkModels(providers),
    checkCodingAgents(providers),
    checkSkills(
      skills,
      {
        programs: programOnPath,
        secrets: secretInVault(vault),
        tools: toolPresence(mcp, trust, [...tools, askForHelpTool, webSearchTool(search)]),
      },
      env,
    ),
    checkPages(home),
  ]

  const engine = await openEngine(
    {
      home,
      clock,
      log,
      blobs,
      models: providers,
      processes,
      documents: base.documents,
      tools,
      extensions,
      vault,
      redact,
      environmentOf: environments.of,
    },
    journals,
    runs,
  )
  const skillFiles: SkillFiles = (folder, name) => filesByName(skills, home, folder, name)
  const keeper = createKeeper({
    home,
    store,
    blobs,
    journals,
    runs,
    engine,
    skillFiles,
    memoryChangedSince: memory.recall.changedSince,
  })
  const routing = createRouting(createOffers(providers, clock))
  const starter = createStarter({
    worktrees,
    routing,
    blobs,
    keeper,
    home,
    engine,
    loader,
    trust,
    models: providers,
    environments,
    preflights,
    today,
  })
  const queue = openQueue(store, clock, starter, engine)
  return { remembering, tools, engine, skillFiles, routing, starter, queue }
}
