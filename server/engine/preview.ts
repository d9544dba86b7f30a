import { must } from '#core/collections/maps.ts'
import { Refusal } from '#core/errors/refusal.ts'
import { stepAddress } from '#core/run/address.ts'
import { requestFor } from '#core/run/conversation.ts'
import { apply, fold } from '#core/run/fold.ts'
import type { Handoff } from '#core/run/handoff.ts'
import type { ModelRequest } from '#core/run/message.ts'
import { nestedInputs, type RunSetup } from '#core/run/setup.ts'
import type { TaskState } from '#core/run/state.ts'
import { sourceOf } from '#core/workflow/for-each.ts'
import { graphOf } from '#core/workflow/graph.ts'
import { fill, type Item, isItemPlaceholder, keysOf, placeholdersIn } from '#core/workflow/placeholders.ts'
import type { Step } from '#core/workflow/schema.ts'
import { nameOf, runsWorkflow, usesModel } from '#core/workflow/step.ts'
import type { Journal } from '../store/journal.ts'
import { hashOf } from '../system/hash.ts'
import { brief } from './agent/loop.ts'
import { runBeforeTurnHooks } from './agent/turn.ts'
import { surveyList } from './items/survey.ts'
import { createLiveRun } from './live-run.ts'
import { taskOf } from './run-step.ts'
import { createScope } from './scheduler.ts'
import { inputFilesOf } from './step-files.ts'
import { roleOf } from './steps/runners.ts'
import type { AgentTask, InputFile, Scope, SharedEngineState, Task } from './types.ts'

const RUN_ID = 'run-preview'

/** Makes a journal that updates its state but stores nothing. */
function unstored(setup: RunSetup, time: number): Journal {
  const state = fold(RUN_ID, [{ type: 'run.started', setup, seq: 1, time }])
  return {
    state,
    append: (body) => apply(state, { seq: state.seq + 1, time, ...body }),
    storeBlob: hashOf,
    storeFile: (bytes) => hashOf(bytes),
    alongside: () => {},
    committed: () => Promise.resolve(),
  }
}

/** Makes a dummy item with every field that the step's placeholders name. */
function anyItem(step: Step): Item {
  const fields: Record<string, unknown> = Object.create(null)
  for (const name of placeholdersIn(JSON.stringify(step)).filter(isItemPlaceholder).sort().reverse()) {
    const keys = keysOf(name).slice(1)
    keys.reduce((object, key, depth) => {
      object[key] ??= depth === keys.length - 1 ? `[${name}]` : Object.create(null)
      return object[key] as typeof fields
    }, fields)
  }
  return { value: '[each item]', fields: fields as Item['fields'] }
}

function filesOf(task: Task): InputFile[] {
  const { step, ready, values, scope } = task
  return step.reads.flatMap((read) =>
    ready.node.produced.has(read) || placeholdersIn(read).some(isItemPlaceholder)
      ? { path: fill(read, values), instead: '[The file goes here, as it is when this step starts.]' }
      : inputFilesOf({ ...task, step: { ...step, reads: [read] }, values: scope.values }),
  )
}

/** Builds a task as if the step were about to run, with a line in brackets for each thing that only a run can know. */
function taskIn(scope: Scope, stepId: string, received: Handoff[]): Task {
  const node = graphOf(scope.resolved).byId.get(stepId)
  if (!node) throw new Refusal(`There is no step "${stepId}".`, 'not-found')
  const { step, inputs } = node
  const earlier = [...new Set(inputs.map(({ from }) => from))]
  const before = earlier
    .filter((from) => from.step.id !== sourceOf(step))
    .map(
      (from): Handoff => ({ step: from.step, outcome: { result: `[What ${nameOf(from.step)} hands on goes here.]` } }),
    )
  // Only a run knows its trigger, so those placeholders are shown as they are written.
  scope.values.trigger = undefined
  const job = {
    run: scope.run,
    scope,
    step,
    ready: { node, pass: 0, skip: false, before: earlier, spent: [] },
    values: { ...scope.values, item: step.forEach && anyItem(step) },
    before: inputs.length === 0 ? received : before,
  }
  return taskOf(job, stepAddress(scope.parent?.at, stepId, 0), undefined)
}

/**
 * The first request that an agent would send, made by the code that a run uses. Nothing is stored or sent. `visit` is
 * given the task of each step on the path, and may give it a real item.
 */
export async function previewRequest(
  parts: SharedEngineState,
  setup: RunSetup,
  path: string,
  visit?: (task: Task) => Promise<void>,
): Promise<ModelRequest> {
  const run = createLiveRun(parts, unstored(setup, parts.clock.now()))
  const [first = '', ...inner] = path.split('/')
  let task = taskIn(createScope(run, setup.team, setup.inputs), first, [])
  await visit?.(task)
  for (const stepId of inner) {
    const { step, scope, values } = task
    const resolved = scope.resolved.nested[step.id]
    if (!runsWorkflow(step) || !resolved) throw new Refusal(`There is no step "${path}".`, 'not-found')
    const inputs = nestedInputs(resolved, step, (text) => fill(text, values))
    task = taskIn(createScope(run, resolved, inputs, task), stepId, task.before)
    await visit?.(task)
  }
  const { step, at } = task
  if (!usesModel(step)) throw new Refusal(`"${nameOf(step)}" uses no model, so it has no prompt.`)
  run.append({ type: 'step.started', at, definition: '' })
  try {
    task.files = task.item ? inputFilesOf(task) : filesOf(task)
    await brief(task as AgentTask, await roleOf(task as AgentTask), { id: '' })
    runBeforeTurnHooks(task as AgentTask, 0)
    return requestFor(run.state, must<TaskState>(run.state.tasks.get(at), 'the task'), 0)
  } finally {
    await task.processes.end()
  }
}

export interface StepSurvey {
  /** The first request of a typical item. */
  request: ModelRequest
  /** How many tasks the step would have. It is missing if a list that counts is made during the run. */
  count?: number
}

export async function surveyStep(parts: SharedEngineState, setup: RunSetup, path: string): Promise<StepSurvey> {
  let count: number | undefined = 1
  const request = await previewRequest(parts, setup, path, async (task) => {
    const list = await surveyList(task, (stepId) => taskIn(task.scope, stepId, []))
    count = count === undefined || list.count === undefined ? undefined : count * list.count
    if (list.typical) Object.assign(task, { item: { name: '' }, values: { ...task.values, item: list.typical } })
  })
  return { request, count }
}
