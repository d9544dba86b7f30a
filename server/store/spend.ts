import type { Charge, RunEvent } from '#core/run/events.ts'
import type { RunState, TaskState } from '#core/run/state.ts'
import { nameOf } from '#core/workflow/step.ts'
import { localDate } from '../system/clock.ts'
import { sqlOf } from './connection.ts'
import type { Store } from './store.ts'

const SUMS = 'calls unpriced input cacheRead cacheWrite output costUsd listUsd cacheSavedUsd completed failed ms'.split(
  ' ',
)
const NO_CHARGE = [0, 0, 0, 0, 0, 0, 0, 0, 0]

function figuresOf({ tokens, costUsd, listUsd = 0, cacheSavedUsd = 0 }: Charge): number[] {
  const { input, cacheRead, cacheWrite, output } = tokens
  return [
    1,
    Number(costUsd === null),
    input,
    cacheRead,
    cacheWrite,
    output,
    costUsd ?? 0,
    listUsd,
    cacheSavedUsd,
    0,
    0,
    0,
  ]
}

/** Gives what an event adds to the sums, if it is a model call or the end of an agent's task. */
function sumsOf(event: RunEvent, task: TaskState): number[] | undefined {
  if (event.type === 'step.finished' || event.type === 'step.failed') {
    const ends = event.type === 'step.finished' ? [1, 0] : [0, 1]
    return task.kept ? undefined : [...NO_CHARGE, ...ends, Math.max(0, event.time - task.startedAt)]
  }
  if (event.type === 'turn.finished' || event.type === 'turn.broken') return figuresOf(event)
  return event.type === 'compacted' && event.charge ? figuresOf(event.charge) : undefined
}

interface Addition {
  day: string
  task: TaskState
  sums: number[]
}

/** Neighbouring events mostly add to the same row, so they are summed first. */
function additionsOf(run: RunState, events: readonly RunEvent[]): Addition[] {
  const additions: Addition[] = []
  for (const event of events) {
    const task = 'at' in event && event.at ? run.tasks.get(event.at) : undefined
    const sums = task?.model && sumsOf(event, task)
    if (!sums) continue
    const day = localDate(event.time)
    const last = additions.at(-1)
    if (last?.day === day && last.task.step === task.step && last.task.model === task.model)
      last.sums = last.sums.map((sum, index) => sum + (sums[index] ?? 0))
    else additions.push({ day, task, sums })
  }
  return additions
}

/** Adds a run's new events to the sums in `Spend`. Runs inside their commit. */
export function openSpend(store: Store): (run: RunState, events: readonly RunEvent[]) => void {
  const upsert = sqlOf(store).prepare(`
    INSERT INTO Spend (day, workflow, step, model, workflowName, stepName, ${SUMS.join()})
    VALUES (?, ?, ?, ?, ?, ?, ${SUMS.map(() => '?').join()})
    ON CONFLICT DO UPDATE SET workflowName = excluded.workflowName, stepName = excluded.stepName,
      ${SUMS.map((name) => `${name} = ${name} + excluded.${name}`).join()}`)

  return (run, events) => {
    const { kind, team: resolved } = run.setup
    for (const { day, task, sums } of additionsOf(run, events)) {
      const workflow = kind === 'workflow' ? `${resolved.file}\n${resolved.workflow.id}` : kind
      // A chat's name is the person's own words, which must not remain here once the chat is deleted.
      const names = kind === 'workflow' ? [resolved.workflow.name, nameOf(task.step.step)] : [kind, kind]
      upsert.run(day, workflow, task.step.path, task.model, ...names, ...sums)
    }
  }
}
