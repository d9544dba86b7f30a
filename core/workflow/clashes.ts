import { entry, must } from '../collections.ts'
import { nestedInputs, type Team } from '../run/setup.ts'
import { buildGraph, type Graph, nodeOf } from './graph.ts'
import { fileKey, insideFolder } from './paths.ts'
import { mapPlaceholders, placeholdersIn } from './placeholders.ts'
import { areAlternatives } from './rules.ts'
import type { Step } from './schema.ts'

/** The `workflow` steps that a step runs inside, and last the step itself. */
type Trail = { team: Team; step: Step }[]

interface Use {
  trail: Trail
  /** With inputs and the date filled in. An item reads `{{item.N}}`, where N is the place of its step in the trail. */
  path: string
  /** The same for every use of one file. */
  key: string
}

interface Occasion {
  inputs: Record<string, string>
  date: string
  platform: string
}

export interface Clash {
  stepId: string
  message: string
}

const idOf = (trail: Trail): string => trail.map(({ step }) => step.id).join('/')

function usesOf(root: Team, { inputs: rootInputs, date, platform }: Occasion): Record<'reads' | 'writes', Use[]> {
  const uses = { reads: [] as Use[], writes: [] as Use[] }

  function visit(team: Team, inputs: Record<string, string>, around: Trail): void {
    const known = new Map(Object.entries(inputs).map(([name, value]) => [`inputs.${name}`, value])).set('date', date)
    const filled = (text: string): string =>
      mapPlaceholders(text, (name) => known.get(name) ?? `{{${name.replace(/^item/, `item.${around.length}`)}}}`)
    for (const step of team.workflow.steps) {
      const trail = [...around, { team, step }]
      const use = (written: string): Use => {
        const path = filled(written)
        const parts = `${team.folder}/${insideFolder(path) ?? path}`.split(/[/\\]+/)
        return { trail, path, key: fileKey(parts.join('/'), platform) }
      }
      uses.reads.push(...step.reads.map(use))
      uses.writes.push(...step.outputs.map(({ path }) => use(path)))
      if (step.type !== 'workflow') continue
      const inner = must(team.nested[step.id], `the workflow of step ${step.id}`)
      visit(inner, nestedInputs(inner, step, filled), trail)
    }
  }

  visit(root, rootInputs, [])
  return uses
}

/**
 * Steps that could use one file at the same time, where no single file shows it: the paths meet only once the inputs
 * are filled in or case is ignored, or the steps are in different workflows of the run.
 */
export function clashesIn(root: Team, occasion: Occasion): Clash[] {
  const { reads, writes } = usesOf(root, occasion)
  const writers = Map.groupBy(writes, ({ key }) => key)
  const graphs = new Map<Team, Graph>()

  /** The two steps of one workflow that hold these uses, if nothing keeps them from running at the same time. */
  function race(one: Use, other: Use): [string, string] | undefined {
    const depth = one.trail.findIndex(({ step }, index) => step !== other.trail[index]?.step)
    const [mine, theirs] = [one.trail[depth], other.trail[depth]]
    if (!mine || !theirs) return undefined
    const graph = entry(graphs, mine.team, () => buildGraph(mine.team.workflow.steps).graph)
    const [a, b] = [nodeOf(graph, mine.step.id), nodeOf(graph, theirs.step.id)]
    const isApart = graph.precedes(a, b) || graph.precedes(b, a) || areAlternatives(graph, a, b)
    return isApart ? undefined : [a.step.id, b.step.id]
  }

  function writeFault(use: Use): string | undefined {
    const { trail, path } = use
    const names = placeholdersIn(path)
    const batch = trail.find(
      ({ step }, depth) => step.forEach && !names.some((name) => `${name}.`.startsWith(`item.${depth}.`)),
    )
    if (batch) {
      return `would write "${path}" for every item of "${batch.step.id}". Pass the item as an input, and put that in the path.`
    }
    if (root.workflow.maxRuns > 1 && !names.includes('run')) {
      return `writes "${path}", which runs would overwrite, since maxRuns is above 1. Put {{run}} in the path.`
    }
    const rival = writers.get(use.key)?.find((other) => other === use || race(use, other))
    if (!rival || rival === use) return undefined
    return `and "${idOf(rival.trail)}" can run at the same time and both write "${path}". Put one after the other, or change a path.`
  }

  function readFault(use: Use): string | undefined {
    for (const writer of writers.get(use.key) ?? []) {
      const [reader, first] = race(use, writer) ?? []
      if (reader)
        return `could read "${use.path}" before "${idOf(writer.trail)}" writes it. Put "${reader}" after "${first}".`
    }
    return undefined
  }

  function report({ trail }: Use, fault: string | undefined): Clash[] {
    return fault ? [{ stepId: idOf(trail), message: `${root.file}: step "${idOf(trail)}" ${fault}` }] : []
  }

  return [
    ...writes.flatMap((use) => report(use, writeFault(use))),
    ...reads.flatMap((use) => report(use, readFault(use))),
  ]
}
