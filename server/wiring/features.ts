import { homedir } from 'node:os'
import { type Builder, createBuilder } from '../features/builder/builder.ts'
import { type Chats, openChats } from '../features/chat/chats.ts'
import { type AnalyticsReader, openAnalytics } from '../features/cost/analytics.ts'
import { type Factory, openFactory } from '../features/factory/factory.ts'
import { type Help, openHelp } from '../features/help/help.ts'
import { type History, openHistory } from '../features/history/history.ts'
import { openRunFiles, type RunFiles } from '../features/history/run-files.ts'
import { type Drafts, openDrafts } from '../features/launcher/drafts.ts'
import { createLauncher, type Launcher } from '../features/launcher/launcher.ts'
import { createSignIns, type SignIns } from '../features/mcp/sign-ins.ts'
import type { Upkeep } from '../features/memory/upkeep.ts'
import { wireUpkeep } from '../features/memory/wiring.ts'
import { type Operator, openOperator } from '../features/operator/operator.ts'
import { type Outbox, openOutbox } from '../features/outbox/outbox.ts'
import { isFixedPage, openPages, type Pages, readPage } from '../features/pages/pages.ts'
import { openRecent, type Recent } from '../features/recent/recent.ts'
import type { Recordings } from '../features/replay/recordings.ts'
import { type Exported, exportPackage } from '../features/share/export.ts'
import { skillsExtension } from '../features/skills/extension.ts'
import { createTerminals, type Terminals } from '../features/terminal/terminals.ts'
import { type Automation, openAutomation } from '../features/triggers/automation.ts'
import { createUndo, type Undo } from '../features/undo/undo.ts'
import { openVersions, type Versions } from '../features/versions/versions.ts'
import { createSites, type Sites } from '../features/web/sites.ts'
import { webSearchTool } from '../tools/web/search.ts'
import { type Conversations, openConversations } from '../workflows/conversations.ts'
import { createErrands, type Errands } from '../workflows/errands.ts'
import { type HookSecrets, openHookSecrets } from '../workflows/hooks.ts'
import type { WorkflowRef } from '../workflows/load.ts'
import type { Base } from './base.ts'
import type { Running } from './running.ts'

/** What is built on the engine. */
export interface Features {
  hookSecrets: HookSecrets
  outbox: Outbox
  automation: Automation
  errands: Errands
  conversations: Conversations
  operator: Operator
  pages: Pages
  builder: Builder
  factory: Factory
  terminals: Terminals
  history: History
  chats: Chats
  runFiles: RunFiles
  versions: Versions
  drafts: Drafts
  launcher: Launcher
  recent: Recent
  memoryUpkeep(): Promise<Upkeep>
  sites: Sites
  analytics: AnalyticsReader
  help: Help
  undo: Undo
  signIns: SignIns
  recordings(): Promise<Recordings>
  exportPackage(ref: WorkflowRef): Promise<Exported>
}

export async function openFeatures(parts: Base & Running): Promise<Features> {
  const {
    home,
    root,
    env,
    clock,
    today,
    changed,
    redactor,
    log,
    cipher,
    http,
    processes,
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
    saver,
    mcp,
    trust,
    savedServers,
    skills,
    memory,
    worktrees,
    remembering,
    tools,
    engine,
    skillFiles,
    starter,
    queue,
  } = parts
  const { redact } = parts.redactor
  const hookSecrets = openHookSecrets(store, cipher, redactor)
  const outbox = openOutbox({ home, clock, log, store, cipher, http, vault, trust, journals, hookSecrets })
  const automation = await openAutomation({
    ...{ home, clock, log, store, blobs, journals, engine, loader, saver, trust, starter, queue },
    onChange: () => changed.emit('triggers'),
  })
  const errands = createErrands(home, engine, providers, today)
  const history = openHistory({ home, clock, log, store, blobs, journals, runs, environments })
  const conversations = openConversations({ store, runs, engine, errands, log, removeRun: history.remove })
  const factory = openFactory({ home, store, runs, engine, starter, worktrees, loader, clock, log })
  const forOperator = { store, clock, log, journals, runs, providers, engine, loader, saver, trust, starter, queue }
  const operator = await openOperator({ ...forOperator, errands, factory })
  const pages = openPages(store, engine, home)
  const builder: Builder = createBuilder({
    home,
    store,
    engine,
    errands,
    conversations,
    loader,
    saver,
    starter,
    trust,
    skills,
    contexts: () => memory.contexts.list().filter(({ archived }) => !archived),
    names: () => ({
      Models: providers.list().flatMap(({ name, model }) => (model ? `${name}/${model}` : [])),
      "Agents' tools": [...tools, webSearchTool(search)].map(({ name }) => name),
      'MCP servers': [...savedServers.all().keys()],
      Secrets: vault.list().map(({ name }) => name),
    }),
    readPage: (folder, path) => readPage({ folder }, path, home).html,
    acceptPage: (folder, path) => pages.accept(readPage({ folder }, path, home)),
  })
  const terminals = createTerminals(root, env, () => changed.emit('terminal'))
  const chats = openChats({ ...parts, conversations, errands, latestRun: history.latest })
  const runFiles = openRunFiles(parts)
  const versions = openVersions({ store, blobs, journals, loader, saver, clock, log })
  const drafts = openDrafts(store, home)
  const launcher = createLauncher({ drafts, starter, queue, engine, today })

  const recent = openRecent(store, loader, clock, () => changed.emit('recent'))
  const knownFiles = (): string[] => [...recent.list(), ...history.workflows()].map(({ file }) => file)
  const forUpkeep = { store, journals, web, clock, log, redact, providers, errands, engine, loader, saver, trust }
  const memoryUpkeep = wireUpkeep(memory, { ...forUpkeep, documents: parts.documents, knownFiles })

  return {
    hookSecrets,
    outbox,
    automation,
    errands,
    conversations,
    operator,
    pages,
    builder,
    factory,
    terminals,
    history,
    chats,
    runFiles,
    versions,
    drafts,
    launcher,
    recent,
    memoryUpkeep,
    sites: createSites({ engine, runs, loader, saver, starter, trust }),
    analytics: openAnalytics(store, clock),
    help: openHelp(store, conversations, errands),
    undo: createUndo(engine, blobs),
    signIns: createSignIns(mcp, http, clock, redact),
    async recordings() {
      const { openRecordings } = await import('../features/replay/recordings.ts')
      const { tools = () => [] } = skillsExtension(skills)
      const live = { root, starter, models: providers, processes, vault, redact, tools, sections: remembering.sections }
      return openRecordings({ ...live, home, userHome: env.HOME ?? homedir(), store, journals, blobs })
    },
    exportPackage: (ref) =>
      exportPackage(ref, {
        loader,
        skillFiles,
        pageFile: (team, page) => (isFixedPage(team, page) ? readPage(team, page, home).file : undefined),
        holdsSecret: (text) => vault.guarded().then(() => redact(text) !== text),
      }),
  }
}
