import { entry } from '#core/collections/maps.ts'
import type { Outcome } from '#core/run/events.ts'
import { type Handoff, isOutside } from '#core/run/handoff.ts'
import { renderItems } from '#core/run/handoff-text.ts'
import { stringifyJson } from '#core/text/json.ts'
import { namesReadBy } from '#core/workflow/names-read.ts'
import { keysOf, placeholdersIn } from '#core/workflow/placeholders.ts'
import type { Step } from '#core/workflow/schema.ts'
import { usesModel } from '#core/workflow/step.ts'
import { hashOf, shortHashOf } from '../../system/hash.ts'
import { failedChecksBefore, failuresBefore } from '../failed-checks.ts'
import { handoffOf, itemOf } from '../task.ts'
import type { Task } from '../types.ts'

/** Many tasks are handed one result, which is hashed only once. */
const digests = new WeakMap<Outcome, string>()
/** Keeping a digest for each short result of a long list would take more memory than the results do. */
const SHORT_OUTCOME = 300

function digestOf(outcome: Outcome | undefined): string | undefined {
  if (!outcome) return undefined
  let digest = digests.get(outcome)
  if (digest === undefined) {
    const { result, choice, reason, outputs = [], outside, notVerified = [] } = outcome
    const files = outputs.map(({ path, hash }) => [path, hash])
    const text = stringifyJson([result, choice, reason, files, outside === true, notVerified])
    digest = hashOf(text)
    if (text.length > SHORT_OUTCOME) digests.set(outcome, digest)
  }
  return digest
}

const listDigests = new WeakMap<object, string>()

function summaryOf(handoff: Handoff | undefined, forModel = false): unknown {
  if (!handoff) return undefined
  // A model is shown the names and errors of a list's items, which are not in its result.
  const items = forModel && handoff.list && entry(listDigests, handoff.list, () => hashOf(renderItems(handoff).text))
  return [handoff.step.id, handoff.error ?? digestOf(handoff.outcome), items]
}

/** For each step, the ids of the steps whose values it names, each with the last value and its digest. */
const namedBy = new WeakMap<Step, Map<string, [value: unknown, digest: string]>>()

function idsNamedBy({ step, scope }: Task): string[] {
  const { steps, instructions = '' } = scope.resolved.workflow
  const named = namesReadBy(step).steps
  const shared = usesModel(step) ? placeholdersIn(instructions).map(keysOf) : []
  const own = named === 'all' ? steps.map(({ id }) => id) : named
  return [...own, ...shared.flatMap(([root, id]) => (root === 'steps' ? String(id) : []))]
}

function namedValuesOf(task: Task): unknown[] {
  const last = entry(namedBy, task.step, () => new Map(idsNamedBy(task).map((id) => [id, [undefined, '']])))
  return Array.from(last, ([id, known]) => {
    const value = task.values.steps?.(id)?.value
    // All the items of a step may name one large result.
    if (value !== known[0]) known.splice(0, 2, value, value === undefined ? '' : hashOf(stringifyJson(value)))
    return [id, known[1]]
  })
}

/**
 * A digest of all that a task is handed by earlier steps. A re-run keeps a task whose digest is the same, although the
 * steps before it ran again. The task's definition, item and files are compared apart from this.
 */
export function givenTo(task: Task): string {
  const { before, sentBack, step, values } = task
  const source = itemOf(task)?.source
  const fields =
    'fields' in step
      ? step.fields.map(({ from = '' }) => summaryOf(handoffOf(task, from.split(/[.[]/, 1)[0] ?? '')))
      : []
  const all = [
    before.map((each) => summaryOf(each, usesModel(step))),
    summaryOf(sentBack?.by),
    digestOf(sentBack?.last?.outcome),
    values.inputs,
    source && isOutside(source),
    values.item?.origin && summaryOf(source),
    fields,
    namedValuesOf(task),
    failedChecksBefore(task),
    usesModel(step) && failuresBefore(task),
  ]
  return shortHashOf(JSON.stringify(all))
}
