import { stepAddress, stepPathOf } from '#core/run/address.ts'
import type { Handed } from '#core/run/handoff.ts'
import { createSchedule, type Due } from '#core/run/schedule.ts'
import { type Team, teamsOf } from '#core/run/setup.ts'
import { buildGraph, type Graph } from '#core/workflow/graph.ts'
import type { Step } from '#core/workflow/schema.ts'
import { nameOf } from '#core/workflow/step.ts'
import { type Budget, createBudget } from './budget.ts'
import type { LiveRun } from './live-run.ts'
import { noteOwed } from './owed.ts'
import { type Failed, runStep } from './run-step.ts'
import { createSlots } from './slots.ts'
import type { Job, Scope, Task } from './task.ts'

export function describeFailures(failures: readonly Failed[]): string {
  const [first, ...others] = failures.map(({ step, error }) => `Step "${nameOf(step)}" failed: ${error}`)
  return others.length > 0 ? `${first} (${others.length} more failed.)` : (first ?? '')
}

function ownBudget({ state }: LiveRun, { workflow }: Team, parent: Task | undefined): Budget[] {
  const usd = parent ? state.nestedBudgets.get(stepPathOf(parent.at)) : state.budgetUsd
  if (usd === undefined) return []
  const spent = (): number => (parent ? (parent.state.insideUsd ?? 0) : state.costUsd + state.listUsd)
  return [createBudget({ usd, spent, owner: parent && workflow.name, maxParallel: workflow.maxParallel })]
}

export function createScope(run: LiveRun, team: Team, inputs: Record<string, string>, parent?: Task): Scope {
  const { setup, id } = run.state
  return {
    run,
    team,
    at: parent?.at,
    place: {
      folder: team.folder,
      home: run.parts.home,
      attachments: setup.files.map(({ path }) => path),
      workflowFiles: parent?.scope.place.workflowFiles ?? teamsOf(team).map(({ file }) => file),
    },
    values: { run: id, date: setup.date, inputs },
    slots: [createSlots(team.workflow.maxParallel), ...(parent?.scope.slots ?? [])],
    budgets: [...ownBudget(run, team, parent), ...(parent?.scope.budgets ?? [])],
    handed: new Map(),
    owed: new Set(),
  }
}

/**
 * Runs a workflow's steps, each the moment that it is due. A resumed run comes through here from its start, and
 * finds in the journal all that was done. `received` goes to the steps that come after nothing.
 */
export async function runSteps(scope: Scope, received: Handed[] = []): Promise<{ graph: Graph; failures: Failed[] }> {
  const { run, handed } = scope
  const { graph } = buildGraph(scope.team.workflow.steps)
  const schedule = createSchedule(graph)
  const failures: Failed[] = []
  const reasons = new Map<Step, Handed>()
  const all = Promise.withResolvers<void>()
  let underWay = 1

  function jobFor(due: Due): Job {
    const { step } = due.node
    const by = due.sentBackBy && reasons.get(due.sentBackBy.step)
    return {
      run,
      scope,
      step,
      due,
      values: scope.values,
      before: due.node.inputs.length === 0 ? received : due.before.flatMap((node) => handed.get(node.step.id) ?? []),
      sentBack: by && { by, last: handed.get(step.id)?.outcome.result },
    }
  }

  async function take(due: Due): Promise<void> {
    const { step } = due.node
    const at = stepAddress(scope.at, step.id, due.pass)
    await run.proceed()
    if (due.skip) {
      if (!run.state.tasks.has(at)) run.append({ type: 'step.skipped', at })
      handed.delete(step.id)
      return launch(schedule.settle(due.node))
    }
    const job = jobFor(due)
    const ended = await runStep(job, at)
    if (!('outcome' in ended)) return void failures.push(ended)
    const { choice } = ended.outcome
    handed.set(step.id, ended)
    noteOwed(job, at)
    if (choice !== undefined && due.node.loops.has(choice)) reasons.set(step, ended)
    launch(schedule.settle(due.node, choice))
  }

  function done(): void {
    if (--underWay === 0) all.resolve()
  }

  function launch(dues: Due[]): void {
    underWay += dues.length
    for (const due of dues) {
      run
        .strand(() => take(due))
        .catch((error) => run.signal.aborted || all.reject(error))
        .finally(done)
    }
  }

  launch(schedule.start())
  done()
  await run.idle(all.promise)
  run.signal.throwIfAborted()
  return { graph, failures }
}
