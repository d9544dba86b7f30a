import { type Address, stepPathOf } from '../run/address.ts'
import type { TaskState } from '../run/state.ts'
import { fill, type Item, mapPlaceholders, type Values } from '../workflow/placeholders.ts'
import type { WorkflowInRun } from './differences.ts'
import type { ChangeContext } from './files.ts'
import type { StepPlan, StoredPlan } from './reuse.ts'

/** Why the planner cannot know a result: a step must `run`, or the run will `check` whether it must. */
export type Pending = 'run' | 'check'

/** A task that need not run, with its address in the new run. A skipped one has no `task`. */
export interface ReusedTask {
  at: Address
  key: string
  task?: TaskState
  /** Every attempt that it took in the parent. */
  attempts?: TaskState[]
  items?: Item[]
  inner?: ReusedTask[]
  /** Why the task would have run if the person had not asked to reuse it. */
  stale?: string
  /** Why its command might give another result now. */
  doubt?: string
  /** It failed, and a triggered run does not try it again. */
  settled?: true
  /** It is skipped by its own `if`. */
  byCondition?: true
  again?: string[]
  /** Only the new run can tell whether the result still holds. */
  unsure?: Pending
  /** Its checks are run again first. */
  recheck?: true
}

export interface Walk extends ChangeContext {
  /** If this is set, every step before it is reused, whether or not it has changed. */
  from?: string
  /** If this is set, the step `from` runs only the items with these addresses in the parent. */
  retry?: Set<Address>
  /** A trigger asks for the run, so what failed by itself is not tried again. */
  triggered: boolean
  /** Whether the step at this path works on a trigger's delivery, so that what it did for the last one stays. */
  isPerDelivery(stepPath: string): boolean
  /** Replaces the parent's run id in a path with the new run's. */
  pathInNewRun(path: string): string
  steps: Map<string, Omit<StepPlan, 'path' | 'name'>>
  /** For each absolute path, the parent's tasks that wrote it, in order, with the hash that each left. */
  writers: Map<string, { task: TaskState; hash: string }[]>
  /** The absolute paths that the parent appended to or changed rows of. Others may do so too, which is no conflict. */
  patched: Set<string>
  downloads: NonNullable<StoredPlan['downloads']>
  approved: string[]
  leftovers: NonNullable<StoredPlan['leftovers']>
  /** The leftovers whose items are known to be gone. */
  setAside: string[]
  /** The run goes on with a file that a person has edited. */
  hasEdits?: boolean
}

/** The planner's position in the parent run (`was`) and in the new run (`now`). */
export interface Position {
  was: WorkflowInRun
  now: WorkflowInRun
  wasAt?: Address
  at?: Address
  key: string
  /** This is set if the planner cannot know what the step will be given. */
  after?: Pending
}

export type TaskPosition = Position & { wasAt: Address; at: Address }

export interface ReuseDecision {
  /** Holds the task itself unless it is `pending`, and otherwise whatever the run may still reuse. */
  kept: ReusedTask[]
  pending?: Pending
  /** A person has edited a file that it wrote, so later steps would see something new. */
  edited?: boolean
}

export const FOLLOWS: Record<Pending, string> = {
  run: 'It comes after a step that runs.',
  check: 'It comes after a step that is checked again.',
}

const RANKS: StepPlan['action'][] = ['skip', 'keep', 'check', 'run']

/** A step has one line in the plan for all its passes and items, which is that of the one with the most to do. */
export function notePlan({ steps }: Walk, at: Address, plan: Omit<StepPlan, 'path' | 'name'>): void {
  const known = steps.get(stepPathOf(at))
  const rise = known ? RANKS.indexOf(plan.action) - RANKS.indexOf(known.action) : 1
  if (rise > 0 || (rise === 0 && !known?.reason)) steps.set(stepPathOf(at), plan)
}

export function mustRun(walk: Walk, at: Address, reason: string, kept: ReusedTask[] = []): ReuseDecision {
  notePlan(walk, at, { action: 'run', reason, follows: reason === FOLLOWS.run })
  return { kept, pending: 'run' }
}

export function reuse(walk: Walk, kept: ReusedTask, edited?: boolean): ReuseDecision {
  notePlan(walk, kept.at, { action: 'keep', reason: kept.stale ?? kept.doubt })
  return { kept: [kept], edited }
}

export function mostPending(all: Iterable<Pending | undefined>): Pending | undefined {
  const found = new Set(all)
  return found.has('run') ? 'run' : found.has('check') ? 'check' : undefined
}

export function tasksIn(kept: readonly ReusedTask[]): TaskState[] {
  return kept.flatMap(({ task, inner = [] }) => [...tasksIn(inner), ...(task ? [task] : [])])
}

/** Fills the placeholders whose values are known before the run, and leaves the others as they are. */
export function fillKnown(text: string, values: Values, quote?: Parameters<typeof fill>[2]): string {
  return mapPlaceholders(text, (name) => {
    try {
      return fill(`{{${name}}}`, values, quote)
    } catch {
      return `{{${name}}}`
    }
  })
}
