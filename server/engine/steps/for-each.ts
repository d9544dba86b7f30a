import { must } from '#core/collections/maps.ts'
import { itemAddress } from '#core/run/address.ts'
import type { Outcome } from '#core/run/events.ts'
import { gather, itemName } from '#core/run/items.ts'
import { type Lineage, lineageOf } from '#core/run/lineage.ts'
import { allNotVerified } from '#core/run/not-verified.ts'
import { jsonLength } from '#core/run/size.ts'
import type { TaskState } from '#core/run/state.ts'
import { count } from '#core/text/format.ts'
import { follows, sourceOf } from '#core/workflow/for-each.ts'
import { choicesAwaited } from '#core/workflow/graph.ts'
import { choicesOf, nameOf, runsWorkflow } from '#core/workflow/step.ts'
import { type Failed, StepFailure } from '../failure.ts'
import { itemJob } from '../items/item-job.ts'
import { createOutputCheck, listItems } from '../items/list.ts'
import { createPool, type Stage } from '../items/pool.ts'
import type { Flow, Task } from '../types.ts'

const MAX_CHARACTERS = 400_000_000

/** The `forEach` whose items this one continues, one for one. */
function followedBy({ scope, step }: Task): TaskState | undefined {
  const source = scope.lists.tasks.get(sourceOf(step) ?? '')
  return source && follows(step, source.step.step) ? source : undefined
}

async function journalItems(task: Task, source: TaskState | undefined): Promise<void> {
  const { run, at, step, scope } = task
  const items = source ? [] : await listItems(task)
  // A clash is refused before any item costs anything. That of an item which follows another shows as it starts.
  if (step.outputs.length > 0 || runsWorkflow(step)) {
    const check = createOutputCheck(task)
    const list = { ...task.state, items }
    for (const index of items.keys())
      check(items, index, itemJob(task, items, index, lineageOf(scope.lists, list, index)).values)
  }
  run.append({ type: 'step.items', at, items, follows: source?.at })
  if (task.state.items?.length === 0) {
    const { files, rows, from } = step.forEach ?? {}
    const text = `"${nameOf(step)}" found no items in ${files ?? rows ?? `"${from}"`}.`
    run.append({ type: 'attention', at, kind: 'no-items', text })
  }
}

/** An item is skipped if one that it continues has no result, or if its own item did not take an awaited choice. */
function isDue({ scope, ready }: Task, { predecessors, indexIn }: Lineage): boolean {
  if (predecessors.some(({ list, index }) => !list.itemTasks?.[index]?.outcome)) return false
  return ready.before.every((node) => {
    const [awaited, index] = [choicesAwaited(ready.node, node), indexIn(node.step.id)]
    if (!awaited || index === undefined) return true
    return awaited.includes(scope.lists.tasks.get(node.step.id)?.itemTasks?.[index]?.outcome?.choice ?? '')
  })
}

interface Ends {
  failures: (Failed & { index: number })[]
  outside: boolean
}

/** Runs each item once its predecessor has ended, and lets the steps that follow this one begin meanwhile. */
async function runItems(task: Task, source: TaskState | undefined): Promise<Ends> {
  const { run, at, scope, step, state } = task
  const items = must(state.items, 'the items')
  run.expectTasks(items.length)
  const upstream = source && scope.flows.get(source.step.step.id)
  const pool = upstream?.pool ?? createPool(run, scope.resolved.workflow.maxParallel)
  const flow: Flow = { pool, ended: [], followers: [] }
  const ends: Ends = { failures: [], outside: false }
  const checkOutputs = source && createOutputCheck(task)
  const all = Promise.withResolvers<void>()
  let broken: { error: unknown } | undefined

  async function runItem(index: number, makeRoom: () => void): Promise<void> {
    const address = itemAddress(at, index)
    const lineage = lineageOf(scope.lists, state, index)
    const known = run.state.tasks.get(address)
    if ((!known || known.status === 'skipped') && !isDue(task, lineage)) {
      if (!known) run.append({ type: 'step.skipped', at: address })
      return
    }
    const job = { ...itemJob(task, items, index, lineage), makeRoom }
    const ended = await scope.scheduler.runStep(job, address, () => checkOutputs?.(items, index, job.values))
    if ('outcome' in ended) ends.outside ||= ended.outcome.outside === true
    else if ('error' in ended) ends.failures.push({ ...ended, index })
  }

  const stage: Stage = {
    ready: upstream ? [...upstream.ended] : [...items.keys()],
    started: 0,
    async run(index, makeRoom) {
      try {
        if (!broken && !run.signal.aborted) await runItem(index, makeRoom)
      } catch (error) {
        broken ??= { error }
      }
      for (const follower of flow.followers) follower.ready.push(index)
      if (flow.ended.push(index) === items.length) all.resolve()
      if (flow.followers.length > 0) pool.fill()
    },
  }
  upstream?.followers.push(stage)
  scope.lists.tasks.set(step.id, state)
  scope.flows.set(step.id, flow)
  pool.add(stage)
  task.onListed?.()
  if (items.length > 0) await run.idle(all.promise)
  run.signal.throwIfAborted()
  if (broken) throw broken.error
  return ends
}

function describeFailed({ state }: Task, failed: number, index: number, error: string): string {
  const items = state.items ?? []
  return `${failed.toLocaleString('en-US')} of ${count(items.length, 'item')} failed. ${itemName(items[index], index)}: ${error}`
}

export async function runForEach(task: Task): Promise<Outcome> {
  const { run, step, state } = task
  const source = followedBy(task)
  if (!state.items) await journalItems(task, source)
  const { failures, outside } = await runItems(task, source)
  const failedSource = await task.sourcesEnded?.()
  const [first] = failures.sort((one, other) => one.index - other.index)
  if (first) {
    const final = failures.some((each) => each.final)
    throw new StepFailure(describeFailed(task, failures.length, first.index, first.error), { resumable: true, final })
  }
  run.signal.throwIfAborted()
  if (failedSource) {
    // If the source starts afresh on a resume, it has a new list, so this step must start afresh too.
    const resumable = source?.failure?.resumable
    throw new StepFailure(`It follows "${nameOf(failedSource.step)}", which failed.`, { resumable })
  }
  const tasks = state.itemTasks ?? []
  const { completed = 0, failed = 0 } = state.counts ?? {}
  if (completed === 0 && failed > 0) {
    const index = tasks.findIndex(({ failure }) => failure)
    throw new StepFailure(describeFailed(task, failed, index, tasks[index]?.failure?.error ?? ''), { passedOver: true })
  }
  const gathered = gather(tasks)
  if (jsonLength(gathered.result) > MAX_CHARACTERS) {
    const reason = "Its items' results add up to more than 400 million characters, which cannot be handed on."
    throw new StepFailure(`${reason} Each is in the run's journal. Have the items write files.`, { final: true })
  }
  const taken = choicesOf(step).filter(({ id }) => tasks.some(({ outcome }) => outcome?.choice === id))
  return {
    ...gathered,
    choices: taken.length > 0 ? taken.map(({ id }) => id) : undefined,
    notVerified: allNotVerified(tasks),
    outside: outside || undefined,
  }
}
