import type { ResolvedWorkflow, RunSetup } from '../run/setup.ts'
import type { RunState, StepState } from '../run/state.ts'
import { graphOf } from '../workflow/graph.ts'
import { nameOf } from '../workflow/step.ts'
import { differencesOf, type WorkflowInRun } from './differences.ts'
import type { StepPlan } from './reuse.ts'

type Asked = Pick<RunSetup, 'team' | 'message' | 'inputs' | 'files' | 'date' | 'payload'>

/** By each step's path, says how it differs from the same step of an earlier setup. A step that is the same is left out. */
export function editsBetween(before: Asked, after: Asked): Map<string, string[]> {
  const edits = new Map<string, string[]>()
  const seenBy = (setup: Asked, resolved: ResolvedWorkflow): WorkflowInRun => ({
    setup,
    resolved,
    values: { inputs: setup.inputs, date: setup.date, run: '' },
  })

  function compare(was: ResolvedWorkflow, now: ResolvedWorkflow, prefix: string): void {
    const old = graphOf(was).byId
    for (const [id, node] of graphOf(now).byId) {
      const earlier = old.get(id)
      const found = earlier ? differencesOf(seenBy(before, was), earlier, seenBy(after, now), node) : ['It is new.']
      if (found.length > 0) edits.set(prefix + id, found)
      const [wasInside, nowInside] = [was.nested[id], now.nested[id]]
      if (wasInside && nowInside) compare(wasInside, nowInside, `${prefix}${id}/`)
    }
  }

  compare(before.team, after.team, '')
  return edits
}

function isFinished({ current }: StepState): boolean {
  return current?.status === 'completed' || current?.status === 'skipped'
}

export interface EditedStep {
  path: string
  name: string
  why: string
}

/** Lists the steps that a resume would run as they were, although their file has been edited since. */
export function editedSince(run: RunState, current: ResolvedWorkflow): EditedStep[] {
  const edits = editsBetween(run.setup, { ...run.setup, team: current })
  return [...run.steps.values()].flatMap((step) => {
    if (isFinished(step)) return []
    const now = step.path
      .split('/')
      .slice(0, -1)
      .reduce<ResolvedWorkflow | undefined>((owner, id) => owner?.nested[id], current)
    const isRemoved = !now?.workflow.steps.some(({ id }) => id === step.step.id)
    const why = isRemoved ? 'It was removed.' : edits.get(step.path)?.join(' ')
    return why ? { path: step.path, name: nameOf(step.step), why } : []
  })
}

export interface Unfinished {
  costUsd: number
  /** Nothing has changed, so a resume does all that the re-run would. */
  isOnlyChange: boolean
}

/** Finds the paid turns that a resume would go on from, in the steps that have not changed since. */
export function unfinishedWork(parent: RunState, start: Asked, plan: readonly StepPlan[]): Unfinished | undefined {
  if (parent.ended?.status === 'completed') return undefined
  const begun = [...parent.tasks.values()].filter(
    ({ status, failure, turns }) => (status === 'running' || failure?.resumable) && turns.some(({ reply }) => reply),
  )
  if (begun.length === 0) return undefined
  const edits = editsBetween(parent.setup, start)
  const intact = begun.filter(({ step }) => !isFinished(step) && !edits.has(step.path))
  if (intact.length === 0) return undefined
  const redoesFinished = plan.some(({ action, path }) => {
    const step = parent.steps.get(path)
    return action === 'run' && step?.current?.status === 'completed'
  })
  const isSame = edits.size === 0 && editedSince(parent, start.team).length === 0
  return { costUsd: intact.reduce((sum, { costUsd }) => sum + costUsd, 0), isOnlyChange: isSame && !redoesFinished }
}
