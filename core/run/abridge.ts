// In a long run, a window holds only a summary of each completed task. It fetches the transcript that it shows.

import type { RunEvent, TaskSummary } from './events.ts'
import { screenshotsIn } from './screenshots.ts'
import type { CallState, RunState, TaskState } from './state.ts'
import { type Gap, gapsOf, spansOf } from './timeline.ts'

/** A run with more events than this is long. */
export const WHOLE_EVENTS = 1000

const DETAIL = /^(?:agent\.(?:told|read)|turn\.|tool\.|script\.|compacted)/

/** A chat always shows its replies whole. */
export function isLongRun({ seq, setup }: RunState): boolean {
  return seq > WHOLE_EVENTS && setup.kind === 'workflow'
}

function isLastCall({ turns }: TaskState, call: CallState): boolean {
  return turns.at(-1)?.calls.at(-1) === call
}

/** The Files tab reads writes and commands, a card shows screenshots, and the last call may hold the task's result. */
function isNeeded(task: TaskState, call: CallState | undefined): call is CallState {
  if (!call) return false
  const kind = call.effect?.kind
  const hasScreenshot = screenshotsIn(call.result?.parts ?? [], kind).length > 0
  return Boolean(call.change) || kind === 'command' || hasScreenshot || isLastCall(task, call)
}

function withoutText<T extends Pick<CallState, 'result' | 'data'>>(call: T): T {
  const { result } = call
  const parts = result?.parts.filter(({ type }) => type === 'image')
  return { ...call, data: undefined, result: result && { ...result, parts } }
}

function summaryOf(task: TaskState, gaps: readonly Gap[]): TaskSummary {
  const { summary, costUsd, endedAt = 0 } = task
  if (summary) return summary
  const spans = spansOf(task, endedAt, gaps)
  return { costUsd, spans: spans.map(({ kind, start, end, label }) => [kind, endedAt - start, end - start, label]) }
}

function abridged(run: RunState, event: RunEvent, gaps: readonly Gap[]): RunEvent | undefined {
  const task = 'at' in event && event.at !== undefined ? run.tasks.get(event.at) : undefined
  if (task?.status !== 'completed' || task.turns.length === 0) return event
  if (event.type === 'step.finished') return event.summary ? event : { ...event, summary: summaryOf(task, gaps) }
  if (event.type === 'turn.finished' && event.turn === task.turns.length - 1) return event
  if (!('call' in event)) return DETAIL.test(event.type) ? undefined : event
  const call = task.turns[event.turn]?.calls[event.call]
  if (event.type === 'tool.progress' || !isNeeded(task, call)) return undefined
  return event.type === 'tool.finished' && !isLastCall(task, call) ? withoutText(event) : event
}

/**
 * Leaves out the turns and calls of the tasks that `run` has completed, and puts a summary in each one's last event.
 * The events next to an idle stretch stay, because the timeline takes its start and end from them.
 */
export function abridge(run: RunState, events: readonly RunEvent[]): RunEvent[] {
  const gaps = gapsOf(events)
  const bordersIdleness = (index: number): boolean =>
    events[index + 1]?.type === 'run.ended' || events[index - 1]?.type === 'run.parked'
  return events.flatMap((event, index) => abridged(run, event, gaps) ?? (bordersIdleness(index) ? event : []))
}

/** Takes out of a completed task what `abridge` takes out of its events. */
export function abridgeTask(task: TaskState, gaps: readonly Gap[]): void {
  if (task.status !== 'completed' || task.turns.length === 0) return
  task.summary = summaryOf(task, gaps)
  task.scripts = undefined
  const turns: TaskState['turns'] = []
  for (const [index, turn] of task.turns.entries()) {
    const calls: CallState[] = []
    for (const [place, call] of turn?.calls.entries() ?? [])
      if (isNeeded(task, call)) calls[place] = isLastCall(task, call) ? call : withoutText(call)
    if (index === task.turns.length - 1) turns[index] = { told: [], reply: turn?.reply, calls }
    else if (calls.length > 0) turns[index] = { told: [], calls }
  }
  task.turns = turns
}
