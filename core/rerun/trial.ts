import { Refusal } from '../errors/refusal.ts'
import type { ResolvedWorkflow } from '../run/setup.ts'
import { noSuchStep } from '../workflow/fault.ts'
import { graphOf } from '../workflow/graph.ts'
import type { Step } from '../workflow/schema.ts'
import { nameOf, usesModel, withoutLoops } from '../workflow/step.ts'

/**
 * Cuts a workflow off after one step, and gives that step another model. Later steps are removed so that a trial sends
 * nothing anywhere.
 */
export function trialWorkflow(resolved: ResolvedWorkflow, path: string, model: string): ResolvedWorkflow {
  const [id = '', ...rest] = path.split('/')
  const graph = graphOf(resolved)
  const last = graph.byId.get(id)
  const inner = rest.length > 0 ? resolved.nested[id] : undefined
  if (!last || (rest.length > 0 && !inner)) throw new Refusal(noSuchStep(path, graph.byId.keys()), 'not-found')
  const { step } = last
  if (!inner && !usesModel(step)) throw new Refusal(`"${nameOf(step)}" uses no model.`)
  const tried = (inner ? { ...step, outputs: [] } : { ...withoutLoops(step), model, fallback: [] }) as Step
  const steps = graph.nodes.flatMap((node) => (node === last ? [tried] : graph.precedes(node, last) ? [node.step] : []))
  const nested = Object.fromEntries(
    Object.entries(resolved.nested).filter(([each]) => steps.some(({ id }) => id === each)),
  )
  if (inner) nested[id] = trialWorkflow(inner, rest.join('/'), model)
  return { ...resolved, workflow: { ...resolved.workflow, steps }, nested }
}
