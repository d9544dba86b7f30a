import { basename } from 'node:path'
import * as z from 'zod'
import { messageOf, Refusal } from '#core/errors/refusal.ts'
import { findings, OPERATOR_DEFAULTS, type OperatorSettings, operatorSettings } from '#core/operator/schema.ts'
import { noTokens } from '#core/run/message.ts'
import { dollars } from '#core/text/format.ts'
import type { Engine } from '../../engine/engine.ts'
import type { Extension } from '../../engine/types.ts'
import type { SystemRuns } from '../../runs/system-runs.ts'
import { collection } from '../../store/collections.ts'
import { type Channel, createChannel } from '../../system/channel.ts'
import { type Clock, localDate } from '../../system/clock.ts'
import { giveWay } from '../../system/give-way.ts'
import { hashOf } from '../../system/hash.ts'
import type { Log } from '../../system/log.ts'
import { createWorker } from '../../system/worker.ts'
import type { AnyTool } from '../../tools/tool.ts'
import { briefingOf } from './briefing.ts'
import { type Checks, openChecks } from './checks.ts'
import { openLedger, type Spending } from './ledger.ts'
import { OPERATOR_PROMPT } from './prompt.ts'
import { openProposals, type ProposalParts, type Proposals } from './proposals.ts'
import { type CheckScope, type Survey, type SurveyParts, surveyOf, surveysOf, type WorkflowSurvey } from './survey.ts'
import { operatorTools } from './tools.ts'

const MINUTE = 60_000
const MAX_TURNS = 12
const MAX_CHECK_USD = 1
const EARLIER_CHECKS = 5
const EARLIER_PROPOSALS = 20
/** The most that the tools' definitions and a useful reply add to a call. */
const OVERHEAD = { input: 8000, output: 1024 }
/** The Operator waits for other news once this many checks of the same news have called a model and still failed. */
const MAX_TRIES = 2

export interface OperatorParts extends SurveyParts, ProposalParts {
  clock: Clock
  log: Log
  engine: Engine
  systemRuns: SystemRuns
}

type Saved = OperatorSettings & { seenAt?: number }

export interface OperatorStatus extends Spending {
  file: string
  settings: OperatorSettings
  /** When the person last looked at its page. */
  seenAt: number
  /** How many checks since then found something new. */
  news: number
  checking: boolean
  lastAt?: number
  nextAt?: number
}

/** Checks each world that it is turned on for. A world is named by its file's real path. */
export interface Operator {
  list(): Promise<OperatorStatus[]>
  get(file: string): Promise<OperatorStatus>
  set(file: string, settings: OperatorSettings): Promise<void>
  markSeen(file: string): Promise<void>
  /** Resolves when the check has ended. If one is under way already, it waits for that one and starts no other. */
  check(file: string): Promise<void>
  survey(file: string): Promise<WorkflowSurvey[]>
  checks: Checks
  proposals: Proposals
  tools(scope: CheckScope): AnyTool[]
  /** Starts checking at intervals. Only an ordinary server calls it. */
  start(): void
  changed: Channel<[]>
  /** Starts no more checks. The engine ends those under way. */
  close(): Promise<void>
}

export function operatorExtension(operator: () => Operator): Extension {
  return {
    systemRunTools: ({ run: { state } }) =>
      state.setup.kind === 'operator' ? operator().tools(state.setup.errand?.data as CheckScope) : [],
  }
}

export async function openOperator(parts: OperatorParts): Promise<Operator> {
  const { store, clock, log, engine, journals, runs, loader, systemRuns, providers } = parts
  const saved = collection<Saved>(store, 'operator', () => operatorSettings.extend({ seenAt: z.number().optional() }))
  const changed: Operator['changed'] = createChannel()
  const ledger = await openLedger(store, runs, () => localDate(clock.now()))
  const checks = openChecks(store, journals, runs)
  const proposals = openProposals(parts, changed.emit)
  const underWay = new Map<string, Promise<void>>()
  let isStarted = false

  function settingsIfOn(file: string): Saved {
    const settings = saved.get(file)
    if (!settings?.on) throw new Refusal('The Operator is off for this file.')
    return settings
  }

  async function leftUsd(file: string): Promise<number> {
    const { spentUsd, heldUsd } = await ledger.today(file)
    return Math.max(0, settingsIfOn(file).capUsd - spentUsd - heldUsd)
  }

  function dueAt(lastAt: number | undefined, { everyMinutes }: OperatorSettings): number {
    return lastAt === undefined ? clock.now() : lastAt + everyMinutes * MINUTE
  }

  /** Works out a check's budget, leaving most of the cap for the runs that the check may start. */
  async function budgetForCheck({ model, capUsd }: Saved, message: string, left: number): Promise<number> {
    const id = model ?? providers.defaults().chatModel
    if (id === undefined) throw new Refusal('No model is connected. Add one in Settings → Providers.')
    const input = OPERATOR_PROMPT.length + message.length + OVERHEAD.input
    const oneCall = (await providers.get(id)).cost({ ...noTokens(), input, output: OVERHEAD.output })
    if (oneCall === null)
      throw new Refusal(`The cap cannot be kept, because ${id} has no price. Give its provider one.`)
    if (left <= oneCall)
      throw new Refusal(`What is left of the day's cap of ${dollars(capUsd)} does not cover a check.`)
    return Math.min(left, Math.max(Math.min(left / 2, MAX_CHECK_USD), 2 * oneCall))
  }

  /** Starts a check's run if there is news, and gives its id. */
  async function startCheckRun(survey: Survey, at: number): Promise<string | undefined> {
    const { file, context } = survey
    const [settings, subject] = [settingsIfOn(file), `${file}\n${context}`]
    const fingerprint = hashOf(JSON.stringify([survey.fingerprint, settings.goals, settings.model, settings.capUsd]))
    const earlier = await checks.latest(file, subject, EARLIER_CHECKS)
    const tries =
      earlier[0]?.fingerprint === fingerprint ? earlier.filter((each) => each.fingerprint === fingerprint) : []
    if (tries[0]?.status === 'completed') return undefined
    if (tries.filter(({ answered }) => answered).length >= MAX_TRIES)
      throw new Refusal(`${MAX_TRIES} checks of the same news did not finish, so it waits for other news.`)
    const left = await leftUsd(file)
    const proposed = proposals
      .list(file)
      .filter((each) => each.context === context)
      .slice(0, EARLIER_PROPOSALS)
    await giveWay()
    const message = briefingOf({ settings, survey, earlier, proposals: proposed, leftUsd: left, now: at })
    const heldUsd = await budgetForCheck(settings, message, left)
    // The Operator may have been turned off, or the server asked to stop, while this was prepared.
    settingsIfOn(file)
    if (worker.closing.aborted) return undefined
    const { runId } = await systemRuns.start(
      {
        kind: 'operator',
        name: `Operator of ${basename(file)}`,
        subject,
        data: { file, context } satisfies CheckScope,
        source: 'operator',
        system: OPERATOR_PROMPT,
        message,
        model: settings.model,
        result: z.toJSONSchema(findings, { io: 'input' }),
        maxTurns: MAX_TURNS,
        budgetUsd: heldUsd,
      },
      (runId) => {
        checks.add({ file, at, runId, fingerprint, skipped: null })
        ledger.hold({ file, runId, kind: 'check', baseUsd: 0, heldUsd })
      },
    )
    return runId
  }

  async function runCheck(file: string): Promise<void> {
    const at = clock.now()
    let skipped: string | null = null
    let isQuiet = true
    const skip = (error: unknown): undefined => {
      skipped ??= messageOf(error)
    }
    let surveys: Survey[] = []
    try {
      surveys = await surveysOf(parts, file, at)
    } catch (error) {
      skip(error)
    }
    for (const survey of surveys) {
      const runId = await startCheckRun(survey, at).catch(skip)
      if (!runId) continue
      isQuiet = false
      changed.emit()
      await engine.until(runId, () => false, worker.closing)
      if (worker.closing.aborted) return
      await ledger.settle(runId)
    }
    if ((isQuiet || skipped) && !worker.closing.aborted)
      await store.commit(() => checks.add({ file, at, runId: null, fingerprint: '', skipped }))
  }

  function check(file: string): Promise<void> {
    settingsIfOn(file)
    const going =
      underWay.get(file) ??
      runCheck(file).finally(() => {
        underWay.delete(file)
        changed.emit()
      })
    underWay.set(file, going)
    return going
  }

  const worker = createWorker<string>({
    clock,
    log,
    failure: 'A check of the Operator failed',
    async work(file): Promise<void> {
      if (!saved.getIfReadable(file)?.on) return
      const lastAt = await checks.lastAt(file)
      const settings = saved.getIfReadable(file)
      if (!settings?.on) return
      const due = dueAt(lastAt, settings)
      if (due > clock.now()) return worker.wakeAt(due, file)
      await check(file)
      worker.wake(file)
    },
  })

  async function get(file: string): Promise<OperatorStatus> {
    const { seenAt = 0, ...settings } = saved.getIfReadable(file) ?? (OPERATOR_DEFAULTS as Saved)
    // It is read first, so that the figures below are never older than a check that is reported as ended.
    const checking = underWay.has(file)
    const [news, lastAt, spending] = await Promise.all([
      checks.countNews(file, seenAt),
      checks.lastAt(file),
      ledger.today(file),
    ])
    const nextAt = settings.on && isStarted ? dueAt(lastAt, settings) : undefined
    return { file, settings, seenAt, news, checking: checking || underWay.has(file), lastAt, nextAt, ...spending }
  }

  engine.events.on((run) => {
    if (!run.ended || !ledger.holds(run.id)) return
    ledger.settle(run.id).then(changed.emit, (error) => log(`The cost of ${run.id} could not be booked`, error))
  })

  return {
    get,
    check: async (file) => check(file),
    checks,
    proposals,
    changed,
    list: () => Promise.all(saved.entries().map(([file]) => get(file))),
    survey: (file) => surveyOf(parts, file, clock.now()),
    tools: (scope) => operatorTools({ ...parts, ledger, proposals, leftUsd }, scope),
    async set(file, settings) {
      if (settings.on && !settings.goals) throw new Refusal('Write the goals that the Operator should check against.')
      if (settings.on) loader.read(file)
      await saved.update(file, (old) => ({ ...settings, seenAt: old?.seenAt }))
      const going = runs.unfinished().filter((run) => run.kind === 'operator' && run.workflowId.startsWith(`${file}\n`))
      if (!settings.on) await Promise.all(going.map(({ id }) => engine.stop(id, 'The Operator was turned off.')))
      if (isStarted) worker.wake(file)
      changed.emit()
    },
    async markSeen(file) {
      await saved.update(file, (old) => old && { ...old, seenAt: clock.now() })
      changed.emit()
    },
    start() {
      isStarted = true
      for (const [file] of saved.entries()) worker.wake(file)
    },
    close: worker.close,
  }
}
