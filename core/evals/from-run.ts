// Works out a case from one task of a run, and finds the answers that a person corrected.

import { itemIndexOf, outerPathOf } from '../run/address.ts'
import { lineageOf } from '../run/lineage.ts'
import type { FieldValue } from '../run/prompt.ts'
import type { RunState, StepState, TaskState } from '../run/state.ts'
import { follows, sourceOf } from '../workflow/for-each.ts'
import { type Graph, graphOf, nodeOf } from '../workflow/graph.ts'
import { namesReadBy } from '../workflow/names-read.ts'
import { usesModel } from '../workflow/step.ts'
import { parsePath, readPath } from '../workflow/value-path.ts'
import { type CaseData, isRecord } from './case.ts'

/** A value of a step's result that a person changed in a later form. `keys` is empty for the whole result. */
export interface Correction {
  keys: (string | number)[]
  was: FieldValue
  now: FieldValue
}

/** A case scores one model step of the workflow itself. */
export function givesCases({ setup }: RunState, { step, path }: StepState): boolean {
  return setup.kind === 'workflow' && usesModel(step) && !outerPathOf(path)
}

/** A task can be a case once it has ended. A step with a list gives one for each item. */
export function canBeCase(run: RunState, { at, step, outcome, failure }: TaskState): boolean {
  const isOne = !step.step.forEach || itemIndexOf(at) !== undefined
  return givesCases(run, step) && isOne && Boolean(outcome ?? failure)
}

/** Gives a function that finds, for a task, the tasks upstream whose results it saw, by their steps' ids. */
function createTracer(run: RunState, graph: Graph): (task: TaskState) => Map<string, TaskState> {
  const { id, setup } = run
  const values = { run: id, date: setup.date, inputs: setup.inputs, trigger: { value: setup.payload } }
  const wholes = new Map(
    Array.from(run.steps, ([path, { tasks }]) => [path, tasks.filter(({ at }) => itemIndexOf(at) === undefined)]),
  )
  return (task) => {
    const own = nodeOf(graph, task.step.path)
    const latest = (path: string): TaskState | undefined =>
      wholes.get(path)?.findLast(({ startedAt }) => startedAt <= task.startedAt)
    const upstream = new Map(
      graph.nodes.flatMap((node) => {
        const found = graph.precedes(node, own) && latest(node.step.id)
        return found ? [[node.step.id, found] as const] : []
      }),
    )
    const [list, index] = [latest(task.step.path), itemIndexOf(task.at)]
    if (!list || index === undefined) return upstream
    const lists = new Map([...upstream].filter(([, { items }]) => items))
    const lineage = lineageOf({ graph, tasks: lists, values }, list, index)
    for (const [path, whole] of lists) upstream.set(path, whole.itemTasks?.[lineage.indexIn(path) ?? -1] ?? whole)
    return upstream
  }
}

/** What a task was given, apart from files. */
export function givenTo(run: RunState, task: TaskState): CaseData {
  const { message, inputs, payload, team } = run.setup
  const { step, tasks } = task.step
  const graph = graphOf(team)
  const { steps: named } = namesReadBy(step)
  const lister = graph.byId.get(sourceOf(step) ?? '')?.step
  const before = nodeOf(graph, step.id).inputs.map(({ from }) => from.step.id)
  const isRead = (id: string): boolean =>
    id === lister?.id && follows(step, lister)
      ? false
      : named === 'all' || named.has(id) || (id !== lister?.id && before.includes(id))
  const read = [...createTracer(run, graph)(task)].filter(([id]) => isRead(id))
  const list = tasks.findLast(({ items, startedAt }) => items && startedAt <= task.startedAt)
  const item = list?.items?.[itemIndexOf(task.at) ?? -1]
  return {
    message: message || undefined,
    inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
    trigger: payload,
    item: item?.value,
    continues: item?.origin?.value,
    steps:
      read.length > 0 ? Object.fromEntries(read.map(([id, { outcome }]) => [id, outcome?.result ?? null])) : undefined,
  }
}

/** By the task that gave the answer, what people changed in the forms that it filled in. */
export function correctionsIn(run: RunState): Map<TaskState, Correction[]> {
  const found = new Map<TaskState, Correction[]>()
  const trace = createTracer(run, graphOf(run.setup.team))
  const plain = (value: FieldValue): string => String(value).replaceAll('\r\n', '\n').trim()
  for (const { at, fields = [], answer } of run.prompts.values()) {
    const asking = run.tasks.get(at)
    if (!asking || outerPathOf(asking.step.path) || answer?.timedOut) continue
    for (const { id, from = '', value: was } of fields) {
      const now = answer?.fields?.[id]
      if (was === undefined || now === undefined || plain(was) === plain(now)) continue
      const [first, ...path] = parsePath(from) ?? []
      const source = trace(asking).get((first === 'item' ? sourceOf(asking.step.step) : String(first)) ?? '')
      const result = source?.outcome?.result
      const keys = path.length === 0 && isRecord(result) && id in result ? [id] : path
      // A value that the form took from a part of a list has another place in the result.
      if (!source || !canBeCase(run, source) || String(readPath(result, keys)) !== String(was)) continue
      found.set(source, [...(found.get(source) ?? []), { keys, was, now }])
    }
  }
  return found
}

/** A task's answer as a case would expect it, with the corrections put in. */
export function answerOf({ outcome }: TaskState, corrections: Correction[]): unknown {
  const holder = { answer: structuredClone(outcome?.choice ?? outcome?.result ?? '') }
  for (const { keys, now } of corrections) {
    const path = ['answer', ...keys]
    Reflect.set(Object(readPath(holder, path.slice(0, -1))), path.at(-1) ?? '', now)
  }
  return holder.answer
}
