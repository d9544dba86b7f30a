import { type ResolvedWorkflow, workflowsOf } from '../run/setup.ts'
import { getsWatchedFiles, listsAll } from '../triggers/watched-steps.ts'
import { graphOf, type Node } from '../workflow/graph.ts'
import { namesReadBy } from '../workflow/names-read.ts'
import type { Step } from '../workflow/schema.ts'

/**
 * The ids of the steps that work only on what a trigger delivered. The next delivery adds to their work, and does not
 * replace it. A step that lists files or rows sees all of them each time, so it and those after it are not among these.
 */
export function perDeliverySteps(resolved: ResolvedWorkflow): Set<string> {
  const readsTrigger = (step: Step): boolean => {
    const nested = resolved.nested[step.id]
    const inner = nested ? workflowsOf(nested).flatMap(({ workflow }) => workflow.steps) : []
    return getsWatchedFiles(resolved, step) || [step, ...inner].some((each) => namesReadBy(each).roots.has('trigger'))
  }
  const { nodes, precedes } = graphOf(resolved)
  const readers = nodes.filter(({ step }) => readsTrigger(step))
  const listers = nodes.filter(({ step }) => listsAll(step))
  const follows = (node: Node, some: Node[]): boolean => some.some((each) => each === node || precedes(each, node))
  return new Set(nodes.filter((node) => follows(node, readers) && !follows(node, listers)).map(({ step }) => step.id))
}
