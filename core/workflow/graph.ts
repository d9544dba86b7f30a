import { entry, must } from '../collections/maps.ts'
import { type Fault, noSuchStep, suggest } from './fault.ts'
import { filesNeededBy, follows, sourceOf } from './for-each.ts'
import { reachability, sortNodes } from './order.ts'
import { insideFolder } from './paths.ts'
import { hasItem, patternOf } from './placeholders.ts'
import type { Step } from './schema.ts'
import { choicesOf, parseAfter } from './step.ts'

export interface Input {
  from: Node
  choice?: string
  /** The key that made this edge. */
  via: 'after' | 'reads' | 'forEach'
}

export interface Node {
  index: number
  step: Step
  inputs: Input[]
  /** These steps wait for this one, either for its result or for its loops to end. */
  next: Node[]
  /** These entries of its `reads` are outputs of an earlier step. */
  produced: Set<string>
  /** For each `backTo` choice, the steps that run again. */
  loops: Map<string, Node[]>
}

export interface Graph {
  nodes: Node[]
  byId: Map<string, Node>
  /** Whether `to` is downstream of `from`. */
  precedes(from: Node, to: Node): boolean
  /** Whether `to` comes after that choice, directly or through other steps. */
  leadsTo(chooser: Node, choice: string, to: Node): boolean
}

/** Works out what waits for what. With faults, the graph is incomplete and must not be run. */
export function buildGraph(
  steps: readonly Step[],
  readsAfter: Record<string, string[]> = {},
): { graph: Graph; faults: Fault[] } {
  const nodes = steps.map(
    (step, index): Node => ({ index, step, inputs: [], next: [], produced: new Set(), loops: new Map() }),
  )
  const faults: Fault[] = []
  const heads = new Map<string, Node[]>()
  const graph: Graph = {
    nodes,
    byId: new Map(),
    precedes: () => false,
    leadsTo: (chooser, choice, to) =>
      (heads.get(`${chooser.step.id}.${choice}`) ?? []).some((head) => head === to || graph.precedes(head, to)),
  }

  /** Works out the order of the steps as linked so far. Reports a fault and gives undefined if they form a cycle. */
  function order(cause: string): Graph['precedes'] | undefined {
    const next = nodes.map((node) => node.next.map(({ index }) => index))
    const { order: sorted, cycle } = sortNodes(next)
    if (!cycle) {
      const reaches = reachability(next, sorted)
      return (from, to) => reaches(from.index, to.index)
    }
    const ids = [...cycle, ...cycle.slice(0, 1)].map((index) => steps[index]?.id).join(' → ')
    faults.push({ path: ['steps', cycle[0] ?? 0], message: `These steps form a cycle: ${ids}. ${cause}` })
    return undefined
  }

  nameSteps(graph, faults)
  linkAfter(graph, new Map(Object.entries(readsAfter)), faults)
  for (const node of nodes) {
    for (const { from, choice } of node.inputs)
      if (choice) entry(heads, `${from.step.id}.${choice}`, () => []).push(node)
  }
  if (faults.length > 0) return { graph, faults }
  graph.precedes = order('To go back to an earlier step, use a choice with backTo.') ?? graph.precedes
  if (faults.length === 0 && linkReads(graph)) {
    graph.precedes = order('Each reads a file that the one before it writes.') ?? graph.precedes
  }
  if (faults.length === 0 && linkLoops(graph, faults)) order('Each waits for a loop that cannot end without it.')
  return { graph, faults }
}

const graphs = new WeakMap<readonly Step[], Graph>()

/** Gives the graph of a workflow that has been checked. It is built once, and shared, so it must not be changed. */
export function graphOf({
  workflow: { steps },
  readsAfter,
}: {
  workflow: { steps: readonly Step[] }
  readsAfter?: Record<string, string[]>
}): Graph {
  return entry(graphs, steps, () => buildGraph(steps, readsAfter).graph)
}

function link(node: Node, input: Input): void {
  node.inputs.push(input)
  input.from.next.push(node)
}

function nameSteps({ nodes, byId }: Graph, faults: Fault[]): void {
  for (const node of nodes) {
    const { id } = node.step
    if (!byId.has(id)) byId.set(id, node)
    else faults.push({ path: ['steps', node.index, 'id'], message: `The id "${id}" is used twice. Rename one step.` })
  }
}

function linkAfter(graph: Graph, readsAfter: Map<string, string[]>, faults: Fault[]): void {
  for (const node of graph.nodes) {
    for (const [position, after] of node.step.after.entries()) {
      const { from: id, choice } = parseAfter(after)
      const from = graph.byId.get(id)
      const message = from ? choiceFault(from.step, choice) : noSuchStep(id, graph.byId.keys())
      if (message) faults.push({ path: ['steps', node.index, 'after', position], message })
      else if (from)
        link(node, { from, choice, via: readsAfter.get(node.step.id)?.includes(after) ? 'reads' : 'after' })
    }
    const source = sourceOf(node.step)
    if (source === undefined || node.inputs.some((input) => input.from.step.id === source)) continue
    const from = graph.byId.get(source)
    if (from) link(node, { from, via: 'forEach' })
    else faults.push({ path: ['steps', node.index, 'forEach', 'from'], message: noSuchStep(source, graph.byId.keys()) })
  }
}

function choiceFault(step: Step, id: string | undefined): string | undefined {
  if (id === undefined) return undefined
  const choices = choicesOf(step)
  const choice = choices.find((each) => each.id === id)
  const ids = choices.map((each) => each.id)
  if (!choice) return `Step "${step.id}" has no choice "${id}".${suggest(id, ids)}`
  return choice.backTo && `"${step.id}.${id}" goes back to "${choice.backTo}", so no step can come after it.`
}

/** Maps each normalised path to the steps that declare it as an output. */
export function writersByPath(nodes: readonly Node[]): Map<string, Node[]> {
  const writers = new Map<string, Node[]>()
  for (const node of nodes) {
    for (const { path } of node.step.outputs) entry(writers, insideFolder(path) ?? path, () => []).push(node)
  }
  return writers
}

function linkReads(graph: Graph): boolean {
  const readers = graph.nodes.filter((node) => filesNeededBy(node.step).length > 0)
  if (readers.length === 0) return false
  const writers = writersByPath(graph.nodes)
  // Only an item placeholder can match any name. The others have values when a run starts, and `withReadsOrdered`
  // orders those reads then.
  const templates = [...writers]
    .filter(([path]) => hasItem(path))
    .map(([path, nodes]) => ({ pattern: patternOf(path), nodes }))
  for (const node of readers) {
    const linked = new Set([node, ...node.inputs.map((input) => input.from)])
    for (const read of filesNeededBy(node.step)) {
      const path = insideFolder(read) ?? read
      if (writers.get(path)?.some((from) => from !== node && !graph.precedes(node, from))) node.produced.add(read)
      const matching = templates.flatMap(({ pattern, nodes }) => (pattern.test(path) ? nodes : []))
      for (const from of [...(writers.get(path) ?? []), ...matching]) {
        if (!linked.has(from) && !graph.precedes(node, from)) link(node, { from, via: 'reads' })
        linked.add(from)
      }
    }
  }
  return true
}

function linkLoops(graph: Graph, faults: Fault[]): boolean {
  const loops: { chooser: Node; body: Set<Node>; path: Fault['path'] }[] = []
  for (const chooser of graph.nodes) {
    for (const [position, { id, backTo }] of choicesOf(chooser.step).entries()) {
      if (backTo === undefined) continue
      const path = ['steps', chooser.index, 'choices', position, 'backTo']
      const start = graph.byId.get(backTo)
      if (!start || !graph.precedes(start, chooser)) {
        const late = `backTo must name a step that comes before "${chooser.step.id}", and "${backTo}" does not.`
        faults.push({ path, message: start ? late : noSuchStep(backTo, graph.byId.keys()) })
        continue
      }
      const body = new Set([start, chooser])
      for (const node of body) for (const next of node.next) if (graph.precedes(next, chooser)) body.add(next)
      chooser.loops.set(id, [...body])
      loops.push({ chooser, body, path })
    }
  }

  // From the largest loop inwards, every step of a loop must sit in the same enclosing loops.
  const enclosing = new Map<Node, typeof loops>()
  for (const loop of loops.toSorted((a, b) => b.body.size - a.body.size)) {
    const met = new Set([...loop.body].flatMap((node) => enclosing.get(node) ?? []))
    const clash = [...met].find((other) => other.chooser !== loop.chooser && !loop.body.isSubsetOf(other.body))
    if (clash) {
      const [one, other] = [loop, clash].map(({ chooser }) => chooser.step.id)
      faults.push({
        path: loop.path,
        message: `The loops of "${one}" and "${other}" overlap. Put one inside the other.`,
      })
      return false
    }
    for (const node of loop.body) entry(enclosing, node, () => []).push(loop)
  }

  const waits = loops.map(({ chooser, body }) => ({
    chooser,
    outside: [...body].flatMap((node) => node.next.filter((next) => !body.has(next))),
  }))
  for (const { chooser, outside } of waits) {
    for (const node of new Set(outside).difference(new Set(chooser.next))) chooser.next.push(node)
  }
  return loops.length > 0
}

/** The choices of `from` that `node` comes after. It is undefined if `node` comes after it whatever it chooses. */
export function choicesAwaited(node: Node, from: Node): string[] | undefined {
  const edges = node.inputs.filter((input) => input.from === from)
  const choices = edges.flatMap(({ choice }) => choice ?? [])
  return choices.length > 0 && choices.length === edges.length ? choices : undefined
}

/** The steps whose items this step's items continue, from the nearest to the one that made the list. */
export function stagesBefore(graph: Graph, { step }: Node): Node[] {
  const source = graph.byId.get(sourceOf(step) ?? '')
  return source && follows(step, source.step) ? [source, ...stagesBefore(graph, source)] : []
}

export function nodeOf(graph: Graph, id: string): Node {
  return must(graph.byId.get(id), `step "${id}"`)
}
