import { entry } from '../collections/maps.ts'
import { type Graph, graphOf } from '../workflow/graph.ts'
import { type Address, itemIndexOf, parentOf } from './address.ts'
import type { RunEvent, Span } from './events.ts'
import type { ResolvedWorkflow } from './setup.ts'
import type { RunState, StepState, TaskState } from './state.ts'

/** One row of the timeline: a step over all its passes and attempts, or one of its items. */
export interface Lane {
  step: StepState
  tasks: TaskState[]
}

/** A time during which the run had ended, before it was resumed. */
export interface Gap {
  start: number
  end: number
  status: string
}

export function lanesOf(run: RunState): Lane[] {
  return [...run.steps.values()].flatMap((step) => {
    const lanes = new Map<string, Lane>([['', { step, tasks: [] }]])
    for (const task of step.tasks) {
      const items = task.at.match(/#\d+/g)?.join('') ?? ''
      entry(lanes, items, () => ({ step, tasks: [] })).tasks.push(task)
    }
    return [...lanes.values()]
  })
}

/** What a task spent its time on, in order. What is still going on ends at `now`. */
export function spansOf(task: TaskState, now: number, gaps: readonly Gap[]): Span[] {
  if (task.summary) {
    return task.summary.spans.map(([kind, agoMs, ms, label]) => {
      const start = (task.endedAt ?? 0) - agoMs
      return { kind, start, end: start + ms, label }
    })
  }
  const spans: Span[] = []
  const last = task.endedAt ?? now
  const questions = [...task.prompts.values()].filter(({ kind }) => kind !== 'permission')
  let idleSince = task.startedAt
  for (const [index, turn] of task.turns.entries()) {
    if (!turn) continue
    const { reply, calls } = turn
    if (reply) {
      spans.push({ kind: 'model', start: reply.time - reply.ms, end: reply.time, label: `Model call ${index + 1}` })
      idleSince = reply.time
    }
    for (const call of calls) {
      if (call?.intendedAt === undefined) continue
      const start = call.intendedAt
      const end = Math.min(call.finishedAt ?? last, gaps.find((gap) => gap.start >= start)?.start ?? now)
      // Once a call has asked a question, the rest of its time counts as waiting.
      const asked = questions.find(({ openedAt }) => openedAt >= start && openedAt < end)
      spans.push({ kind: 'tool', start, end: asked?.openedAt ?? end, label: call.subject ?? call.name ?? '' })
      idleSince = Math.max(idleSince, end)
    }
  }
  for (const { openedAt, answeredAt = last, kind } of task.prompts.values()) {
    spans.push({
      kind: 'wait',
      start: openedAt,
      end: answeredAt,
      label: kind === 'permission' ? 'Permission' : 'Waited for you',
    })
    idleSince = Math.max(idleSince, answeredAt)
  }
  if (task.status === 'running' && task.model && idleSince < now) {
    spans.push({ kind: 'model', start: idleSince, end: now, label: 'Model call, unfinished' })
  }
  return spans.sort((a, b) => a.start - b.start)
}

export function gapsOf(events: readonly RunEvent[]): Gap[] {
  const gaps: Gap[] = []
  for (const [index, event] of events.entries()) {
    if (event.type !== 'run.resumed') continue
    let ending = index - 1
    while (ending > 0 && events[ending]?.type !== 'run.ended') ending--
    const ended = events[ending]
    if (ended?.type !== 'run.ended') continue
    // A crash is journaled only when the server next starts, so the gap begins at the event before it.
    const start = (ended.status === 'interrupted' ? events[ending - 1] : ended)?.time ?? ended.time
    gaps.push({ start, end: event.time, status: ended.status })
  }
  return gaps
}

/** The chain of tasks, each waiting on the one before, that decided when the run ended. First to last. */
export function criticalPathOf(run: RunState): TaskState[] {
  const order = new Map<TaskState, number>()
  const children = new Map<Address | undefined, TaskState[]>()
  /** The passes and attempts of one step or item, in order, under one parent. */
  const lines = new Map<string, TaskState[]>()
  const lineKey = (at: Address, stepId: string): string => `${parentOf(at)} ${itemIndexOf(at) ?? stepId}`
  for (const task of run.tasks.values()) {
    if (task.status === 'skipped') continue
    order.set(task, order.size)
    entry(children, parentOf(task.at), () => []).push(task)
    entry(lines, lineKey(task.at, task.step.step.id), () => []).push(task)
  }
  const placeOf = (task: TaskState): number => order.get(task) ?? 0
  const endOf = (task: TaskState): number => task.endedAt ?? Number.MAX_SAFE_INTEGER
  const lastToEnd = (tasks: TaskState[] = []): TaskState | undefined =>
    tasks.reduce<TaskState | undefined>(
      (last, task) => (!last || (endOf(task) - endOf(last) || placeOf(task) - placeOf(last)) > 0 ? task : last),
      undefined,
    )

  const causes = new Map<ResolvedWorkflow, Map<string, string[]>>()
  function before(task: TaskState): TaskState | undefined {
    const { step, resolved } = task.step
    const known = entry(causes, resolved, () => causesIn(graphOf(resolved)))
    const ids = itemIndexOf(task.at) === undefined ? (known.get(step.id) ?? []) : [step.id]
    const candidates = ids.flatMap((id) => {
      const line = lines.get(lineKey(task.at, id)) ?? []
      // The search only moves back in time, so tasks that started later can be dropped.
      while (line.length > 0 && placeOf(line.at(-1) ?? task) >= placeOf(task)) line.pop()
      return line.at(-1) ?? []
    })
    return lastToEnd(candidates)
  }

  function chainIn(parent: Address | undefined): TaskState[] {
    const chain: TaskState[] = []
    for (let task = lastToEnd(children.get(parent)); task; task = before(task)) chain.push(task)
    return chain.reverse().flatMap((task) => (children.has(task.at) ? chainIn(task.at) : [task]))
  }
  return chainIn(undefined)
}

/**
 * For each step's id, the steps whose end can start it: itself, its inputs, and the steps whose choices loop back over
 * it.
 */
function causesIn({ nodes }: Graph): Map<string, string[]> {
  const causes = new Map(nodes.map(({ step }) => [step.id, [step.id]]))
  for (const { step, next, loops } of nodes) {
    for (const node of [next, ...loops.values()].flat()) causes.get(node.step.id)?.push(step.id)
  }
  return causes
}
