import { messageOf } from '#core/errors/refusal.ts'
import { type FactoryItem, type FactoryState, isClosed } from '#core/factory/schema.ts'
import { contextOf } from '#core/memory/context.ts'
import type { RunOutcome } from '#core/run/state.ts'
import { clip, listOf } from '#core/text/format.ts'
import { getIn } from '#core/workflow/edits/data.ts'
import type { WorkflowIdentity } from '#core/workflow/key.ts'
import { refuseFor } from '#core/workflow/problems.ts'
import type { Providers } from '../../providers/providers.ts'
import { checkBudget } from '../../runs/check.ts'
import type { Queue } from '../../runs/queue.ts'
import type { Starter } from '../../runs/start.ts'
import type { Journals } from '../../store/journal.ts'
import type { RunSummary, Runs } from '../../store/runs.ts'
import type { Store } from '../../store/store.ts'
import { giveWay } from '../../system/give-way.ts'
import { hashOf } from '../../system/hash.ts'
import { type Loader, pickWorkflow } from '../../workflows/load.ts'

const RECENT_RUNS = 5
const ITEMS_SHOWN = 10
const DAY = 86_400_000
const ERROR_LENGTH = 500
const WITHHELD = '(Not shown: it is from another work context.)'

/** A run started outside the factory would work in the person's own checkout, and ignore the factory's cap and Pause. */
export const FACTORY_BAR = 'It is in Factory mode, where a person starts and retries the work.'

interface FactorySurvey extends Pick<FactoryState, 'running' | 'capUsd' | 'spentUsd'> {
  pausedBecause?: string
  queued: number
  toReview: number
  failed: number
  /** The first of the open items. */
  items: Pick<FactoryItem, 'title' | 'status' | 'runId'>[]
}

export interface WorkflowSurvey {
  id: string
  name: string
  description?: string
  /** Why the Operator cannot start it. */
  barred?: string
  inputs: Record<string, unknown>
  queued: number
  queueBlocked?: string
  factory?: FactorySurvey
  last24Hours: { runs: number; failed: number; costUsd: number }
  questions: { id: string; runId: string; text: string }[]
  /** Newest first. */
  runs: (Pick<RunSummary, 'id' | 'message' | 'source' | 'error' | 'costUsd' | 'startedAt' | 'endedAt'> & {
    outcome: RunOutcome
  })[]
}

/** What one check is about. No prompt holds the runs of two work contexts, since agents may quote their memory. */
export interface CheckScope {
  file: string
  /** It is empty if the workflows have no work context. */
  context: string
}

export interface Survey extends CheckScope {
  workflows: WorkflowSurvey[]
  /** A hash of everything that counts as news. The passing of time and a run's progress do not count. */
  fingerprint: string
}

export interface SurveyParts {
  store: Store
  runs: Runs
  journals: Journals
  loader: Loader
  starter: Starter
  providers: Providers
  queue: Queue
  factory: { state(workflow: WorkflowIdentity): FactoryState }
}

/** The context that a workflow is in now, even if it has a fault. */
export function contextOfData(data: unknown): string {
  return contextOf({ context: String(getIn(data, ['context']) ?? '') }) ?? ''
}

export function contextOfRun(journals: Journals, runId: string): string | undefined {
  const [first] = journals.read(runId, 0, 1)
  return first?.type === 'run.started' ? contextOfData(first.setup.team.workflow) : undefined
}

function factorySurvey({ running, reason, capUsd, spentUsd, items }: FactoryState): FactorySurvey {
  const open = items.filter((item) => !isClosed(item))
  const having = (status: FactoryItem['status']): number => open.filter((item) => item.status === status).length
  return {
    running,
    pausedBecause: reason,
    capUsd,
    spentUsd,
    queued: having('queued'),
    toReview: having('review'),
    failed: having('failed'),
    items: open.slice(0, ITEMS_SHOWN).map(({ title, status, runId }) => ({ title, status, runId })),
  }
}

async function runsOf(
  store: Store,
  workflow: WorkflowIdentity,
  now: number,
): Promise<Pick<WorkflowSurvey, 'last24Hours' | 'runs'>> {
  const { run } = await store.read()
  const where = { ...workflow, kind: 'workflow' }
  const lastDay = { ...where, startedAt: { gt: now - DAY } }
  const [recent, all, failed] = await Promise.all([
    run.findMany({ where, orderBy: { startedAt: 'desc' }, take: RECENT_RUNS }),
    run.aggregate({ where: lastDay, _count: true, _sum: { costUsd: true } }),
    run.count({ where: { ...lastDay, status: 'failed' } }),
  ])
  return {
    last24Hours: { runs: all._count, failed, costUsd: all._sum.costUsd ?? 0 },
    runs: recent.map(({ id, outcome, message, source, error, costUsd, startedAt, endedAt }) => ({
      ...{ id, outcome: outcome as RunOutcome, message, source: source as RunSummary['source'] },
      ...{ error: error.slice(0, ERROR_LENGTH).toWellFormed(), costUsd, startedAt, endedAt },
    })),
  }
}

/** Describes a world's workflows without reading any journal. It refuses a file that is gone or cannot be read. */
export async function surveyOf(
  { store, runs, loader, starter, providers, queue, factory }: SurveyParts,
  file: string,
  now: number,
): Promise<WorkflowSurvey[]> {
  const loaded = loader.read(file)
  pickWorkflow(loaded)
  const prompts = runs.openPrompts().filter((prompt) => prompt.file === file)

  /** Makes the checks that a start makes. A missing input is no bar, because the Operator can give it. */
  async function barredBy(workflowId: string): Promise<string | undefined> {
    try {
      const { resolved, unconfirmed, problems } = await starter.inspect({ file, workflowId })
      const wanted = unconfirmed.map(({ text }) => text)
      if (wanted.length > 0) return `Its access is not confirmed: to ${listOf(wanted)}.`
      refuseFor(problems.filter(({ code }) => code !== 'input'))
      // The Operator's runs always have a budget, so each of their models needs a price.
      return await checkBudget(providers, resolved, 1).then(
        () => undefined,
        () => 'One of its models has no price, so the daily cap could not be kept. Give its provider a price.',
      )
    } catch (error) {
      return messageOf(error)
    }
  }

  async function surveyWorkflow({ id, name, workflow }: (typeof loaded.workflows)[number]): Promise<WorkflowSurvey> {
    const { last24Hours, runs: recent } = await runsOf(store, { file, workflowId: id }, now)
    return {
      id,
      name,
      description: workflow?.description,
      barred: workflow?.factory ? FACTORY_BAR : await barredBy(id),
      inputs: workflow?.inputs ?? {},
      queued: queue.size(file, id),
      queueBlocked: queue.blocked(file, id),
      factory: workflow?.factory ? factorySurvey(factory.state({ file, workflowId: id })) : undefined,
      last24Hours,
      questions: prompts
        .filter(({ workflowId }) => workflowId === id)
        .slice(0, RECENT_RUNS)
        .map(({ id, runId, text }) => ({ id, runId, text: clip(text, 200) })),
      runs: recent,
    }
  }

  const surveys: WorkflowSurvey[] = []
  for (const each of loaded.workflows) {
    surveys.push(await surveyWorkflow(each))
    await giveWay()
  }
  return surveys
}

/** Hides the text of the runs that a workflow made before it was moved to this work context. */
function redactOtherContexts(context: string, journals: Journals, workflow: WorkflowSurvey): WorkflowSurvey {
  const isOwn = (runId: string): boolean => contextOfRun(journals, runId) === context
  const { runs, questions, factory } = workflow
  const [latest] = runs
  return {
    ...workflow,
    runs: runs.map((run) => (isOwn(run.id) ? run : { ...run, message: WITHHELD, error: '' })),
    questions: questions.map((each) => (isOwn(each.runId) ? each : { ...each, text: WITHHELD })),
    factory: factory?.pausedBecause && latest && !isOwn(latest.id) ? { ...factory, pausedBecause: WITHHELD } : factory,
  }
}

/** Gives one survey of a world for each work context in it. */
export async function surveysOf(parts: SurveyParts, file: string, now: number): Promise<Survey[]> {
  const { run } = await parts.store.read()
  const entries = parts.loader.read(file).workflows
  // The last run to end counts as news, and the number of runs does not, since deleting old runs changes that.
  // It is read before the survey, so that the fingerprint never includes an end that the survey has missed.
  const lastEnds = new Map<string, unknown>()
  for (const { id } of entries) {
    const where = { file, workflowId: id, kind: 'workflow' }
    const select = { id: true, endedAt: true }
    lastEnds.set(id, await run.findFirst({ where, select, orderBy: [{ endedAt: 'desc' }, { startedAt: 'desc' }] }))
    await giveWay()
  }
  const all = await surveyOf(parts, file, now)
  const byContext = Map.groupBy(entries, ({ data }) => contextOfData(data))
  return Array.from(byContext, ([context, own]) => {
    const workflows = all
      .filter(({ id }) => own.some((each) => each.id === id))
      .map((workflow) => redactOtherContexts(context, parts.journals, workflow))
    const news = workflows.map(({ id, barred, queued, queueBlocked, questions, factory }) => [
      [id, barred, queued, queueBlocked, questions],
      lastEnds.get(id),
      factory && { ...factory, spentUsd: undefined, items: undefined },
    ])
    // Moving a card or writing a note does not count as news.
    const definitions = own.map(({ workflow }) => ({ ...workflow, layout: undefined, notes: undefined }))
    return { file, context, workflows, fingerprint: hashOf(JSON.stringify([news, definitions])) }
  })
}
