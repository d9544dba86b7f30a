import { asText, roundedUsd } from '../text/format.ts'
import { type Graph, graphOf } from '../workflow/graph.ts'
import type { Step } from '../workflow/schema.ts'
import { nameOf } from '../workflow/step.ts'
import { batchProgressOf } from './batch.ts'
import type { Attention, Outcome } from './events.ts'
import { writtenFiles } from './file-record.ts'
import { contextTokens, type Tokens } from './message.ts'
import type { PromptKind, Question } from './prompt.ts'
import { createJsonRoom } from './size.ts'
import {
  causeOfWait,
  outcomeOf,
  type RunOutcome,
  type RunState,
  type RunStatus,
  type StepStatus,
  statusOf,
  stepStatusOf,
  taskStatusOf,
} from './state.ts'

/** A run's result must fit in one string, also at `/mcp`, which sends it twice. */
const MAX_CHARACTERS = 100_000_000
const TOO_LARGE =
  'The results add up to more than 100 million characters, so those marked "leftOut" are only in journal.jsonl, in the run\'s record.'

interface ItemOverview {
  item: unknown
  status: StepStatus
  result: unknown
  leftOut?: true
  error?: string
  kept?: boolean
}

export interface StepOverview {
  id: string
  name: string
  status: StepStatus
  model: string | null
  /** Why it waits for a provider or a server, while it does. */
  waitingFor?: string
  costUsd: number
  /** The list price of its work on a subscription, which is not charged. */
  listUsd?: number
  durationMs: number
  result: unknown
  leftOut?: true
  /** One entry an item, for a step with `forEach`. */
  items: ItemOverview[] | null
  /** Its result is an earlier run's. */
  kept?: boolean
  error?: string
}

export interface OpenPrompt {
  id: string
  kind: PromptKind
  stepId: string
  stepName: string
  text: string
  answers: string[]
  fields?: Question['fields']
  received?: Question['received']
  files?: string[]
  site?: string
  /** The whole of a mail that would be sent. */
  mail?: string
  deadline?: number
  onTimeout?: string
}

/** A run as the command line and `/mcp` report it. */
export interface RunResult {
  runId: string
  sessionId: string
  ledgerRunId: string
  /** The run that it keeps results of. */
  parentRunId?: string
  /** The git branch that holds its work, if it ran in a worktree. */
  branch?: string
  status: RunStatus
  outcome: RunOutcome
  paused: boolean
  /** Says how far the batches that it waits for are. */
  batches?: string
  result: string
  /** There was no room for `result`, and `error` says where it is. */
  leftOut?: true
  costUsd: number
  overview: {
    counts: Record<StepStatus | 'total', number>
    tokens: Tokens & { total: number }
    costKnown: boolean
    /** The part of `costUsd` that is an estimate, for replies that broke off. */
    estimatedUsd?: number
    /** How much more the run would have cost without each of these. It is missing if all are zero. */
    savedUsd?: { cache: number; batch: number; kept: number }
    agents: StepOverview[]
  }
  outputs: string[]
  openPrompts: OpenPrompt[]
  attention: Attention[]
  error: string
  recordDir: string
}

/** The steps that finished and that no finished step comes after. */
export function lastSteps(graph: Graph, finished: (step: Step) => boolean): Step[] {
  const done = graph.nodes.filter((node) => finished(node.step))
  const followed = new Set(done.flatMap((node) => node.inputs.map((input) => input.from)))
  return done.filter((node) => !followed.has(node)).map((node) => node.step)
}

function finalSteps(run: RunState): Step[] {
  return lastSteps(graphOf(run.setup.team), ({ id }) => run.steps.get(id)?.current?.outcome !== undefined)
}

export interface LastResult {
  step: Step
  outcome: Pick<Outcome, 'result' | 'choice' | 'reason'>
}

/** The final steps whose result is not empty. */
export function lastResults(run: RunState): LastResult[] {
  return finalSteps(run).flatMap((step) => {
    const { result, choice, reason } = run.steps.get(step.id)?.current?.outcome ?? {}
    return asText(result ?? '') ? { step, outcome: { result, choice, reason } } : []
  })
}

export function finalText(run: RunState): string {
  return finalSteps(run)
    .map(({ id }) => asText(run.steps.get(id)?.current?.outcome?.result))
    .join('\n\n')
}

function savingsOf({ cacheSavedUsd, batchSavedUsd, keptSavedUsd }: RunState): RunResult['overview']['savedUsd'] {
  const saved = { cache: roundedUsd(cacheSavedUsd), batch: roundedUsd(batchSavedUsd), kept: roundedUsd(keptSavedUsd) }
  return Object.values(saved).some(Boolean) ? saved : undefined
}

export function resultOf(run: RunState, recordDir: string): RunResult {
  const takeRoom = createJsonRoom(MAX_CHARACTERS)
  let isWhole = true
  function fitted(result: unknown = null): { result: unknown; leftOut?: true } {
    if (takeRoom(result)) return { result }
    isWhole = false
    return { result: null, leftOut: true }
  }

  const last = run.ended ? finalSteps(run).map(({ id }) => run.steps.get(id)?.current?.outcome?.result) : []
  const { result, leftOut } = fitted(createJsonRoom(MAX_CHARACTERS)(last) ? last.map(asText).join('\n\n') : last)
  const agents = [...run.steps.values()].map((state): StepOverview => {
    const items = state.current?.items?.map(({ value }, index): ItemOverview => {
      const task = state.items[index]
      // A spread would double the memory of each entry.
      const { result, leftOut } = fitted(task?.outcome?.result)
      return {
        item: value,
        status: taskStatusOf(run, task),
        result,
        leftOut,
        error: task?.failure?.error,
        kept: task?.kept && true,
      }
    })
    return {
      id: state.path,
      name: nameOf(state.step),
      status: stepStatusOf(run, state),
      model: state.model ?? null,
      waitingFor: causeOfWait(state),
      costUsd: roundedUsd(state.costUsd),
      listUsd: roundedUsd(state.listUsd) || undefined,
      durationMs: state.durationMs,
      ...fitted(state.current?.outcome?.result),
      items: items ?? null,
      kept: state.current?.kept && true,
      error: state.current?.failure?.error,
    }
  })
  const counts = { pending: 0, running: 0, waiting: 0, completed: 0, skipped: 0, failed: 0, stopped: 0, interrupted: 0 }
  for (const { status } of agents) counts[status]++
  return {
    runId: run.id,
    sessionId: run.id,
    ledgerRunId: run.id,
    parentRunId: run.setup.parent?.runId,
    branch: run.setup.worktree?.branch,
    status: statusOf(run),
    outcome: outcomeOf(run),
    paused: run.paused,
    batches: batchProgressOf(run),
    result: asText(result ?? ''),
    leftOut,
    costUsd: roundedUsd(run.costUsd),
    overview: {
      counts: { total: agents.length, ...counts },
      tokens: { ...run.tokens, total: contextTokens(run.tokens) + run.tokens.output },
      costKnown: run.costKnown,
      estimatedUsd: roundedUsd(run.estimatedUsd) || undefined,
      savedUsd: savingsOf(run),
      agents,
    },
    outputs: writtenFiles(run.files).map(({ path }) => path),
    openPrompts: Array.from(run.openPrompts.values(), (prompt) => {
      const { id, kind, stepId, stepName, text, answers, fields, received, files, site, deadline, onTimeout } = prompt
      const mail = prompt.isMail && prompt.preview
      return { id, kind, stepId, stepName, text, answers, fields, received, files, site, mail, deadline, onTimeout }
    }),
    attention: run.attention.map(({ kind, stepId, text }) => ({ kind, stepId, text })),
    error: [run.ended?.error, !isWhole && TOO_LARGE].filter(Boolean).join(' '),
    recordDir,
  }
}
