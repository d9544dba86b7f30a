import type { Item } from '../workflow/placeholders.ts'
import type { Address } from './address.ts'
import type { EffectKind, FileVersion, Probe } from './effect.ts'
import type { FileChange, FileWrite } from './file-record.ts'
import type { ModelRequest, Part, Reply, Tokens, ToolDefinition, ToolResult } from './message.ts'
import type { Outcome, OutputFile } from './outcome.ts'
import type { Answer, Question } from './prompt.ts'
import type { OwnedRows } from './rows.ts'
import type { RunSetup } from './setup.ts'
import type { AnswerSource } from './sources.ts'

export type { Outcome, OutputFile }

export type EndStatus = 'completed' | 'failed' | 'stopped' | 'interrupted'

/** What happens after a failed attempt. */
export type FailureAction = 'fail' | 'retry' | 'ask' | 'continue'

/** One run of a check on an output. `round` is 0 at first, and 1 after the agent's second try. */
export interface CheckResult {
  round: number
  path: string
  command: string
  passed: boolean
  /** Says how the command ended and what it printed. */
  output: string
  ms: number
  /** The file's hash after the check ran. */
  hash?: string
}

/** The uncommitted files of a working folder, with a fingerprint for each path. `error` says why git could not tell. */
export type GitState = { head: string; dirty: Record<string, string> } | { error: string }

/** A reason why a finished run should not simply be believed. */
export interface Attention {
  kind: string
  stepId: string
  text: string
}

/** What a model call cost. `costUsd` is null for a model with no known price. */
export interface Charge {
  tokens: Tokens
  costUsd: number | null
  /** What a call on a subscription would have cost at list price. It is not charged, so `costUsd` is 0. */
  listUsd?: number
  /** How much more the call would have cost with no cache. It is negative if the call paid to fill the cache. */
  cacheSavedUsd?: number
  /** How much more it would have cost outside a batch. */
  batchSavedUsd?: number
  /** How long the call took. It ended at the event's time. */
  ms: number
}

/** A path from the working folder that a task read, listed, or named in a command. */
export interface PathUse {
  how: 'read' | 'listed' | 'named'
  path: string
  /** The hash of a file that the task read. */
  hash?: string
  /** A probe can make this listing or search again. */
  probed?: true
}

/** Records that a task's result was reused from an earlier run. */
export interface ReuseRecord {
  /** The run that did the work. It may have been deleted since. */
  runId: string
  savedUsd: number
  model?: string
  /** Why the task would have run if the person had not asked to reuse it. */
  stale?: string
  /** Why its command might give another result now. It stays until the task runs again. */
  doubt?: string
  /** It failed, and triggered runs do not try it again. */
  settled?: true
  looks: PathUse[]
  probes?: Probe[]
  /** The kinds of call that it made and that a re-run cannot check, in words. */
  unchecked?: string[]
  /** It ran a command that may have read any file. */
  readsAnyFile?: boolean
  /** One of its calls gave it outside content. */
  sawOutside?: true
  /** The task's files. `before` is what this run found, and `after` is what it put there. */
  files: FileChange[]
  /** The ids of the table rows that the task wrote. */
  rows?: string[]
  /** The paths in `files` that hold outside content. */
  outside: string[]
}

export interface CallAddress {
  at: Address
  turn: number
  call: number
}

/** All that a script needs to do the same again when it is run from its top. */
export interface ScriptStart {
  turn: number
  /** The `run_code` call in that turn which runs the script. A code step has none. */
  owner?: number
  /** The place of its first call among the turn's calls. The others follow it. */
  firstCall: number
  time: number
  seed: string
}

export interface Span {
  kind: 'model' | 'tool' | 'wait'
  start: number
  end: number
  label: string
}

/** What a window keeps of a task's turns, once it has let them go. */
export interface TaskSummary {
  costUsd: number
  /** Their times count back from the task's end. A long run has tens of thousands, so they are kept short. */
  spans: [kind: Span['kind'], agoMs: number, ms: number, label: string][]
}

/** Each event holds only what is new. */
export type EventBody =
  | { type: 'run.started'; setup: RunSetup }
  /** The keys in `nestedBudgets` are the paths of `workflow` steps. `files` is a person's choice on changed files. */
  | {
      type: 'run.resumed'
      budgetUsd?: number
      nestedBudgets?: [string, number][]
      attended?: boolean
      files?: 'keep' | 'restore'
    }
  /** The owner put a site on the workflow's list while the run was going. */
  | { type: 'run.siteAdded'; site: string }
  | { type: 'run.paused' }
  | { type: 'run.unpaused' }
  /**
   * No task is running, and every unfinished one waits for a person or, with `forBatch`, for a batch. `workedMs` updates
   * the tasks' working times.
   */
  | { type: 'run.parked'; workedMs?: Record<Address, number>; forBatch?: true }
  /**
   * `quit` means that the run was interrupted because Tutti was asked to stop, and not by a crash. `writes` says which
   * of the writes that were under way reached their files.
   */
  | { type: 'run.ended'; status: EndStatus; error: string; quit?: true; writes?: (CallAddress & { landed: boolean })[] }
  /** `definition`, `inputs` and `given` are the hashes of the step, and of the files and results it was handed. */
  | { type: 'step.started'; at: Address; definition: string; inputs?: Record<string, string>; given?: string }
  /** With `follows`, `items` is empty, because they continue the items of the task at that address. Only an outline has `total`. */
  | { type: 'step.items'; at: Address; items: Item[]; follows?: Address; total?: number }
  /** `byCondition` means that its own `if` was false. */
  | { type: 'step.skipped'; at: Address; byCondition?: true }
  | ({ type: 'step.kept'; at: Address } & ReuseRecord)
  /** The declared outputs as they stood at the start, to tell whether the step wrote them. */
  | { type: 'step.baseline'; at: Address; files: Record<string, { hash: string; stamp: string }> }
  /**
   * `gathered` means that the result and files of a `forEach` are those of its items, and are not repeated.
   * `again` names the steps that run again because of this step's choice. `said` means that the result is the text of
   * the task's last turn, and `called` that it is the data of its last call. `outcome` then does not repeat it. Only an
   * outline has `summary`.
   */
  | {
      type: 'step.finished'
      at: Address
      outcome: Outcome
      again?: string[]
      said?: true
      gathered?: true
      called?: true
      summary?: TaskSummary
    }
  /** `resumable` means that the cause lay outside the step, so a resumed run continues the same attempt. */
  | { type: 'step.failed'; at: Address; error: string; sequel: FailureAction; resumable?: boolean; final?: boolean }
  | { type: 'step.decided'; at: Address; sequel: FailureAction }
  /**
   * A system text and tools, stored when an agent first gets them. `added` spans the sections that features add.
   * `onDemand` has the tools that are only named, as far as a recording needs them.
   */
  | ({ type: 'briefing'; id: number; added?: [number, number]; onDemand?: ToolDefinition[] } & Omit<
      ModelRequest,
      'messages' | 'maxOutputTokens'
    >)
  | { type: 'agent.briefed'; at: Address; model: string; briefing: number }
  /**
   * A message that is sent to the model before `turn`. A reminder has `why`, and a delivery of team notes has `notes`.
   */
  | { type: 'agent.told'; at: Address; turn: number; parts: Part[]; why?: string; notes?: number[] }
  /** From `turn` on, the task uses `model`, because the one before it ended with `error`. */
  | { type: 'agent.fellBack'; at: Address; turn: number; model: string; error: string }
  /** A coding agent's own session, which is reopened when the run is resumed. */
  | { type: 'agent.session'; at: Address; id: string }
  /**
   * `interim` marks a coding agent's words and usage from when it broke off or had to wait. They are not its answer.
   */
  | ({ type: 'turn.finished'; at: Address; turn: number; maxOutputTokens?: number; interim?: boolean } & Omit<
      Reply,
      'tokens'
    > &
      Charge)
  /**
   * A reply that began and did not end. Token counts that the provider did not report are estimates. A `refused` one
   * did end, and is set aside for a fallback's.
   */
  | ({ type: 'turn.broken'; at: Address; turn: number; refused?: true } & Charge)
  | { type: 'turn.retried'; at: Address; turn: number; error: string; waitMs: number }
  /** Says why a call is held up. An empty text ends this wait, or that of a retry. */
  | { type: 'turn.waiting'; at: Address; turn: number; text: string }
  /** A batch is about to be sent. `steps` counts its requests by the path of their step. */
  | { type: 'batch.started'; id: string; model: string; total: number; steps: Record<string, number> }
  /** `remoteId` is the provider's id for the batch. `error` stands until the next update. */
  | { type: 'batch.updated'; id: string; remoteId?: string; done?: number; ended?: true; error?: string }
  /** The request for a turn, or for the `summary` before it, is in a batch. `heldUsd` is set aside from the budgets. */
  | {
      type: 'turn.batched'
      at: Address
      turn: number
      batch: string
      index: number
      maxOutputTokens?: number
      heldUsd?: number
      summary?: true
    }
  /** The request left its batch with no reply. */
  | { type: 'turn.unanswered'; at: Address; turn: number; error: string }
  /** From `turn` on, `summary` stands for the turns before `keepFrom`, and longer texts are cut to `clipAt`. */
  | { type: 'compacted'; at: Address; turn: number; keepFrom: number; clipAt: number; summary: string; charge?: Charge }
  /**
   * `subject` is the path, command or address that the call acts on. A `repeatable` call is safe to make again.
   * A program's call has the start of its `input` here, because no reply holds it.
   */
  | ({
      type: 'tool.intended'
      name: string
      input?: string
      effect: EffectKind
      subject?: string
      repeatable?: boolean
    } & CallAddress)
  | ({ type: 'tool.writing'; change: FileWrite } & CallAddress)
  /** A write was refused because its file had changed. `shown` is the version that the refusal told the agent of. */
  | ({ type: 'tool.stale'; path: string; shown?: string | null; later?: true } & CallAddress)
  /** A coding agent read or searched these by itself, and asked no permission. A folder has no hash. */
  | { type: 'agent.read'; at: Address; read: FileVersion[] }
  /** The run put its own version of a file back. `displaced` is the blob of what was there, unless that was empty. */
  | { type: 'file.restored'; path: string; hash: string; displaced?: string | null }
  /** The run went on with someone else's version of a file that it had written. */
  | { type: 'file.accepted'; path: string; hash: string | null }
  /** Writes to a table wait while a spreadsheet program has it open. */
  | { type: 'file.locked'; path: string; text: string }
  | { type: 'file.unlocked'; path: string }
  /** The parent run's rows, which stay if their tasks are kept. */
  | { type: 'rows.inherited'; rows: OwnedRows[] }
  /** Rows that were written before are about to be taken out. */
  | { type: 'rows.removing'; ids: string[]; change: FileWrite }
  /** Without `made`, none of them was there to take out. */
  | { type: 'rows.removed'; path: string; ids: string[]; made?: true }
  /** These undeclared files changed while the run's commands ran. `partial` means that there may be more. */
  | { type: 'files.touched'; paths: string[]; deleted?: string[]; partial?: true }
  /** `data` is what the step itself needs, such as a command's exit code. `read` lists the files that the call read. */
  | ({
      type: 'tool.finished'
      name?: string
      result: ToolResult
      data?: unknown
      read?: FileVersion[]
      /** The citations in the document that it wrote. */
      cites?: string[]
      probe?: Probe
    } & CallAddress)
  /** Says how far a long call is. */
  | ({ type: 'tool.progress'; text: string } & CallAddress)
  /** Says which question a call waits on, if any. The one that it waited on before is withdrawn. */
  | ({ type: 'tool.asking'; asking?: { key: string; repeats: boolean } } & CallAddress)
  | { type: 'script.started'; at: Address; script: ScriptStart }
  /** `script` counts the task's scripts from 0. Each call is a tool's name, a space, and a hash of the arguments. */
  | { type: 'script.called'; at: Address; script: number; calls: string[] }
  | { type: 'script.logged'; at: Address; script: number; text: string }
  /** `key` tells the questions of one task apart, so that a resumed run finds the one it already asked. */
  | { type: 'prompt.opened'; at: Address; id: string; key: string; question: Question }
  | { type: 'prompt.answered'; id: string; answer: Answer; via: AnswerSource }
  | ({ type: 'check.finished'; at: Address } & CheckResult)
  /** A working folder as it stood before the first step. Only a folder in a git repository has one. */
  | { type: 'git.baseline'; folder: string; state: GitState }
  /** The blob holds the names of a working folder's files at the run's end, so that a re-run can tell which are gone. */
  | { type: 'folder.listed'; folder: string; blob: string }
  /** An earlier run's file was out of date, and was moved to `to`, out of the way of later steps. */
  | { type: 'file.setAside'; path: string; to: string }
  | { type: 'attention'; at?: Address; kind: string; text: string }

export type RunEvent = EventBody & {
  /** Events are numbered from 1, with no gaps. */
  seq: number
  time: number
}

export type EventOf<T extends RunEvent['type']> = Extract<RunEvent, { type: T }>

/** Streamed text of the current turn. `reset` discards the earlier text, because a new turn or a retry has begun. */
export interface TextDelta {
  at: Address
  turn: number
  text: string
  reset?: boolean
}
