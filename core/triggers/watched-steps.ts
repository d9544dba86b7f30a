import { entry } from '../collections/maps.ts'
import { type ResolvedWorkflow, workflowsOf } from '../run/setup.ts'
import { graphOf } from '../workflow/graph.ts'
import { namesReadBy } from '../workflow/names-read.ts'
import type { Step } from '../workflow/schema.ts'

/** Whether a step goes through all the files or rows that there are, whichever of them started the run. */
export function listsAll({ forEach }: Step): boolean {
  return Boolean(forEach?.files ?? (forEach?.rows && !forEach.rows.includes('trigger')))
}

function couldMatch(glob: string, path: string): boolean {
  const fixed = glob.split(/\*+\/?|[?{}[\]]/)
  return path.startsWith(fixed[0] ?? '') && path.endsWith(fixed.at(-1) ?? '')
}

function firstStepsOf(resolved: ResolvedWorkflow): Step[] {
  return graphOf(resolved).nodes.flatMap(({ step, inputs }) => (inputs.length === 0 ? step : []))
}

/** A re-run sees what a script or a tool step reads, so a workflow that begins with one can look for itself. */
function findsWatchedFiles(resolved: ResolvedWorkflow): boolean {
  const isWatched = (path: string): boolean =>
    (resolved.workflow.triggers?.files ?? []).some(({ glob }) => couldMatch(glob, path))
  const namesThem = (step: Step): boolean =>
    listsAll(step) || namesReadBy(step).roots.has('trigger') || step.reads.some(isWatched)
  return (
    workflowsOf(resolved).some(({ workflow }) => workflow.steps.some(namesThem)) ||
    firstStepsOf(resolved).some(({ type }) => type === 'code' || type === 'tool')
  )
}

const handedTo = new WeakMap<ResolvedWorkflow, Step[]>()

/**
 * Whether a step is handed the watched files that started its run. The first steps are, unless the workflow finds the
 * files by itself. Otherwise they would not know which file is new, and every later run would keep their results.
 */
export function getsWatchedFiles(resolved: ResolvedWorkflow, { id }: Step): boolean {
  if (!resolved.workflow.triggers?.files?.length) return false
  const steps = entry(handedTo, resolved, () => (findsWatchedFiles(resolved) ? [] : firstStepsOf(resolved)))
  return steps.some((step) => step.id === id)
}
