// A run, its tasks and the engine's parts all refer to each other, so their types share one file.

import type { Address } from '#core/run/address.ts'
import type { EndStatus, TextDelta } from '#core/run/events.ts'
import type { Handoff } from '#core/run/handoff.ts'
import type { Lists } from '#core/run/lineage.ts'
import type { ReadyStep } from '#core/run/schedule.ts'
import type { ResolvedWorkflow } from '#core/run/setup.ts'
import type { RunState, TaskState } from '#core/run/state.ts'
import type { Graph } from '#core/workflow/graph.ts'
import type { Values } from '#core/workflow/placeholders.ts'
import type { ModelStep, Step } from '#core/workflow/schema.ts'
import type { BatchClient } from '../providers/batch/types.ts'
import type { Model, Models } from '../providers/model.ts'
import type { Blobs } from '../store/blobs.ts'
import type { Journal } from '../store/journal.ts'
import type { Vault } from '../store/vault.ts'
import type { Clock } from '../system/clock.ts'
import type { Log } from '../system/log.ts'
import type { Processes, ProcessScope, ShellResult } from '../system/processes.ts'
import type { Environment } from '../system/proxy.ts'
import type { Redactor } from '../system/redactor.ts'
import type { Sandbox } from '../system/sandbox/types.ts'
import type { Vm } from '../system/vm/vm.ts'
import type { Document, Documents } from '../tools/documents/read.ts'
import type { FileScope } from '../tools/file-scope.ts'
import type { AnyTool } from '../tools/tool.ts'
import type { Budget } from './budget.ts'
import type { Failed, Skipped } from './failure.ts'
import type { RunFiles, SharedFiles } from './files/shared-files.ts'
import type { Pool, Stage } from './items/pool.ts'
import type { Slots } from './slots.ts'
import type { Work } from './work.ts'

/** Holds the state of one running workflow, which is either the run's own or one that a `workflow` step runs. */
export interface Scope {
  run: LiveRun
  resolved: ResolvedWorkflow
  /** The `workflow` step that this runs inside. */
  parent?: Task
  fileScope: FileScope
  values: Values
  /** These are its own limit on parallel steps, then those of the workflows around it. */
  slots: Slots[]
  /** These are its own budget, if it has one, and those of the workflows around it. */
  budgets: Budget[]
  /** The latest result of each step that has one, by id. */
  handoffs: Map<string, Handoff>
  lists: Lists & { tasks: Map<string, TaskState> }
  /** By id, each `forEach` whose latest pass has run items since the run was loaded. */
  flows: Map<string, Flow>
  /** These absolute paths were not written, because their step or item failed and was passed over. */
  unwritten: Set<string>
  scheduler: Scheduler
}

/** The items of a `forEach` as they end, for the steps that follow it item by item. */
export interface Flow {
  pool: Pool
  /** The indexes of the items that have ended. */
  ended: number[]
  followers: Stage[]
}

/** A `forEach` and a `workflow` step use this to call back into the scheduler that runs them. */
export interface Scheduler {
  createScope(run: LiveRun, resolved: ResolvedWorkflow, inputs: Record<string, string>, parent?: Task): Scope
  runSteps(scope: Scope): Promise<{ graph: Graph; failures: Failed[] }>
  /** `check` runs before each attempt, and fails it by throwing. */
  runStep(job: Job, address: Address, check?: () => void): Promise<Handoff | Failed | Skipped>
}

/** A step that is ready to run, with all that it is given. */
export interface Job<S extends Step = Step> {
  run: LiveRun
  scope: Scope
  step: S
  ready: ReadyStep
  values: Values
  before: Handoff[]
  /** Gives what this job is handed of an earlier step. Read it through `handoffOf`. */
  handoffOf?(stepId: string): Handoff | undefined
  /** This is set for one item of a `forEach`. `sheet` is the absolute path of the file that it is a row of. */
  item?: { name: string; sheet?: string }
  /** An item calls this when it begins to wait for a person, so that another can start. */
  makeRoom?(): void
  /** A whole `forEach` calls this once it has its list. */
  onListed?(): void
  /** For a `forEach` that follows others, this waits for them to end, and gives one that failed. */
  sourcesEnded?(): Promise<Failed | undefined>
  /**
   * Says which step's choice made a loop repeat this step or a `workflow` step around it, and how it ended last time.
   */
  sentBack?: { by: Handoff; last?: TaskState }
}

/** One attempt at a job. */
export interface Task<S extends Step = Step> extends Job<S> {
  at: Address
  state: TaskState
  /** Why the attempt before this one failed. */
  lastError?: string
  /**
   * Its input files are its `reads`, its item if that is a file, and those passed down from an outer `workflow` step.
   */
  files: InputFile[]
  /** Its child processes, which end with it. */
  processes: ProcessScope
  holdsSlots: boolean
  /** Its one tool call is all of its work, so it needs no slot after that call. */
  endsWithCall?: boolean
  /** While it waits for people or for an app, this counts its waits and says whether it gave up slots for them. */
  asking?: { count: number; heldSlots: boolean }
  /** Its place in the order of this process's writes, unless it began before a resume. */
  startTick?: number
  /** The bytes that it last wrote as a whole file, which saves reading them back. */
  lastWritten?: { hash: string; bytes: Buffer }
  /** After a refused write, other writers of that file wait until this ends. */
  retryTurn?: { path: string; end(): void }
}

export interface InputFile {
  /** Relative to the working folder. */
  path: string
  /** This is undefined for an earlier step's output that was not written in this run. */
  absolute?: string
  /** A preview shows this text in place of a missing file. */
  instead?: string
}

export type AgentTask = Task<ModelStep>

export interface Ending {
  status: EndStatus
  error: string
  quit?: true
}

/** What all the runs of one engine share. */
export interface SharedEngineState extends EngineParts {
  files: SharedFiles
  onText(runId: string, delta: TextDelta): void
}

/** Holds the in-memory state of a run that this process is executing. None of it needs to survive a restart. */
export interface LiveRun extends Work, Pick<Journal, 'append' | 'alongside' | 'committed'> {
  /** Stores a file's bytes with the next commit, and returns their hash. */
  storeFile: Journal['storeFile']
  parts: SharedEngineState
  state: RunState
  files: RunFiles
  /**
   * This aborts only with the whole run, so use it for work that steps share. `signal` also aborts when a nested
   * workflow's time is up.
   */
  wholeSignal: AbortSignal
  /** The text so far of each turn under way, for a watcher who joins late. */
  streaming: Map<Address, TextDelta>
  /** The hashes of the files that steps were handed, by path and stamp. */
  hashes: Map<string, Promise<string>>
  /** The files that were put into prompts, as they were read. */
  documents: Map<string, Promise<Document>>
  /** These are the files that the run's trusted commands name. They are worked out at the first write. */
  scripts?: { folder: string; names: Set<string> }[]
  /** This is set for a run that reuses results of an earlier one. */
  keepTask?: KeepTask
  /** Whether a step was approved last time, so that it need ask only if something inside it must run. */
  wasApproved?(at: Address): boolean
  /** For each such step that has begun, this asks for the approval, or waits for the answer. */
  laterApprovals?: Map<Address, () => Promise<void>>
  /** Why the run was cut short, once it has been. */
  ending?: Ending
  abort(ending: Ending): void
  /** Counts a model call as started (1) or finished (-1). */
  countCall(change: 1 | -1): void
  /** Says how many steps or items are about to run. */
  expectTasks(number: number): void
  woken(key: string): Promise<void>
  wake(key: string): void
  /** Holds the working time of each nested workflow with a limit, where it is newer than the journal's. */
  unparkedMs: Map<Address, number>
  /** `waits` counts the tasks that wait for a batch. `onIdle` is called whenever the last task at work rests. */
  batching: { waits: number; isIdle(): boolean; onIdle?(): void }
  /** Ends the timer. Nothing appended after this is journaled. */
  detach(): void
}

/** Features add to agents through these hooks, since the engine imports no feature. */
export interface Extension {
  tools?(task: Task): AnyTool[] | Promise<AnyTool[]>
  /**
   * Gives parts of the system text. List extensions from the most stable text to the least, so that prompt caches hit.
   */
  sections?(task: AgentTask): string[] | Promise<string[]>
  /** Gives the tools of a system run, which gets no other tools and no sections. */
  systemRunTools?(task: AgentTask): AnyTool[] | Promise<AnyTool[]>
  /** Runs before each request of a workflow's agent, and may append `agent.told`. It must be very fast. */
  beforeTurn?(task: AgentTask, turn: number): void
  /** Whether only a person may allow a write to this path, which is a real one from the working folder. */
  guards?(task: Task, path: string): boolean
  /** Gives the real paths of scripts that run outside the sandbox, which an unasked command may not change. */
  scripts?(): string[]
  /** Gives a budget that a case of an eval shares with the other cases. */
  budget?(run: LiveRun): Budget | undefined
  /** Gives a client that merges the batches of an eval's cases. */
  batchClient?(run: RunState, model: string, own: BatchClient): Promise<BatchClient>
  /** Runs before the first step, and again whenever the run continues after a stop or a restart. */
  begin?(run: LiveRun): Promise<void> | undefined
  /** Runs after the last step of a run that completed or failed, and may append `attention`. */
  closeOut?(run: LiveRun): Promise<void> | undefined
}

/** Replaces models and commands in a replay. Where a method gives undefined, the real model or command is used. */
export interface StandIn {
  /** Whether the models' replies come from the recording. */
  isScripted: boolean
  /** Runs before a task first reads its folder. */
  arrive(task: Task): void
  model(task: AgentTask): Model | undefined
  /** Whether the recording has a task at this address. */
  has(at: Address): boolean
  /** Whether a resume gave the step another attempt after this one failed. */
  wasResumed(task: Task): boolean
  /** Gives the clock and seed of one of the task's scripts. `times` are those at which its calls were answered. */
  script(task: Task, index: number): { time: number; seed: string; times?: number[] } | undefined
  /** `checked` is the path of the output, if the command is a check. */
  shell(task: Task, command: string, checked?: string): ShellResult | undefined
}

/** What the engine is built from. */
export interface EngineParts {
  home: string
  clock: Clock
  log: Log
  blobs: Blobs
  models: Models
  processes: Processes
  sandbox: Sandbox
  /** Says which workflow files people have opened or run. */
  loader?: { hasRead(file: string): boolean }
  documents: Documents
  vm: Vm
  /** These tools are offered to agents, as far as `access` allows. */
  tools: AnyTool[]
  extensions: Extension[]
  standIn?: StandIn
  vault: Pick<Vault, 'reveal' | 'loadSecretsForRedaction'>
  redact(text: string): string
  /** A replay has no secrets, and so no redactor. */
  redactor?: Redactor
  /** Gives the environment variables of whoever started a run. They are never written to the journal. */
  environmentOf(runId: string): Promise<Environment>
}

/** Journals the task at an address as kept, if the run's plan holds it. */
export type KeepTask = (job: Job, at: Address) => Promise<void>
