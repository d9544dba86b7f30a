import { count, dollars, listOf } from '../text/format.ts'

/** Fewer tasks than this cost too little for an estimate to be offered unasked. */
const LARGE_RUN = 10

export interface StepEstimate {
  path: string
  name: string
  /** How often the step runs. It is null if only the run can find that out, and the costs are then for one item. */
  tasks: number | null
  /** This is null if the model has no known price, or if the step's request could not be made. */
  usd: number | null
  /** This is null too if the provider has no batch API. */
  batchUsd: number | null
  isBatched: boolean
}

export interface EstimateText {
  /** Gives the cost as the workflow is set up. */
  total: string
  /** Gives the cost the other way, what is left out, and what is assumed. */
  notes: string[]
}

const ASSUMED =
  'It assumes answers of about 300 words, a line of JSON or a label, up to three turns an agent, and no loops or reasoning.'

export function isLarge(steps: StepEstimate[]): boolean {
  return steps.reduce((sum, { tasks }) => sum + (tasks ?? LARGE_RUN), 0) >= LARGE_RUN
}

export function describeEstimate(steps: StepEstimate[]): EstimateText {
  const counted = steps.filter(({ tasks, usd }) => tasks !== null && usd !== null)
  const sum = (inBatch: (step: StepEstimate) => boolean): string =>
    dollars(counted.reduce((all, step) => all + ((inBatch(step) ? step.batchUsd : null) ?? step.usd ?? 0), 0))
  const batchable = counted.filter(({ batchUsd }) => batchUsd !== null)
  const others = [
    batchable.some(({ isBatched }) => isBatched) && `Without batches it would be about ${sum(() => false)}.`,
    batchable.some(({ isBatched }) => !isBatched) && `With batch: true it would be about ${sum(() => true)}.`,
  ]
  const open = steps.map(({ name, tasks, usd, batchUsd }) => {
    if (tasks !== null || usd === null) return false
    const inBatch = batchUsd === null ? '' : `, or ${dollars(batchUsd)} in a batch`
    return `"${name}" adds about ${dollars(usd)} an item${inBatch}. Only the run can count its items.`
  })
  const unknown = steps.filter(({ usd }) => usd === null).map(({ name }) => `"${name}"`)
  const refused = steps.filter(({ isBatched, usd, batchUsd }) => isBatched && usd !== null && batchUsd === null)
  const tasks = counted.reduce((all, step) => all + (step.tasks ?? 0), 0)
  return {
    total:
      counted.length === 0 && steps.length > 0
        ? 'The total cost cannot be estimated.'
        : `Estimated cost: about ${sum(({ isBatched }) => isBatched)}, for ${count(tasks, 'task')} with a model.`,
    notes: [
      ...refused.map(({ name }) => `"${name}" cannot run in a batch, because its provider has no batch API.`),
      ...others,
      ...open,
      unknown.length > 0 && `No cost is known for ${listOf(unknown)}.`,
      unknown.length < steps.length && ASSUMED,
    ].filter((note) => note !== false),
  }
}
