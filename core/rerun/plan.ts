import { entry } from '../collections/maps.ts'
import { Refusal } from '../errors/refusal.ts'
import { outerPathOf } from '../run/address.ts'
import type { FileChange } from '../run/file-record.ts'
import { type RunSetup, stepsOf } from '../run/setup.ts'
import type { RunState, TaskState } from '../run/state.ts'
import { noSuchStep } from '../workflow/fault.ts'
import { absoluteIn } from '../workflow/paths.ts'
import { nameOf } from '../workflow/step.ts'
import { conditionsOf, writersOf } from './conditions.ts'
import type { WorkflowInRun } from './differences.ts'
import type { Disk } from './disk.ts'
import { commandTimesOf, holdsOthers, patchedBy, pathUsesOf, takenAwayBy, writtenBy } from './files.ts'
import { type FolderChange, folderChangesOf } from './folder-changes.ts'
import { inheritedRowsOf } from './inherited-rows.ts'
import { perDeliverySteps } from './per-delivery.ts'
import { probesOf, uncheckedOf } from './probes.ts'
import { addressesToRetry } from './retry.ts'
import type { FileChoice, FileToRestore, ItemsToRetry, StepPlan, StoredPlan } from './reuse.ts'
import { eventsOf, type ResolvedFiles } from './reused-result.ts'
import { walkSteps } from './walk.ts'
import { FOLLOWS, fillKnown, tasksIn, type Walk } from './walk-state.ts'

export interface PlanRequest extends Pick<RunSetup, 'team' | 'message' | 'inputs' | 'files' | 'date' | 'payload'> {
  runId: string
  /** The step to run again, with all the steps after it. Without one, the steps that changed run. */
  from?: string
  items?: ItemsToRetry
  choice: FileChoice
  /** A trigger asks for the run, so what failed by itself is not tried again. */
  triggered?: boolean
  /** The absolute paths whose changes by the parent have been undone. */
  undone?: ReadonlySet<string>
}

export interface Plan extends StoredPlan {
  steps: StepPlan[]
  /** The absolute paths that reused steps wrote, and that something other than the parent run has changed since. */
  conflicts: string[]
  /** The hashes of the files that kept steps wrote. */
  hashes: string[]
  savedUsd: number
  /** The absolute paths of the outputs of removed items, as far as they are known, which the run moves away. */
  setAside: string[]
}

/** Maps each absolute path that the reused tasks wrote to the hash that they left it with. */
function leftBy(parent: RunState, kept: readonly TaskState[]): Map<string, string> {
  const isKept = new Set(kept)
  const wrote = (task: TaskState): string[] =>
    isKept.has(task)
      ? []
      : [
          ...writtenBy(task),
          ...task.turns.flatMap((turn) => turn?.calls.flatMap((call) => call?.change?.path ?? []) ?? []),
          ...takenAwayBy(task),
          ...task.turns.flatMap((turn) => turn?.calls.flatMap((call) => call?.change?.movedFrom ?? []) ?? []),
        ]
  const byOthers = new Set([...parent.tasks.values()].filter((task) => !holdsOthers(task)).flatMap(wrote))
  const left = new Map<string, string>()
  for (const task of kept.toSorted((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0))) {
    for (const { path, hash } of task.outcome?.outputs ?? []) {
      const absolute = absoluteIn(task.step.resolved.folder, path)
      if (holdsOthers(task) && left.has(absolute)) continue
      const last = byOthers.has(absolute) ? hash : parent.files.get(absolute)?.after
      // A file that a reused task took away stays away.
      if (last !== null) left.set(absolute, last ?? hash)
    }
  }
  return left
}

/**
 * Decides what happens to each file that a reused task wrote. A change by a later step of the parent run is undone
 * without asking.
 */
async function resolveFiles(
  walk: Walk,
  tasks: TaskState[],
  patched: Set<string>,
): Promise<Pick<Plan, 'conflicts' | 'placings'> & ResolvedFiles> {
  const { parent, disk, pathInNewRun } = walk
  const [conflicts, placings]: [string[], FileToRestore[]] = [[], []]
  const files: ResolvedFiles['files'] = new Map()
  for (const [source, left] of leftBy(parent, tasks)) {
    const now = await disk.hash(source)
    // A file that steps add to holds others' work too, so it is taken as it is.
    if (now && patched.has(source) && pathInNewRun(source) === source) {
      files.set(source, { change: { path: source, before: now, after: now, patched: true }, left: now })
      continue
    }
    const isEdited = now !== left && now !== parent.files.get(source)?.after
    if (isEdited) conflicts.push(source)
    const path = pathInNewRun(source)
    const after = (walk.files === 'keep' && isEdited && now) || left
    const change: FileChange = { path, before: path === source ? now : null, after }
    if (change.before !== after) placings.push({ ...change, source })
    files.set(source, { change, left })
  }
  return { conflicts, placings, files }
}

/** The absolute paths of the files that are items of the new run, as far as they can be known before it. */
async function itemFilesOf({ team, date, inputs, runId }: PlanRequest, disk: Disk): Promise<Set<string>> {
  const lists = stepsOf(team).map(async ({ step: { forEach }, resolved: { folder } }) => {
    const glob = forEach?.files && fillKnown(forEach.files, { run: runId, date, inputs })
    const found = glob ? await disk.find(folder, glob).catch(() => []) : []
    return found.map((path) => absoluteIn(folder, path))
  })
  return new Set((await Promise.all(lists)).flat())
}

/** Decides which results of an ended run a new run reuses, and which files must be restored for that. */
export async function planRerun(parent: RunState, request: PlanRequest, disk: Disk): Promise<Plan> {
  const { from } = request
  const all = stepsOf(request.team)
  const paths = all.map(({ path }) => path)
  if (from !== undefined && !paths.includes(from)) throw new Refusal(noSuchStep(from, paths), 'not-found')
  // A worktree is named after its first run and later runs use it too, so its own path must not be rewritten.
  const worktree = parent.setup.worktree?.path ?? ''
  const pathInNewRun = (path: string): string => {
    const root = path.startsWith(worktree) ? worktree : ''
    return root + path.slice(root.length).replaceAll(parent.id, request.runId)
  }
  const changes = new Map<string, Promise<FolderChange[]>>()
  const isDelivery = request.triggered && request.payload !== undefined
  const perDelivery = isDelivery ? perDeliverySteps(request.team) : new Set<string>()
  const walk: Walk = {
    isPerDelivery: (path) => perDelivery.has(path.split('/', 1).join()),
    triggered: request.triggered === true,
    undone: request.undone ?? new Set(),
    writers: writersOf(parent),
    patched: new Set(parent.tasks.values().flatMap(patchedBy)),
    leftovers: {},
    approved: [],
    downloads: {},
    setAside: [],
    changesIn: (folder) =>
      entry(changes, folder, async () => folderChangesOf(parent, disk, folder, await itemFilesOf(request, disk))),
    parent,
    disk,
    from,
    retry: request.items && addressesToRetry(parent, from, request.items),
    pathInNewRun,
    files: request.choice,
    written: new Set(),
    commands: commandTimesOf(parent),
    steps: new Map(),
  }
  const workflowIn = (setup: Omit<PlanRequest, 'runId' | 'choice'>): WorkflowInRun => ({
    setup,
    resolved: setup.team,
    values: { run: parent.id, date: setup.date, inputs: setup.inputs },
  })
  const kept = (
    await walkSteps(walk, { was: workflowIn(parent.setup), now: workflowIn(request), key: '' })
  ).kept.filter(({ task }) => task)

  const unchecked = new Map<string, Set<string>>()
  for (const task of tasksIn(kept)) {
    for (const name of uncheckedOf(task)) entry(unchecked, task.step.path, () => new Set()).add(name)
  }
  const plans = new Map<string, Omit<StepPlan, 'path' | 'name'>>()
  const steps = all.map(({ path, step }): StepPlan => {
    const { action = 'skip', follows, mayKeep } = plans.get(outerPathOf(path)) ?? {}
    const own = walk.steps.get(path)
    const isOpen = (action === 'run' || action === 'check') && (!own || (own.action === 'keep' && follows && mayKeep))
    const plan = isOpen ? { action, reason: FOLLOWS[action], follows: true, mayKeep } : (own ?? { action: 'skip' })
    plans.set(path, plan)
    const names = from === undefined ? unchecked.get(path) : undefined
    return { path, name: nameOf(step), ...plan, unchecked: names && [...names] }
  })
  if (from !== undefined && plans.get(from)?.action !== 'run') {
    throw new Refusal(`Run ${parent.id} did not take the way to "${from}". Re-run from the step that chose another.`)
  }

  const tasks = tasksIn(kept)
  const { conflicts, placings, files } = await resolveFiles(
    walk,
    tasksIn(kept.filter(({ unsure }) => !unsure)),
    new Set(tasks.flatMap(patchedBy)),
  )
  const keepsakes: Plan['keepsakes'] = {}
  const flagged = new Set<string>()
  const read = new Map<string, string | undefined>()
  for (const task of tasks) {
    for (const { path } of pathUsesOf(task).filter(({ how }) => how === 'read')) {
      const absolute = absoluteIn(task.step.resolved.folder, path)
      read.set(absolute, files.get(absolute)?.change.after ?? (await disk.hash(absolute)) ?? undefined)
    }
  }
  const inherited = inheritedRowsOf(parent, disk, walk.undone).filter(({ step }) => !walk.isPerDelivery(step))
  const rowsAt = Map.groupBy(inherited, ({ at }) => at)
  const rows = inherited.map((each) => ({
    ...each,
    path: pathInNewRun(each.path),
    at: undefined,
  }))
  for (const each of kept) {
    const own = each.unsure && (await conditionsOf(walk, each, files))
    if (own && each.unsure === 'check') conflicts.push(...own.edited)
    const events = eventsOf(each, { parent, pathInNewRun, files: own?.files ?? files, read, flagged, rowsAt })
    keepsakes[each.key] = { at: each.at, events, conditions: own?.conditions }
  }
  const written = tasks.flatMap((task) => task.outcome?.outputs?.map(({ hash }) => hash) ?? [])
  const hashes = [
    ...new Set([...written, ...rows.map(({ blob }) => blob), ...Array.from(files.values(), ({ left }) => left)]),
  ]
  const likely = tasksIn(kept.filter(({ unsure }) => unsure !== 'run'))
  const savedUsd = likely.reduce((sum, task) => sum + (task.kept?.savedUsd ?? task.costUsd), 0)
  const { leftovers, downloads, approved, setAside } = walk
  const listsFiles = kept.some(
    ({ unsure, task }) => unsure && task && probesOf(task).some(({ path }) => path !== undefined),
  )
  const own = listsFiles ? Object.fromEntries(parent.files.values().map(({ path, after }) => [path, after])) : undefined
  return {
    steps,
    keepsakes,
    placings,
    rows,
    own,
    leftovers,
    approved,
    downloads,
    setAside,
    conflicts: [...new Set(conflicts)],
    hashes,
    savedUsd,
  }
}
