import { join } from 'node:path'
import { entry } from '#core/collections/maps.ts'
import { type Address, stepAddress, stepPathOf } from '#core/run/address.ts'
import { type Handoff, withChoices } from '#core/run/handoff.ts'
import { createSchedule, type ReadyStep } from '#core/run/schedule.ts'
import { type ResolvedWorkflow, workflowsOf } from '#core/run/setup.ts'
import { attemptsAt, type RunState, type TaskState } from '#core/run/state.ts'
import { choicesAwaited, type Graph, graphOf, type Node, stagesBefore } from '#core/workflow/graph.ts'
import type { Step } from '#core/workflow/schema.ts'
import { type Budget, createBudget } from './budget.ts'
import type { Failed } from './failure.ts'
import { withEarlierFiles } from './loop-files.ts'
import { recordDirOf } from './record.ts'
import { runStep } from './run-step.ts'
import { withSample } from './sample.ts'
import { createSlots } from './slots.ts'
import type { Job, LiveRun, Scope, Task } from './types.ts'
import { noteUnwrittenOutputs } from './unwritten-outputs.ts'
import { runValuesOf, stepValuesOf } from './values.ts'

function ownBudget({ state }: LiveRun, { workflow }: ResolvedWorkflow, parent: Task | undefined): Budget[] {
  const usd = parent ? state.nestedBudgets.get(stepPathOf(parent.at)) : state.budgetUsd
  if (usd === undefined) return []
  const spent = (): number => (parent ? (parent.state.insideUsd ?? 0) : state.costUsd + state.listUsd)
  return [createBudget({ usd, spent, owner: parent && workflow.name, maxParallel: workflow.maxParallel })]
}

function sharedBudgets(run: LiveRun): Budget[] {
  return run.state.setup.evaluation ? run.parts.extensions.flatMap((each) => each.budget?.(run) ?? []) : []
}

export function createScope(
  run: LiveRun,
  resolved: ResolvedWorkflow,
  inputs: Record<string, string>,
  parent?: Task,
): Scope {
  const { setup } = run.state
  const values = runValuesOf(run.state, inputs)
  return {
    run,
    resolved,
    parent,
    fileScope: {
      folder: resolved.folder,
      home: run.parts.home,
      attachments: setup.files.map(({ path }) => path),
      handoffs: join(recordDirOf(run.parts.home, run.state.id), 'handoffs'),
      workflowFiles: parent?.scope.fileScope.workflowFiles ?? workflowsOf(resolved).map(({ file }) => file),
    },
    values,
    slots: [createSlots(resolved.workflow.maxParallel), ...(parent?.scope.slots ?? [])],
    budgets: [...ownBudget(run, resolved, parent), ...(parent?.scope.budgets ?? sharedBudgets(run))],
    handoffs: new Map(),
    lists: { graph: graphOf(resolved), tasks: new Map(), values },
    flows: new Map(),
    unwritten: parent?.scope.unwritten ?? new Set(),
    scheduler: { createScope, runSteps, runStep },
  }
}

/** Gives the last attempt of a step's last pass, inside a `workflow` step that has finished. */
function lastPassIn(state: RunState, within: Address, stepId: string): TaskState | undefined {
  let pass = 0
  while (state.tasks.has(stepAddress(within, stepId, pass + 1))) pass++
  return attemptsAt(state, stepAddress(within, stepId, pass)).at(-1)
}

/**
 * Runs each step of a workflow as soon as it is ready. A resumed run comes through here from its start, and finds its
 * finished work in the journal. In a nested workflow, the first steps get the outer step's input, and every step is
 * told why a loop sent the outer step back.
 */
export async function runSteps(scope: Scope): Promise<{ graph: Graph; failures: Failed[] }> {
  const { run, handoffs, lists, flows, parent } = scope
  const { graph } = lists
  run.expectTasks(graph.nodes.length)
  const schedule = createSchedule(graph)
  const failures: Failed[] = []
  const reasons = new Map<Step, Handoff>()
  /** The latest pass of each step, which gives its failure once it has ended. */
  const passes = new Map<Node, Promise<Failed | undefined>>()
  const all = Promise.withResolvers<void>()
  let underWay = 1

  function sentBackOf({ node: { step }, pass, sentBackBy }: ReadyStep): Job['sentBack'] {
    const by = sentBackBy && reasons.get(sentBackBy.step)
    if (by) return { by, last: attemptsAt(run.state, stepAddress(parent?.at, step.id, pass - 1)).at(-1) }
    const outer = parent?.sentBack
    return outer && { by: outer.by, last: outer.last && lastPassIn(run.state, outer.last.at, step.id) }
  }

  async function sourcesEnded(node: Node): Promise<Failed | undefined> {
    const [source] = stagesBefore(graph, node)
    const pass = source && passes.get(source)
    return pass && run.idle(pass)
  }

  function jobFor(ready: ReadyStep): Job {
    const { node } = ready
    const { step } = node
    const received = parent?.before ?? []
    const narrowed = new Map<Handoff, Handoff>()
    function handoffOf(id: string): Handoff | undefined {
      const [all, from] = [handoffs.get(id), graph.byId.get(id)]
      return all?.list && from ? entry(narrowed, all, () => withChoices(all, choicesAwaited(node, from))) : all
    }
    // In a replay, a step that never started in the recording waits for the whole list, as it did then.
    const mayFollow = ({ step: { id } }: Node): boolean =>
      run.parts.standIn?.has(stepAddress(parent?.at, id, 0)) ?? true
    return {
      run,
      scope,
      step,
      ready,
      handoffOf,
      values: stepValuesOf(scope, graph, node, handoffOf),
      before: node.inputs.length === 0 ? received : ready.before.flatMap((from) => handoffOf(from.step.id) ?? []),
      onListed: () => launch(schedule.open(node, mayFollow)),
      sourcesEnded: () => sourcesEnded(node),
      sentBack: sentBackOf(ready),
    }
  }

  async function take(ready: ReadyStep): Promise<Failed | undefined> {
    const { step } = ready.node
    lists.tasks.delete(step.id)
    flows.delete(step.id)
    const at = stepAddress(parent?.at, step.id, ready.pass)
    await run.proceed()
    if (ready.skip) {
      const failed = await sourcesEnded(ready.node)
      if (failed) return failed
      if (!run.state.tasks.has(at)) run.append({ type: 'step.skipped', at })
      handoffs.delete(step.id)
      if (ready.afterCondition) noteUnwrittenOutputs(jobFor(ready), at)
      return void launch(schedule.settle(ready.node))
    }
    const job = withSample(jobFor(ready))
    const ended = await runStep(job, at)
    // A step that was kept from an earlier run has not waited for the one that it follows.
    const failedSource = step.forEach && (await sourcesEnded(ready.node))
    if (failedSource) return failedSource
    if ('skipped' in ended) {
      handoffs.delete(step.id)
      noteUnwrittenOutputs(job, at)
      return void launch(schedule.skip(ready.node))
    }
    if (!('outcome' in ended)) {
      failures.push(ended)
      return ended
    }
    const { choice, choices } = ended.outcome
    const last = ended.list && attemptsAt(run.state, at).at(-1)
    if (last) lists.tasks.set(step.id, last)
    handoffs.set(step.id, withEarlierFiles(scope, ended))
    noteUnwrittenOutputs(job, at)
    if (choice !== undefined && ready.node.loops.has(choice)) reasons.set(step, ended)
    return void launch(schedule.settle(ready.node, choice ?? choices))
  }

  function done(): void {
    if (--underWay === 0) all.resolve()
  }

  function launch(readySteps: ReadyStep[]): void {
    underWay += readySteps.length
    for (const ready of readySteps) {
      const pass = run.spawn(() => take(ready))
      passes.set(ready.node, pass)
      pass.catch((error) => run.signal.aborted || all.reject(error)).finally(done)
    }
  }

  launch(schedule.start())
  done()
  await run.idle(all.promise)
  run.signal.throwIfAborted()
  return { graph, failures }
}
