import { mkdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { type Notes, openNotes } from '../features/chat/notes.ts'
import { openSavedServers, type SavedServers } from '../features/mcp/saved.ts'
import { createMcpServers, type McpServers } from '../features/mcp/servers.ts'
import { type Memory, openMemory } from '../features/memory/memory.ts'
import { createSkillLibrary, type SkillLibrary } from '../features/skills/library.ts'
import { createProviders, type Providers } from '../providers/providers.ts'
import { type Blobs, openBlobs } from '../store/blobs.ts'
import { type Journals, openJournals } from '../store/journal.ts'
import { readMigrations } from '../store/migrate.ts'
import { openRuns, type Runs } from '../store/runs.ts'
import { openStore, type Store } from '../store/store.ts'
import { openVault, type Vault } from '../store/vault.ts'
import { createVeil } from '../store/veil.ts'
import { type Channel, createChannel } from '../system/channel.ts'
import { type Cipher, createCipher } from '../system/cipher.ts'
import { type Clock, localDate, systemClock } from '../system/clock.ts'
import { createGit, type Git } from '../system/git.ts'
import { createHttp, type Http } from '../system/http.ts'
import { systemKeyring } from '../system/keyring.ts'
import { type Log, openLog } from '../system/log.ts'
import { createProcesses, type Processes } from '../system/processes.ts'
import type { Environment } from '../system/proxy.ts'
import { createRedactor, type Redactor } from '../system/redactor.ts'
import { createDocuments, type Documents } from '../tools/documents/read.ts'
import { createWebClient, type WebClient } from '../tools/web/client.ts'
import { openSearch, type Search } from '../tools/web/search.ts'
import { codingGrants } from '../workflows/coding-agents.ts'
import { type Environments, openEnvironments } from '../workflows/environments.ts'
import { createLoader, type Loader } from '../workflows/load.ts'
import { createSaver, type Saver } from '../workflows/save.ts'
import { openTrust, type Trust } from '../workflows/trust.ts'
import { createWatcher, type Watcher } from '../workflows/watch.ts'
import { openWorktrees, type Worktrees } from '../workflows/worktrees/worktrees.ts'

export interface ServiceOptions {
  home: string
  /** The package's own folder, which holds `prisma/`, `examples/` and `out/`. */
  root: string
  env: Environment
  clock?: Clock
}

/** What needs no engine: the system, the store, and all that is saved. */
export interface Base extends Required<ServiceOptions> {
  today(): string
  /** Names a router whose queries should be asked again. */
  changed: Channel<[key: string]>
  redactor: Redactor
  log: Log
  cipher: Cipher
  http: Http
  processes: Processes
  git: Git
  documents: Documents
  store: Store
  blobs: Blobs
  journals: Journals
  runs: Runs
  vault: Vault
  web: WebClient
  search: Search
  providers: Providers
  environments: Environments
  loader: Loader
  saver: Saver
  watcher: Watcher
  savedServers: SavedServers
  mcp: McpServers
  trust: Trust
  skills: SkillLibrary
  memory: Memory
  worktrees: Worktrees
  notes: Notes
}

export function openBase({ root, env, clock = systemClock, ...options }: ServiceOptions): Base {
  mkdirSync(options.home, { recursive: true, mode: 0o700 })
  const home = realpathSync.native(options.home)
  const today = (): string => localDate(clock.now())
  const changed: Base['changed'] = createChannel()

  const redactor = createRedactor()
  const { redact } = redactor
  const log = openLog(join(home, 'logs'), redact)
  const cipher = createCipher({ home, keyring: systemKeyring(env), clock })
  const http = createHttp(env)
  const processes = createProcesses({ log })
  const git = createGit(processes, env)

  const store = openStore(join(home, 'tutti.db'), readMigrations(join(root, 'prisma', 'migrations')))
  const blobs = openBlobs(store, join(home, 'blobs'), createVeil(cipher, redact))
  const journals = openJournals(store, blobs, clock)
  const runs = openRuns(store)
  const vault = openVault(store, cipher, redactor, clock)
  const web = createWebClient(env)
  const search = openSearch(store, cipher, redactor, http)

  const providers = createProviders({ store, cipher, clock, http, redactor, env, home, processes })
  const environments = openEnvironments(store, cipher, env)
  const loader = createLoader()
  const saver = createSaver(loader)
  const watcher = createWatcher(clock, log)
  const savedServers = openSavedServers(store, cipher, redactor)
  const mcp = createMcpServers({
    saved: savedServers,
    http,
    processes,
    clock,
    env,
    redact,
    userHome: env.HOME ?? homedir(),
  })
  const trust = openTrust(
    store,
    clock,
    homedir(),
    () => [...savedServers.all().keys()],
    (team) => codingGrants(providers, team),
  )
  const skills = createSkillLibrary(home, env.HOME ?? homedir())
  const memory = openMemory(store, clock)

  const worktrees = openWorktrees(home, store, runs, git)
  const notes = openNotes(store, clock, redact)
  return {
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
    git,
    documents: createDocuments(root, clock),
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
    watcher,
    savedServers,
    mcp,
    trust,
    skills,
    memory,
    worktrees,
    notes,
  }
}
