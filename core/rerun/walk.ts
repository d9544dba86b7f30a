import { itemAddress, stepAddress, stepPathOf } from '../run/address.ts'
import { grouped } from '../run/items.ts'
import { isCommandCutOff } from '../run/resume-plan.ts'
import { createSchedule, type ReadyStep } from '../run/schedule.ts'
import { nestedInputs } from '../run/setup.ts'
import { attemptsAt, type TaskState } from '../run/state.ts'
import { count } from '../text/format.ts'
import { same } from '../workflow/edits/data.ts'
import { quoteForGlob } from '../workflow/file-names.ts'
import { sourceOf } from '../workflow/for-each.ts'
import { graphOf, type Node } from '../workflow/graph.ts'
import { absoluteIn } from '../workflow/paths.ts'
import { fileItem } from '../workflow/placeholders.ts'
import type { Step } from '../workflow/schema.ts'
import { choicesOf, commandOf, isRepeatable, runsWorkflow } from '../workflow/step.ts'
import { mayReadAnyFile } from './commands.ts'
import { differenceOf, incompatibilityOf, type WorkflowInRun } from './differences.ts'
import {
  doubtOf,
  fileChangeOf,
  holdsOthers,
  inputChangeOf,
  listingChangeOf,
  needsChecks,
  needsProbes,
  takenAwayBy,
  wasEdited,
  wasUndone,
  writtenBy,
} from './files.ts'
import { leftoversOf } from './leftovers.ts'
import { downloadsOf, probesOf } from './probes.ts'
import { itemFailedByItself, wasRejected } from './progress.ts'
import { itemKeys } from './reuse.ts'
import {
  FOLLOWS,
  fillKnown,
  mostPending,
  mustRun,
  notePlan,
  type Pending,
  type Position,
  type ReuseDecision,
  type ReusedTask,
  reuse,
  type TaskPosition,
  tasksIn,
  type Walk,
} from './walk-state.ts'

const PROBED = 'Its searches, listings and web pages are checked again, with no model.'
const RECHECKED = 'Its checks run again, since a file that they may read has changed.'

function inside({ setup, resolved, values }: WorkflowInRun, step: Step): WorkflowInRun | undefined {
  const nested = resolved.nested[step.id]
  if (!runsWorkflow(step) || !nested) return undefined
  const inputs = nestedInputs(nested, step, (text) => fillKnown(text, values))
  return { setup, resolved: nested, values: { ...values, item: undefined, inputs } }
}

/**
 * Whether a triggered run takes over a failure, which would only cost the same again or ask a person the same
 * question. A failure with an outside cause, such as an outage, is tried again.
 */
function isSettledFailure({ triggered }: Walk, task: TaskState, step: Step): boolean {
  const { failure, kept } = task
  if (!triggered || !failure || failure.resumable || !same(task.step.step, step)) return false
  if (failure.sequel !== 'fail' && failure.sequel !== 'continue') return false
  if (kept) return kept.settled === true
  return wasRejected(task) || itemFailedByItself(task)
}

/** Offers a result to the new run, which decides on it when the task's turn comes. */
async function offer(walk: Walk, { after, now }: Position, kept: ReusedTask, task: TaskState): Promise<ReuseDecision> {
  const isItem = now.values.item !== undefined
  const tasks = tasksIn([kept])
  // A command that cannot be judged runs again after a step that does, if anything speaks for that.
  const isSuspect = !isItem && (walk.hasEdits || kept.doubt) && tasks.some(mayReadAnyFile)
  const isUnknown = after && task.given === undefined
  if (isUnknown || (after === 'run' && isSuspect)) return mustRun(walk, kept.at, FOLLOWS.run)
  const hint = isItem ? undefined : await listingChangeOf(walk, task)
  const action = hint ? 'run' : (after ?? 'check')
  const reason = hint ?? (after ? FOLLOWS[after] : kept.recheck ? RECHECKED : PROBED)
  notePlan(walk, kept.at, { action, reason, follows: reason === FOLLOWS[action], mayKeep: true })
  return { kept: [{ ...kept, unsure: after ?? 'check' }], pending: action }
}

/** Plans the steps inside a `workflow` step. They are pending as a whole if any of them is. */
async function planInside(walk: Walk, here: TaskPosition, task: TaskState, step: Step): Promise<ReuseDecision> {
  const [was, now] = [inside(here.was, task.step.step), inside(here.now, step)]
  if (!was || !now) return { kept: [] }
  const position = { was, now, wasAt: task.at, at: here.at, key: `${here.key}/` }
  const ids = ({ resolved }: WorkflowInRun): string[] => resolved.workflow.steps.map(({ id }) => id)
  const within = await walkSteps(walk, position)
  const pending = same(ids(was), ids(now)) ? within.pending : 'run'
  const isWhole = !pending && task.outcome && !tasksIn(within.kept).some((each) => probesOf(each).length > 0)
  if (isWhole || !here.after) return { ...within, pending }
  const offered = await walkSteps(walk, { ...position, after: here.after })
  return { ...offered, pending: mostPending([pending, offered.pending]) }
}

/** Plans one step or item that is not a whole `forEach`. `differs` says how its definition or inputs have changed. */
async function planTask(walk: Walk, here: TaskPosition, step: Step, differs?: string): Promise<ReuseDecision> {
  const { at, key, after } = here
  if (walk.retry?.has(here.wasAt)) return mustRun(walk, at, 'It is tried again.')
  const attempts = attemptsAt(walk.parent, here.wasAt)
  const task = attempts.at(-1)
  if (task?.status === 'skipped' && (task.byCondition || here.now.values.item)) {
    // An `if` costs nothing, so the run judges it again whenever it may come out otherwise.
    if (differs) return mustRun(walk, at, differs)
    notePlan(walk, at, after ? { action: after, reason: FOLLOWS[after], follows: true } : { action: 'skip' })
    return { kept: after ? [] : [{ at, key, byCondition: task.byCondition }], pending: after }
  }
  if (!task || task.status === 'skipped') return mustRun(walk, at, after ? FOLLOWS.run : 'It did not run last time.')
  if (isCommandCutOff(task)) return mustRun(walk, at, 'Its command was cut off last time, and may have taken effect.')
  if (await wasUndone(walk, task)) return mustRun(walk, at, 'What it wrote was undone.')
  const downloads = downloadsOf(task)
  if (downloads.length > 0) walk.downloads[key] = Object.fromEntries(downloads)
  const hasStartStep = walk.from !== undefined
  const stale = task.kept?.stale ?? differs ?? (await fileChangeOf(walk, task, !hasStartStep))
  if (stale && !hasStartStep) return mustRun(walk, at, stale)

  const isPassedOver = hasStartStep && task.failure?.sequel === 'continue' && !choicesOf(step).length
  const finished = task.outcome !== undefined || isPassedOver || isSettledFailure(walk, task, step)
  const looksInside = task.outcome || !finished || walk.from?.startsWith(`${stepPathOf(at)}/`)
  const within = looksInside ? await planInside(walk, here, task, step) : { kept: [] }
  if (within.pending === 'run') return mustRun(walk, at, 'A step inside it changed.', within.kept)
  if (!finished) {
    return mustRun(walk, at, task.failure ? 'It failed last time.' : 'It did not finish last time.', within.kept)
  }
  if (within.pending) {
    notePlan(walk, at, { action: 'check', reason: 'A step inside it is checked again.' })
    return within
  }
  if (!hasStartStep && commandOf(step) !== undefined && isRepeatable(step) && !step.approve) {
    notePlan(walk, at, { action: 'check', reason: 'It is repeatable, so it runs to see if its result has changed.' })
    return { kept: [], pending: 'check' }
  }

  for (const absolute of takenAwayBy(task)) {
    if (walk.disk.exists(absolute) && (await wasEdited(walk, absolute)))
      return mustRun(walk, at, 'A file that it moved or deleted is there again.')
  }

  let { edited } = within
  for (const absolute of writtenBy(task)) {
    if (walk.patched.has(absolute)) {
      if (walk.disk.exists(absolute)) continue
      return mustRun(walk, at, 'A file that it added to is gone.')
    }
    if (!(await wasEdited(walk, absolute))) continue
    if (walk.files !== 'keep') {
      if (after === 'run') return mustRun(walk, at, FOLLOWS.run)
    } else if (walk.disk.exists(absolute)) edited = true
    else return mustRun(walk, at, 'A file that it wrote is gone.', after ? [] : within.kept)
  }
  for (const absolute of writtenBy(task)) if (!walk.patched.has(absolute)) walk.written.add(absolute)
  walk.hasEdits ||= edited
  const settled = isSettledFailure(walk, task, step) || undefined
  const doubt = await doubtOf(walk, task)
  const kept: ReusedTask = { at, key, task, attempts, stale, doubt, settled, inner: within.kept }
  // A person's edit may fail a check, and the step would then write over it.
  const isAfterNewWork = after === 'run' && !here.now.values.item
  if (!hasStartStep && !edited && !holdsOthers(task) && (await needsChecks(walk, task, isAfterNewWork)))
    kept.recheck = true
  if (!hasStartStep && (after || kept.recheck || needsProbes(walk, task)))
    return { ...(await offer(walk, here, kept, task)), edited }
  if (!settled || task.failure?.sequel === 'continue') return reuse(walk, kept, edited)
  return mustRun(walk, at, 'It failed last time, and is not tried again.', [kept])
}

/** Whether a person rejected a whole `forEach`, and no file has joined its list or changed since. */
async function staysRejected(walk: Walk, now: WorkflowInRun, task: TaskState, step: Step): Promise<boolean> {
  if (!isSettledFailure(walk, task, step)) return false
  const [{ folder }, glob] = [now.resolved, step.forEach?.files]
  const files = glob ? await walk.disk.find(folder, fillKnown(glob, now.values, quoteForGlob)) : []
  const since = task.kept ? walk.parent.startedAt : task.startedAt
  return !files.some((path) => walk.disk.changedSince(absoluteIn(folder, path), since))
}

/** `source` is set if the planner cannot know the result that lists the items. */
async function planForEach(
  walk: Walk,
  here: TaskPosition,
  step: Step,
  differs: string | undefined,
  source: Pending | undefined,
): Promise<ReuseDecision> {
  const { at, key, was, now } = here
  const attempts = attemptsAt(walk.parent, here.wasAt)
  const task = attempts.at(-1)
  if (task && !task.items && !differs && (await staysRejected(walk, now, task, step)))
    return planTask(walk, { ...here, after: mostPending([here.after, source]) }, step)
  if (!task?.items) return mustRun(walk, at, here.after || source ? FOLLOWS.run : 'It did not run last time.')
  const glob = step.forEach?.files
  const isFrozen = walk.from !== undefined && task.outcome !== undefined
  const isOtherList = !glob && !same(step.forEach, task.step.step.forEach)
  const hasNewRows = Object.keys(task.inputs ?? {}).length > 0 && (await inputChangeOf(walk, task)) !== undefined
  const unknown = isFrozen
    ? undefined
    : mostPending([here.after, source, isOtherList || hasNewRows ? 'run' : undefined])
  const found =
    glob && !unknown
      ? grouped(
          (await walk.disk.find(now.resolved.folder, fillKnown(glob, now.values, quoteForGlob))).map(fileItem),
          step.forEach?.size,
        )
      : task.items
  const stale =
    task.kept?.stale ?? (!isOtherList && !hasNewRows && same(found, task.items) ? undefined : 'Its items changed.')
  const listed = isFrozen ? task.items : found
  const items = listed.map((item) => (item.fields?.path ? fileItem(walk.pathInNewRun(item.fields.path)) : item))

  const oldIndexes = new Map(itemKeys(task.items).map((each, index) => [each, index]))
  const [oldKeys, keys] = [itemKeys(listed), itemKeys(items)]
  if (walk.from === undefined && !walk.isPerDelivery(stepPathOf(at))) {
    const present = new Set(unknown ? [] : oldKeys)
    const files = await leftoversOf(walk, now, graphOf(now.resolved), task, (each) => !present.has(each))
    if (Object.keys(files).length > 0) walk.leftovers[key] = files
    if (!unknown) for (const path of Object.values(files).flat()) walk.setAside.push(path)
  }
  if (differs && walk.from === undefined) return mustRun(walk, at, differs)

  const decisions: ReuseDecision[] = []
  for (const [index, item] of listed.entries()) {
    const oldIndex = oldIndexes.get(oldKeys[index] ?? '')
    if (oldIndex === undefined) continue
    const holding = (side: WorkflowInRun): WorkflowInRun => ({ ...side, values: { ...side.values, item } })
    const spot = { wasAt: itemAddress(task.at, oldIndex), at: itemAddress(at, index), key: key + keys[index] }
    // A run of the release has no record of what an item was given. Its own entry of the list is in its key.
    const after = task.given === undefined ? here.after : unknown
    const decision = await planTask(walk, { was: holding(was), now: holding(now), ...spot, after }, step, differs)
    if (unknown) for (const each of decision.kept) each.unsure ??= unknown
    decisions.push(decision)
  }

  const kept = decisions.flatMap((decision) => decision.kept)
  const edited = decisions.some((each) => each.edited)
  const due = items.length - decisions.filter(({ pending }) => pending !== 'run').length
  const pending = mostPending([unknown, ...decisions.map((each) => each.pending)])
  const counts = { kept: items.length - due, total: items.length }
  if (task.outcome && due === 0 && !pending && (isFrozen || !stale)) {
    const decision = reuse(walk, { at, key, task, attempts, items, stale, inner: kept }, edited)
    Object.assign(walk.steps.get(stepPathOf(at)) ?? {}, { items: counts })
    return decision
  }
  if (unknown === 'run') {
    const reason = 'Items that are still on its list are kept, if they are given the same.'
    walk.steps.set(stepPathOf(at), { action: 'run', reason, follows: !hasNewRows && !isOtherList })
  } else if (task.outcome && due === 0 && !stale) {
    notePlan(walk, at, { action: 'check', reason: FOLLOWS.check, follows: true, mayKeep: true })
    return { kept, pending: 'check', edited }
  } else {
    const why = walk.retry ? 'to try again' : 'new, changed or not finished'
    const reason = due > 0 ? `${count(due, 'item')} ${why}.` : (stale ?? 'It did not finish last time.')
    walk.steps.set(stepPathOf(at), { action: 'run', reason, items: counts })
  }
  return { kept, pending: 'run' }
}

/** Plans one pass of a step. `unsettled` holds the earlier steps whose results or files may be new. */
async function planStep(
  walk: Walk,
  position: Position,
  { node, pass, spent }: Pick<ReadyStep, 'node' | 'pass' | 'spent'>,
  unsettled: Map<Node, Pending>,
): Promise<ReuseDecision> {
  const { step } = node
  const at = stepAddress(position.at, step.id, pass)
  const wasAt = stepAddress(position.wasAt, step.id, pass)
  if (stepPathOf(at) === walk.from && !(walk.retry && step.forEach)) return mustRun(walk, at, 'The re-run starts here.')
  const old = graphOf(position.was.resolved).byId.get(step.id)
  if (!old) return mustRun(walk, at, 'It is new.')

  const isSource = ({ step: { id } }: Node): boolean => id === sourceOf(step)
  const pendingOf = (nodes: Node[]): Pending | undefined => mostPending(nodes.map((each) => unsettled.get(each)))
  const inputs = node.inputs.map(({ from }) => from)
  const before = mostPending([position.after, pendingOf(inputs.filter((each) => !isSource(each)))])
  const hasStartStep = walk.from !== undefined
  const differs =
    differenceOf(position.was, old, position.now, node) ?? (hasStartStep && before ? FOLLOWS.run : undefined)
  const choice = attemptsAt(walk.parent, wasAt).at(-1)?.outcome?.choice
  const backTo = (of: Step): unknown[] => choicesOf(of).flatMap((each) => (each.id === choice ? [each.backTo] : []))
  const canChoose = choice === undefined || (same(backTo(old.step), backTo(step)) && !spent.includes(choice))
  const incompatibility =
    incompatibilityOf(position.was, old.step, position.now, step) ?? (canChoose ? undefined : 'Its choices changed.')
  if (incompatibility) return mustRun(walk, at, incompatibility)

  const key = position.key + stepAddress(undefined, step.id, pass)
  const here = { ...position, at, wasAt, key, after: hasStartStep ? undefined : before }
  const decision = step.forEach
    ? await planForEach(walk, here, step, differs, pendingOf(inputs.filter(isSource)))
    : differs && !hasStartStep
      ? mustRun(walk, at, differs)
      : await planTask(walk, here, step, differs)
  const own = decision.kept.find((each) => each.key === key)
  const last = attemptsAt(walk.parent, wasAt).at(-1)
  const { action, follows } = walk.steps.get(stepPathOf(at)) ?? {}
  const mayBeIdle = action === 'check' || follows || (here.after && runsWorkflow(step))
  if (step.approve && !hasStartStep && last?.outcome && holdsOthers(last) && mayBeIdle) walk.approved.push(key)
  if (own) own.again = node.loops.get(choice ?? '')?.map(({ step }) => step.id)
  return decision
}

/** Marks every step that waits for a pending one, or that its loops may run again, as pending too. */
function spread(unsettled: Map<Node, Pending>, from: Node, pending: Pending): void {
  const later = new Set([from])
  for (const node of later) {
    if (node !== from && mostPending([unsettled.get(node), pending]) === unsettled.get(node)) continue
    unsettled.set(node, mostPending([unsettled.get(node), pending]) ?? pending)
    for (const next of node.next) later.add(next)
  }
}

/**
 * Plans the passes that the walk did not reach, since a step before them is pending. Each pass that the parent made is
 * offered to the new run.
 */
async function planRest(
  walk: Walk,
  position: Position,
  unsettled: Map<Node, Pending>,
  passes: Map<Node, number>,
): Promise<ReusedTask[]> {
  const graph = graphOf(position.now.resolved)
  const kept: ReusedTask[] = []
  const loops = new Map<Node, Pending>()
  const waits = new Map(graph.nodes.map((node) => [node, 0]))
  for (const next of graph.nodes.flatMap((node) => node.next)) waits.set(next, (waits.get(next) ?? 0) + 1)
  const order = graph.nodes.filter((node) => waits.get(node) === 0)
  for (const node of order) {
    for (const next of node.next) if (waits.set(next, (waits.get(next) ?? 0) - 1).get(next) === 0) order.push(next)
  }
  for (const [node, pending] of unsettled) for (const each of [...node.loops.values()].flat()) loops.set(each, pending)

  for (const node of order) {
    const after = mostPending([position.after, loops.get(node)])
    const { id } = node.step
    if (!unsettled.has(node) && !loops.has(node)) continue
    for (let pass = passes.get(node) ?? 0; ; pass++) {
      const [at, was] = [
        stepAddress(position.at, id, pass),
        walk.parent.tasks.get(stepAddress(position.wasAt, id, pass)),
      ]
      if (pass > 0 && (!was || walk.from !== undefined)) break
      const old = graphOf(position.was.resolved).byId.get(id)
      const pending = unsettled.get(node) ?? after ?? 'run'
      // When only some items are retried, a later forEach keeps those of its own that are given the same.
      const later = walk.retry && node.step.forEach ? { ...walk, from: undefined } : walk
      if (later.from !== undefined || was?.status === 'skipped') {
        const differs = old ? differenceOf(position.was, old, position.now, node) : 'It is new.'
        const action = differs && was?.status !== 'skipped' ? 'run' : pending
        notePlan(walk, at, { action, reason: differs ?? FOLLOWS[action], follows: !differs })
        continue
      }
      const isSourceOnly = node.inputs.some(({ from }) => unsettled.has(from))
      const here = { ...position, after: after ?? (isSourceOnly ? undefined : pending) }
      const decision = await planStep(later, here, { node, pass, spent: [] }, unsettled)
      for (const each of decision.kept) kept.push(each)
      if (decision.pending === 'run' || decision.edited) spread(unsettled, node, 'run')
    }
  }
  return kept
}

/** Walks a workflow as the scheduler would, for as long as the parent's results say which branch is taken. */
export async function walkSteps(walk: Walk, position: Position): Promise<ReuseDecision> {
  const schedule = createSchedule(graphOf(position.now.resolved))
  const kept: ReusedTask[] = []
  /** The steps whose results or files will be new although they do not run. */
  const changed = new Map<Node, Pending>()
  const unsettled = new Map<Node, Pending>()
  const passes = new Map<Node, number>()
  let hasNewSkip = false

  const dues = schedule.start()
  for (const due of dues) {
    const { node, pass } = due
    const at = stepAddress(position.at, node.step.id, pass)
    passes.set(node, pass + 1)
    if (due.skip) {
      const was = walk.parent.tasks.get(stepAddress(position.wasAt, node.step.id, pass))
      if (was && was.status !== 'skipped') {
        hasNewSkip = true
        changed.set(node, 'run')
      }
      notePlan(walk, at, { action: 'skip' })
      kept.push({ at, key: '' })
      dues.push(...schedule.settle(node))
      continue
    }
    const decision = await planStep(walk, position, due, changed)
    for (const each of decision.kept) kept.push(each)
    if (decision.pending) {
      spread(unsettled, node, decision.edited ? 'run' : decision.pending)
      continue
    }
    if (decision.edited) changed.set(node, 'run')
    const [own] = decision.kept
    const { choice, choices } = own?.task?.outcome ?? {}
    dues.push(...(own?.byCondition ? schedule.skip(node) : schedule.settle(node, choice ?? choices)))
  }

  if (unsettled.size > 0) for (const each of await planRest(walk, position, unsettled, passes)) kept.push(each)
  return { kept, pending: hasNewSkip ? 'run' : mostPending(unsettled.values()), edited: changed.size > 0 }
}
