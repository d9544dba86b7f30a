import { must } from '../collections/maps.ts'
import { nestedInputs, type ResolvedWorkflow } from '../run/setup.ts'
import { buildGraph, graphOf, nodeOf } from './graph.ts'
import { fileKey, insideFolder } from './paths.ts'
import { hasItem, isItemPlaceholder, keysOf, mapPlaceholders, patternOf, placeholdersIn } from './placeholders.ts'
import { areAlternatives } from './rules.ts'
import type { Step } from './schema.ts'
import { runsWorkflow } from './step.ts'

/** Lists the `workflow` steps that a step is nested in, and last the step itself. */
type StepChain = { resolved: ResolvedWorkflow; step: Step }[]

interface FileUse {
  trail: StepChain
  /** Inputs and the date are filled in. An item becomes `{{item.N}}`, where N is the depth of its step. */
  path: string
  /** This is the same for every use of one file. */
  key: string
}

type Uses = Record<'reads' | 'writes', FileUse[]>

interface RunValues {
  inputs: Record<string, string>
  date: string
  platform: string
}

/** Two steps of one workflow that nothing keeps from running at the same time. */
interface Race {
  resolved: ResolvedWorkflow
  one: string
  other: string
}

export interface Clash {
  stepId: string
  message: string
}

const idOf = (trail: StepChain): string => trail.map(({ step }) => step.id).join('/')

function usesOf(root: ResolvedWorkflow, { inputs: rootInputs, date, platform }: RunValues): Uses {
  const uses: Uses = { reads: [], writes: [] }

  function visit(resolved: ResolvedWorkflow, inputs: Record<string, string>, outer: StepChain): void {
    const known = new Map(Object.entries(inputs).map(([name, value]) => [`inputs.${name}`, value])).set('date', date)
    const filled = (text: string): string =>
      mapPlaceholders(text, (name) => known.get(name) ?? `{{${name.replace(/^item/, `item.${outer.length}`)}}}`)
    for (const step of resolved.workflow.steps) {
      const trail = [...outer, { resolved, step }]
      const use = (written: string): FileUse => {
        const path = filled(written)
        const parts = `${resolved.folder}/${insideFolder(path) ?? path}`.split(/[/\\]+/)
        return { trail, path, key: fileKey(parts.join('/'), platform) }
      }
      uses.reads.push(...step.reads.map(use))
      uses.writes.push(...step.outputs.map(({ path }) => use(path)))
      if (!runsWorkflow(step)) continue
      const inner = must(resolved.nested[step.id], `the workflow of step ${step.id}`)
      visit(inner, nestedInputs(inner, step, filled), trail)
    }
  }

  visit(root, rootInputs, [])
  return uses
}

/** Gives the two steps that contain these uses, if they could run at the same time. */
function raceOf(one: FileUse, other: FileUse): Race | undefined {
  const depth = one.trail.findIndex(({ step }, index) => step !== other.trail[index]?.step)
  const [mine, theirs] = [one.trail[depth], other.trail[depth]]
  if (!mine || !theirs) return undefined
  const { resolved } = mine
  const graph = graphOf(resolved)
  const [a, b] = [nodeOf(graph, mine.step.id), nodeOf(graph, theirs.step.id)]
  const isApart = graph.precedes(a, b) || graph.precedes(b, a) || areAlternatives(graph, a, b)
  return isApart ? undefined : { resolved, one: a.step.id, other: b.step.id }
}

/** Finds each read that could happen before a write of the same file. */
function earlyReads({ reads, writes }: Uses): (Race & { read: FileUse; write: FileUse })[] {
  if (reads.length === 0) return []
  const exact = Map.groupBy(writes, ({ key }) => key)
  const templates = writes
    .filter(({ path }) => hasItem(path))
    .map((write) => ({ write, pattern: patternOf(write.key) }))
  return reads.flatMap((read) => {
    const matching = templates.filter(({ pattern }) => pattern.test(read.key)).map(({ write }) => write)
    return [...(exact.get(read.key) ?? []), ...matching].flatMap((write) => {
      const race = raceOf(read, write)
      return race ? [{ ...race, read, write }] : []
    })
  })
}

/**
 * Adds an `after` for each read whose writer is known only once inputs are filled in or nested workflows are loaded. If
 * that would make steps wait for each other, the workflow is left unchanged and `clashesIn` refuses it.
 */
export function withReadsOrdered(root: ResolvedWorkflow, occasion: RunValues): ResolvedWorkflow {
  const races = Map.groupBy(earlyReads(usesOf(root, occasion)), ({ resolved }) => resolved)

  function orderIn(resolved: ResolvedWorkflow): Partial<ResolvedWorkflow> {
    const own = races.get(resolved)
    if (!own) return {}
    const writers = new Map(
      [...Map.groupBy(own, ({ one }) => one)].map(([id, found]) => [id, [...new Set(found.map(({ other }) => other))]]),
    )
    const steps = resolved.workflow.steps.map((step) => ({
      ...step,
      after: [...step.after, ...(writers.get(step.id) ?? [])],
    }))
    const { graph, faults } = buildGraph(steps)
    // An `after` wins over a `reads` that points the other way, with no fault.
    const keepsOrder = graphOf(resolved).nodes.every(({ step, inputs }) =>
      inputs.every(({ from }) => graph.precedes(nodeOf(graph, from.step.id), nodeOf(graph, step.id))),
    )
    if (faults.length > 0 || !keepsOrder) return {}
    return { workflow: { ...resolved.workflow, steps }, readsAfter: Object.fromEntries(writers) }
  }

  function ordered(resolved: ResolvedWorkflow): ResolvedWorkflow {
    const nested = Object.fromEntries(Object.entries(resolved.nested).map(([id, inner]) => [id, ordered(inner)]))
    return { ...resolved, ...orderIn(resolved), nested }
  }

  return races.size > 0 ? ordered(root) : root
}

/**
 * Finds steps that could use one file at the same time, in ways that validating one workflow cannot see: the paths
 * match only once inputs are filled in or case is ignored, or the steps are in different workflows of the run.
 */
export function clashesIn(root: ResolvedWorkflow, occasion: RunValues): Clash[] {
  const uses = usesOf(root, occasion)
  const writers = Map.groupBy(uses.writes, ({ key }) => key)

  function writeFault(use: FileUse): string | undefined {
    const { trail, path } = use
    const names = placeholdersIn(path)
    const forEach = trail.find(
      ({ step }, depth) =>
        step.forEach && !names.some((name) => isItemPlaceholder(name) && keysOf(name)[1] === String(depth)),
    )
    if (forEach) {
      return `would write "${path}" for every item of "${forEach.step.id}". Pass the item as an input, and put that in the path.`
    }
    if (root.workflow.maxRuns > 1 && !names.includes('run')) {
      return `writes "${path}", which runs would overwrite, since maxRuns is above 1. Put {{run}} in the path.`
    }
    const rival = writers.get(use.key)?.find((other) => other === use || raceOf(use, other))
    if (!rival || rival === use) return undefined
    return `and "${idOf(rival.trail)}" can run at the same time and both write "${path}". Put one after the other, or change a path.`
  }

  function report({ trail }: FileUse, fault: string | undefined): Clash[] {
    return fault ? [{ stepId: idOf(trail), message: `${root.file}: step "${idOf(trail)}" ${fault}` }] : []
  }

  return [
    ...uses.writes.flatMap((use) => report(use, writeFault(use))),
    ...earlyReads(uses).flatMap(({ read, write, one, other }) => {
      const remedy = `Waiting for every file would form a cycle, so say with after whether "${one}" or "${other}" goes first.`
      return report(read, `could read "${read.path}" before "${idOf(write.trail)}" writes it. ${remedy}`)
    }),
  ]
}
