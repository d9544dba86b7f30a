import { isQuarantined } from '../access/quarantine.ts'
import { contextOf } from '../memory/context.ts'
import type { ResolvedWorkflow, RunSetup } from '../run/setup.ts'
import { getsWatchedFiles } from '../triggers/watched-steps.ts'
import { same } from '../workflow/edits/data.ts'
import type { Node } from '../workflow/graph.ts'
import { namesReadBy } from '../workflow/names-read.ts'
import { keysOf, placeholdersIn, type Values } from '../workflow/placeholders.ts'
import type { Step } from '../workflow/schema.ts'
import { asksPerson, choicesOf, nameOf, runsProgram, usesModel } from '../workflow/step.ts'
import { stepTypeOf } from '../workflow/step-types/table.ts'
import { textsAt } from '../workflow/texts.ts'

/** One workflow of a run, as its steps see it. */
export interface WorkflowInRun {
  setup: Pick<RunSetup, 'message' | 'files' | 'payload'> & { triggered?: boolean }
  resolved: ResolvedWorkflow
  values: Values
}

// These sets list the keys to ignore, so a new key in the file counts as a change until it is added here.
const STEP_IGNORED_KEYS = new Set(
  'name after batch approve onFailure forEach handoff model fallback choices maxTurns cpuSeconds timeoutSeconds timeoutMinutes repeatable file workflow'.split(
    ' ',
  ),
)
const WORKFLOW_IGNORED_KEYS = new Set([
  ...'version id name description notes layout steps inputs folder model fallback instructions access approval'.split(
    ' ',
  ),
  ...'batch maxParallel maxRuns budgetUsd timeoutMinutes triggers sendTo factory'.split(' '),
])

function without(data: object, ignored: Set<string>): object {
  return Object.fromEntries(Object.entries(data).filter(([key]) => !ignored.has(key)))
}

/** Whether a step's `if` or code asks for the time, in which case its result holds only for the day. */
function readsClock(step: Step): boolean {
  const scripts = [['if'], ...(stepTypeOf(step).scriptKeys ?? [])].flatMap((key) => textsAt(step, key))
  return scripts.some(([, text]) => /\bDate(\.now\b|\(\))/.test(text))
}

/**
 * Gives everything that determines a step's result, except files and earlier results. Each key is the reason to show
 * when its value has changed.
 */
function determinantsOf({ setup, resolved, values }: WorkflowInRun, { step, inputs }: Node): Record<string, unknown> {
  const { workflow } = resolved
  const asksModel = usesModel(step)
  const own = {
    ...without(step, STEP_IGNORED_KEYS),
    name: asksModel || asksPerson(step) ? nameOf(step) : '',
    summarises: asksModel && step.handoff === 'summary',
    choices: choicesOf(step).map(({ max, ...choice }) => choice),
  }
  const shared = asksModel ? (workflow.instructions ?? '') : ''
  const { roots } = namesReadBy(step)
  const named = placeholdersIn(JSON.stringify([own, shared])).map((name) => keysOf(name)[0])
  const reads = (root: string): boolean => roots.has(root) || named.includes(root)
  const before = inputs.map(({ from, choice }) => [
    from.step.id,
    choice,
    from.step.handoff,
    isQuarantined(from.step),
    // A model reads each result under its step's name.
    !runsProgram(step) && nameOf(from.step),
  ])
  return {
    'Its definition changed.': own,
    'Its model changed.': asksModel && (step.model ?? workflow.model),
    'What comes before it changed.': before,
    "The workflow's instructions changed.": shared,
    "The workflow's access changed.": stepTypeOf(step).accessUsed(workflow.access),
    "The workflow's settings changed.": asksModel && without(workflow, WORKFLOW_IGNORED_KEYS),
    'The message changed.': setup.message,
    'The inputs changed.': values.inputs,
    'The attachments changed.': setup.files.map(({ name, blob }) => [name, blob]),
    'The date changed.': (reads('date') || readsClock(step)) && values.date,
    // Each delivery is new, even if it names the same files as the last. Only the planned run has `triggered`.
    'The trigger changed.': (reads('trigger') || getsWatchedFiles(resolved, step)) && [
      setup.payload,
      setup.triggered === true && setup.payload !== undefined,
    ],
  }
}

/** Lists the ways in which a step's definition or inputs differ from those in the parent run. */
export function differencesOf(was: WorkflowInRun, old: Node, now: WorkflowInRun, node: Node): string[] {
  const before = determinantsOf(was, old)
  return Object.entries(determinantsOf(now, node)).flatMap(([words, value]) =>
    same(before[words], value) ? [] : words,
  )
}

/** Gives the first of those, or undefined. */
export function differenceOf(was: WorkflowInRun, old: Node, now: WorkflowInRun, node: Node): string | undefined {
  return differencesOf(was, old, now, node)[0]
}

/** Says why the old result cannot be reused even if the person asks for it, or gives undefined. */
export function incompatibilityOf(was: WorkflowInRun, old: Step, now: WorkflowInRun, step: Step): string | undefined {
  if (was.resolved.folder !== now.resolved.folder) return 'The working folder changed.'
  // The result may quote the other context's memory.
  if (contextOf(was.resolved.workflow) !== contextOf(now.resolved.workflow)) return 'The work context changed.'
  const paths = ({ outputs }: Step): string[] => outputs.map(({ path }) => path)
  const fits =
    old.type === step.type &&
    !old.forEach === !step.forEach &&
    paths(step).every((path) => paths(old).includes(path)) &&
    (choicesOf(step).length === 0) === (choicesOf(old).length === 0)
  return fits ? undefined : 'Its definition changed.'
}
