import { entry, must } from '#core/collections/maps.ts'
import { stepPathOf } from '#core/run/address.ts'
import type { AttentionItem } from '#core/run/state.ts'
import { clip } from '#core/text/format.ts'
import { graphOf, nodeOf } from '#core/workflow/graph.ts'
import { actionOf, nameOf } from '#core/workflow/step.ts'
import { ask } from './ask.ts'
import { StepFailure } from './failure.ts'
import { handoffOf } from './task.ts'
import type { Task } from './types.ts'

const MAX_LISTED = 10
const MAX_LENGTH = 1000

/** Whether the other step comes before this task, judged in the innermost workflow that holds both. */
export function comesBefore({ run, at }: Task, item: Pick<AttentionItem, 'stepId' | 'at'>): boolean {
  const [theirs, ours] = [item.stepId.split('/'), stepPathOf(at).split('/')]
  const depth = ours.findIndex((id, index) => id !== theirs[index])
  const [from, to] = [theirs[depth], ours[depth]]
  if (from === undefined || to === undefined) return false
  // Each item of a `workflow` step runs the same steps, on files of its own.
  const items = (address = ''): string => String(address.split('/', depth).map((part) => /#\d+/.exec(part)))
  if (items(item.at) !== items(at)) return false
  const { resolved } = must(run.state.steps.get(ours.slice(0, depth + 1).join('/')), 'the step')
  const graph = graphOf(resolved)
  return graph.precedes(nodeOf(graph, from), nodeOf(graph, to))
}

/** Lists, as text, the wanted attention items of earlier steps. It is empty if there are none. */
function attentionBefore(task: Task, isWanted: (item: AttentionItem) => boolean): string {
  const { attention } = task.run.state
  if (attention.length === 0) return ''
  const byStep = new Map<string, boolean>()
  // Outside the items of a `workflow` step, the answer is the same for all the entries of one step, so it is cached.
  const isBefore = /#.*\//.test(task.at)
    ? (each: AttentionItem): boolean => comesBefore(task, each)
    : (each: AttentionItem): boolean => entry(byStep, each.stepId, () => comesBefore(task, each))
  const failed = attention.filter((each) => isWanted(each) && isBefore(each))
  const more = failed.length > MAX_LISTED ? [`And ${failed.length - MAX_LISTED} more.`] : []
  return [...failed.slice(0, MAX_LISTED).map(({ text }) => clip(text, MAX_LENGTH)), ...more]
    .map((text) => `- ${text}`)
    .join('\n')
}

/** The unresolved failed checks on files that earlier steps wrote. */
export function failedChecksBefore(task: Task): string {
  return attentionBefore(task, ({ kind }) => kind === 'check-failed')
}

/**
 * The steps and items that were passed over further upstream. Those of the steps directly before are in their
 * hand-offs, and an item is not told of the failures of other items of its list.
 */
export function failuresBefore(task: Task): string {
  const prefix = stepPathOf(task.at).slice(0, -task.step.id.length)
  const isTold = new Map(task.before.map(({ step }) => [prefix + step.id, true]))
  const hasOwnItem = (path: string): boolean =>
    path.startsWith(prefix) && handoffOf(task, path.slice(prefix.length))?.item !== undefined
  return attentionBefore(
    task,
    ({ kind, stepId }) => kind === 'passed-over' && !entry(isTold, stepId, () => hasOwnItem(stepId)),
  )
}

/** Tutti cannot know which files a program will open, so every program step after a failed check waits for a person. */
export async function confirmAfterFailedChecks(task: Task): Promise<void> {
  const { step } = task
  const action = actionOf(step)
  const failed = action !== undefined && failedChecksBefore(task)
  if (!failed) return
  const { answer, note } = await ask(task, 'failed-checks', {
    kind: 'approval',
    text: `Run "${nameOf(step)}" although a check failed? It runs: ${action}\n\n${failed}`,
    answers: ['approve', 'reject'],
    subject: action,
  })
  if (answer === 'approve') return
  throw new StepFailure(`A person rejected it, since a check had failed${note ? `: ${note}` : '.'}`, { final: true })
}
