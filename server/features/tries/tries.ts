import { entry } from '#core/collections/maps.ts'
import { messageOf, Refusal } from '#core/errors/refusal.ts'
import { itemName } from '#core/run/items.ts'
import type { Sample } from '#core/run/sample.ts'
import { inputValues } from '#core/run/setup.ts'
import { type TryOutcome, tryOutcomeOf } from '#core/run/try-outcome.ts'
import { count, listOf } from '#core/text/format.ts'
import { noSuchStep } from '#core/workflow/fault.ts'
import { graphOf, type Node } from '#core/workflow/graph.ts'
import { type WorkflowIdentity, workflowKey } from '#core/workflow/key.ts'
import { namesReadBy } from '#core/workflow/names-read.ts'
import { nameOf } from '#core/workflow/step.ts'
import { stepTypeOf } from '#core/workflow/step-types/table.ts'
import type { RunRequest } from '../../runs/request.ts'
import { inheriting } from '../../runs/rerun.ts'
import type { Needs } from '../../wiring/feature.ts'
import { abridge } from './abridge.ts'
import {
  type ListedItem,
  lastHandoff,
  lineageIn,
  listedItems,
  listerOf,
  type StepInContext,
  sampleResult,
} from './last-data.ts'

const MAX_NAMES = 100

export interface TryRequest
  extends WorkflowIdentity,
    Pick<RunRequest, 'message' | 'inputs' | 'payload' | 'triggerFile' | 'unattended'> {
  step: string
  /** The place of the item in a `forEach`'s list. Default: the first. */
  item?: number
  /** Made-up values to use in place of the last run's. They count as outside content. */
  given?: { steps?: Record<string, unknown>; item?: unknown }
}

/** The values that a step would read, abridged. */
export interface StepData {
  /** The run that they come from. */
  runId?: string
  values: Record<string, unknown>
  /** For a `forEach`: the names of its first items, how many it has, or why they are not known. */
  items?: { names: string[]; total: number; error?: string }
}

/** Runs one step on the data of its workflow's last run. */
export interface Tries {
  data(request: TryRequest): Promise<StepData>
  /** The request that `start` makes. */
  requestOf(request: TryRequest): Promise<RunRequest>
  /** Refuses as any start does. While the same try is going, this gives that one. */
  start(request: TryRequest): Promise<{ runId: string }>
  /** Waits until a try has ended, or waits for a person. */
  outcome(runId: string, signal?: AbortSignal): Promise<TryOutcome>
}

export function createTries(parts: Needs<'home' | 'documents' | 'today' | 'starter' | 'engine'>): Tries {
  const { starter, engine, today } = parts
  const going = new Map<string, Promise<{ runId: string }>>()

  function open({ step, item: _item, given: _given, ...asked }: TryRequest): StepInContext & { request: RunRequest } {
    const resolved = starter.resolve(asked)
    const graph = graphOf(resolved)
    const node = graph.byId.get(step)
    if (!node) throw new Refusal(noSuchStep(step, graph.byId.keys()), 'not-found')
    const run = starter.lastRun(resolved)
    const own: RunRequest = { ...asked, source: 'window', only: step }
    const request = run ? inheriting(own, run) : own
    const inputs = inputValues(resolved.workflow, request.inputs ?? {})
    const values = { run: run?.id ?? '', date: run?.setup.date ?? today(), inputs, trigger: { value: request.payload } }
    return { resolved, graph, node, run, values, request }
  }

  const upstreamOf = ({ graph, node }: StepInContext): Node[] =>
    graph.nodes.filter((other) => graph.precedes(other, node))

  function noResults({ run, node }: StepInContext, missing: Node[]): Refusal {
    const names = listOf(missing.map(({ step }) => `"${nameOf(step)}"`))
    const why = run ? 'the last run has no such result' : 'the workflow has not run yet'
    return new Refusal(`"${nameOf(node.step)}" needs the result of ${names}, and ${why}. Run the workflow first.`)
  }

  function itemsOf(context: StepInContext, { given }: TryRequest): Promise<ListedItem[]> | ListedItem[] {
    if (given?.item !== undefined) return [{ item: { value: given.item }, index: 0 }]
    const lister = listerOf(context)
    if (!lister) return listedItems(parts, context, undefined)
    const result = given?.steps?.[lister.step.id]
    const source = result === undefined ? lastHandoff(context, lister) : { step: lister.step, outcome: { result } }
    if (source === undefined) throw noResults(context, [lister])
    return listedItems(parts, context, source)
  }

  async function itemOf(context: StepInContext, asked: TryRequest): Promise<ListedItem> {
    const [name, place] = [nameOf(context.node.step), asked.item ?? 0]
    let items: ListedItem[]
    try {
      items = await itemsOf(context, asked)
    } catch (error) {
      throw error instanceof Refusal ? error : new Refusal(messageOf(error))
    }
    const found = items[place]
    if (found) return found
    if (items.length === 0) throw new Refusal(`"${name}" has no items to try it on.`)
    throw new Refusal(`There is no item ${place + 1}. "${name}" has ${count(items.length, 'item')}.`)
  }

  async function requestOf(asked: TryRequest): Promise<RunRequest> {
    const context = open(asked)
    const { node, run, request } = context
    const listed = node.step.forEach && (await itemOf(context, asked))
    const lineage = listed && asked.given?.item === undefined ? lineageIn(context, listed) : undefined
    const lister = listerOf(context)
    const before = new Set(node.inputs.flatMap(({ from }) => (from === lister ? [] : from.step.id)))
    const { steps: named } = namesReadBy(node.step)
    // Code and tools read only what they name. Other steps are also handed the results of those directly before.
    const isHanded = (id: string): boolean => before.has(id) && stepTypeOf(node.step).journals !== 'calls'
    const steps: Sample['steps'] = {}
    const missing: Node[] = []
    for (const other of upstreamOf(context)) {
      const { id } = other.step
      const isNeeded = isHanded(id) || (named !== 'all' && named.has(id))
      if (!isNeeded && named !== 'all' && !before.has(id) && other !== lister) continue
      const made = asked.given?.steps?.[id]
      const result =
        made === undefined ? sampleResult(context, id, lineage) : { outcome: { result: made, outside: true } }
      if (result === undefined && isNeeded) missing.push(other)
      // Of a result that the step does not read, only the mark of outside content matters.
      const isRead = isNeeded || named === 'all'
      steps[id] = result && !isRead ? { outcome: { result: null, outside: result.outcome.outside } } : (result ?? null)
    }
    if (missing.length > 0) throw noResults(context, missing)
    if (lister && asked.given?.item !== undefined)
      steps[lister.step.id] = { outcome: { result: null, ...steps[lister.step.id]?.outcome, outside: true } }
    const outsideFiles = [...(run?.outsideFiles ?? [])]
    return {
      ...request,
      sample: { date: run?.setup.date, steps, before: [...before], item: listed?.item, outsideFiles },
    }
  }

  return {
    requestOf,
    async data(asked) {
      const context = open(asked)
      const { node, run, request, values } = context
      let listed: ListedItem[] = []
      let error: string | undefined
      try {
        if (node.step.forEach) listed = await itemsOf(context, asked)
      } catch (cause) {
        error = messageOf(cause)
      }
      const own = listed[asked.item ?? 0]
      const lineage = own && lineageIn(context, own)
      const results = upstreamOf(context).map(({ step: { id } }) => [
        id,
        abridge(sampleResult(context, id, lineage)?.outcome.result),
      ])
      const names = listed.slice(0, MAX_NAMES).map(({ item, index }) => itemName(item, index))
      return {
        runId: run?.id,
        values: {
          ...values,
          steps: Object.fromEntries(results),
          item: abridge(own?.item.fields ?? own?.item.value),
          message: abridge(request.message ?? ''),
          trigger: abridge(request.payload),
        },
        items: node.step.forEach && { names, total: listed.length, error },
      }
    },
    start(asked) {
      const key = `${workflowKey(asked)}\n${asked.step}`
      return entry(going, key, () => {
        const started = requestOf(asked).then((request) => starter.start(request))
        const forget = (): void => void going.delete(key)
        started.then(({ runId }) => engine.until(runId, () => false)).then(forget, forget)
        return started
      })
    },
    async outcome(runId, signal) {
      await engine.until(runId, ({ openPrompts }) => openPrompts.size > 0, signal)
      return tryOutcomeOf(engine.state(runId))
    },
  }
}
