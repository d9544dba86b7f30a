import { Refusal } from '#core/errors/refusal.ts'
import type { EventOf, RunEvent, TextDelta } from '#core/run/events.ts'
import type { ModelRequest } from '#core/run/message.ts'
import { type Answer, type FieldValue, readAnswer, timeoutAnswer } from '#core/run/prompt.ts'
import { type RunResult, resultOf } from '#core/run/result.ts'
import type { RunSetup, RunSource } from '#core/run/setup.ts'
import type { AnswerSource } from '#core/run/sources.ts'
import { type Prompt, type RunState, statusOf } from '#core/run/state.ts'
import { workflowKey } from '#core/workflow/key.ts'
import type { Journal, Journals } from '../store/journal.ts'
import { type Runs, unknownRun } from '../store/runs.ts'
import { DamagedRecord } from '../store/stored-json.ts'
import { type Channel, createChannel } from '../system/channel.ts'
import { giveWay } from '../system/give-way.ts'
import { createCanceller, hasBatchesToCancel } from './batch/cancel.ts'
import { drive } from './drive.ts'
import { cutOffWritesOf } from './files/cut-off.ts'
import { changedFilesOf } from './files/fate.ts'
import { createSharedFiles } from './files/shared-files.ts'
import { createLiveRun } from './live-run.ts'
import { previewRequest, type StepSurvey, surveyStep } from './preview.ts'
import { hasRecord, invalidateRecord, isIdleRerun, isLargeIdleRerun, recordDirOf, writeRecord } from './record.ts'
import { redactedData } from './redact-data.ts'
import type { Ending, EngineParts, LiveRun, SharedEngineState } from './types.ts'
import { openUnsavedRuns } from './unsaved-runs.ts'
import { UNPAUSED } from './work.ts'

/** Executes runs. The checks on whether a run may start come earlier, in `server/runs/`. */
export interface Engine {
  /** Resolves once all saved secrets are loaded, so that they can be redacted. Call it before `start`. */
  loadSecretsForRedaction(): Promise<void>
  /**
   * The run counts towards `maxRuns` at once, and this resolves when its start is stored. `prepare` adds to that
   * commit.
   */
  start(
    runId: string,
    setup: RunSetup,
    prepare?: (journal: Journal) => void,
    options?: { sync?: boolean },
  ): Promise<void>
  /** Goes on with a run that has ended, under the same id. With `attended`, an unattended run may ask from now on. */
  resume(runId: string, terms: Omit<EventOf<'run.resumed'>, 'type' | 'seq' | 'time'>): Promise<void>
  /** Lists the files of an ended run that have changed in a way that only a person can settle. */
  changedFiles(runId: string): Promise<string[]>
  /** The first answer wins. `text` is what a person would type, such as `deny not on Fridays`. */
  answer(
    promptId: string,
    text: string,
    fields: Record<string, FieldValue> | undefined,
    via: RunSource,
  ): Promise<{ runId: string }>
  /** Takes the choice that a question names for its deadline. Like `answer`, it refuses one that is not open. */
  timeOut(promptId: string): Promise<{ runId: string }>
  /** Resolves when the run has ended. */
  stop(runId: string, reason?: string): Promise<void>
  /** What is under way finishes, and nothing new starts. */
  setPaused(runId: string, paused: boolean): Promise<void>
  /** Counts a site as listed for the rest of a run. */
  addSite(runId: string, site: string): Promise<void>
  /** Throws a `Refusal` for an unknown run. */
  state(runId: string): RunState
  /** Writes the run's record if it is missing. For a large re-run that did nothing, only `withRecord` does. */
  result(runId: string, options?: { withRecord?: boolean }): Promise<RunResult>
  /** Gives the same as `state`, and lets other work run while it reads a long journal. */
  load(runId: string): Promise<RunState>
  /** Resolves once the records of the runs that have ended are whole. A short one is written as its run ends. */
  recorded(): Promise<unknown>
  /** Resolves when `done` holds after a commit, the run has ended, or the signal aborts. */
  until(runId: string, done: (run: RunState) => boolean, signal?: AbortSignal): Promise<void>
  /** The first request that the agent at `path` would send in a run with this setup. */
  preview(setup: RunSetup, path: string): Promise<ModelRequest>
  /** Does the same for a typical one of the step's real items, and counts them. */
  survey(setup: RunSetup, path: string): Promise<StepSurvey>
  /** The text so far of the turns under way. */
  streaming(runId: string): TextDelta[]
  /**
   * Lists the runs that count towards a workflow's `maxRuns`. With a kind, it lists its agents' replies or its evals'
   * cases, which do not count.
   */
  holders(file: string, workflowId: string, kind?: 'chat' | 'eval'): string[]
  /** Loads the runs that were waiting for batches when the last server stopped. Call it once every feature is open. */
  continueBatches(): Promise<void>
  /** Loads a case of an eval that was waiting for a batch. Its eval does that, once its budget holds the case. */
  continueCase(runId: string): void
  /** Whether any run has a step at work, is paused or waits for a batch. */
  busy(): boolean
  /** Emits events once they are committed. */
  events: Channel<[run: RunState, events: RunEvent[]]>
  /** Emits a run whose end could not be stored. `state` and `result` still show that end. */
  endUnsaved: Channel<[runId: string]>
  text: Channel<[runId: string, delta: TextDelta]>
  /** Leaves runs that only wait for people or batches waiting, and interrupts the rest. */
  close(why?: 'quit' | 'crash'): Promise<void>
}

const INTERRUPTED: Ending = {
  status: 'interrupted',
  error: 'Tutti stopped while this run was at work. Resume it to go on.',
}

const QUIT: Ending = { ...INTERRUPTED, quit: true }

/** Opens the engine, and marks as interrupted the runs that the last server left at work. */
export async function openEngine(parts: EngineParts, journals: Journals, runs: Runs): Promise<Engine> {
  const events: Engine['events'] = createChannel()
  const text: Engine['text'] = createChannel()
  const files = createSharedFiles(function* (hash, time) {
    for (const id of runs.holding(hash, time)) yield state(id)
  })
  const shared: SharedEngineState = { ...parts, files, onText: text.emit }
  const live = new Map<string, { run: LiveRun; journal: Journal; ended: Promise<void> }>()
  /** Maps the id of every running or waiting run, loaded or not, to the key of its workflow. */
  const activeRuns = new Map<string, string>()
  const groupKeyOf = (file: string, workflowId: string, kind?: string): string =>
    `${workflowKey({ file, workflowId })}\n${kind === 'chat' || kind === 'eval' ? kind : ''}`
  const unsaved = openUnsavedRuns(journals, parts.clock, parts.log)
  const canceller = createCanceller(parts, unsaved)
  const awaitingBatches: string[] = []
  let closing = false

  /** The long records that are being written. */
  const recording = new Map<string, Promise<RunResult | undefined>>()

  function record(run: RunState): void {
    const failed = (error: unknown): undefined => void parts.log(`The record of ${run.id} could not be written`, error)
    try {
      const rest = writeRecord(recordDirOf(parts.home, run.id), run, journals)
        ?.catch(failed)
        .finally(() => recording.get(run.id) === rest && recording.delete(run.id))
      if (rest) recording.set(run.id, rest)
    } catch (error) {
      failed(error)
    }
  }

  journals.committed.on((run, batch) => {
    if (run.ended) {
      // An eval has thousands of cases, so the record of one is written only if someone asks for it.
      if (!isIdleRerun(run) && !run.setup.evaluation) record(run)
      activeRuns.delete(run.id)
      if (hasBatchesToCancel(run)) canceller.wake(run.id)
    }
    events.emit(run, batch)
  })

  function state(runId: string): RunState {
    const found = unsaved.state(runId)
    if (!found) throw unknownRun(runId)
    return found
  }

  function redacted<T extends object>(values: T): T {
    const clean = (value: unknown): unknown => (typeof value === 'string' ? parts.redact(value) : value)
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, clean(value)])) as T
  }

  function commit(run: RunState, body: Parameters<Journal['append']>[0]): Promise<void> {
    // A live run's journal is used even if it has failed, because a second one would store events that the run never
    // sees.
    const journal = live.get(run.id)?.journal ?? unsaved.open(run)
    journal.append(body)
    return journal.committed({ sync: true })
  }

  function execute(journal: Journal): LiveRun {
    if (closing) throw new Refusal('Tutti is shutting down.')
    const run = createLiveRun(shared, journal)
    const { id, setup } = run.state
    const ended = drive(run).then(async (ending) => {
      const onlyWaits = run.state.awaitsBatch || (run.state.parked && run.state.openPrompts.size > 0)
      if (!((ending === INTERRUPTED || ending === QUIT) && onlyWaits)) {
        journal.append({ type: 'run.ended', ...ending, writes: cutOffWritesOf(run.state, parts.blobs) })
      }
      live.delete(id)
      await journal.committed().catch((cause) => {
        activeRuns.delete(id)
        unsaved.add(run.state, cause)
      })
    })
    live.set(id, { run, journal, ended })
    activeRuns.set(id, groupKeyOf(setup.team.file, setup.team.workflow.id, setup.kind))
    return run
  }

  /** A run that was waiting at a restart is loaded again only when something happens to it. */
  function wake(run: RunState, key: string): void {
    if (!run.ended) (live.get(run.id)?.run ?? execute(journals.open(run))).wake(key)
  }

  /** Nothing is awaited between the test that the prompt is open and its answer, so only one answer can win. */
  async function closePrompt(
    promptId: string,
    via: AnswerSource,
    answerTo: (prompt: Prompt) => Answer,
  ): Promise<{ runId: string }> {
    await parts.vault.loadSecretsForRedaction()
    const runId = runs.runOfPrompt(promptId)
    const run = runId === undefined ? undefined : state(runId)
    const prompt = run?.prompts.get(promptId)
    if (!run || !prompt)
      throw new Refusal(`There is no question "${promptId}". List them with: tutti prompts`, 'not-found')
    if (prompt.answer?.timedOut)
      throw new Refusal(`The deadline of question ${promptId} has passed, so "${prompt.answer.answer}" was taken.`)
    if (prompt.answer) throw new Refusal(`Question ${promptId} was already answered, through the ${prompt.via}.`)
    if (!run.openPrompts.has(promptId))
      throw new Refusal(`Question ${promptId} is no longer open: its run or step has ended.`)
    const read = answerTo(prompt)
    const words = prompt.answers.length === 0 ? redacted(read) : { ...redacted(read), answer: read.answer }
    const answer = { ...words, fields: read.fields && redacted(read.fields) }
    const stored = commit(run, { type: 'prompt.answered', id: promptId, answer, via })
    wake(run, promptId)
    await stored
    return { runId: run.id }
  }

  const engine: Engine = {
    events,
    text,
    endUnsaved: unsaved.added,
    loadSecretsForRedaction: parts.vault.loadSecretsForRedaction,
    state,
    load: (runId) => journals.preload(runId).then(() => state(runId)),
    async start(runId, setup, prepare, { sync = true } = {}) {
      if (closing) throw new Refusal('Tutti is shutting down.')
      const journal = journals.create(runId, {
        ...setup,
        sandboxing: true,
        message: parts.redact(setup.message),
        payload: redactedData(setup.payload, parts.redact),
        inputs: redacted(setup.inputs),
      })
      prepare?.(journal)
      const stored = journal.committed({ sync })
      execute(journal)
      await stored
    },
    async resume(runId, terms) {
      const run = state(runId)
      invalidateRecord(recordDirOf(parts.home, runId))
      const stored = commit(run, { type: 'run.resumed', ...terms })
      wake(run, UNPAUSED)
      await stored
    },
    changedFiles: (runId) => changedFilesOf(shared, state(runId)),
    answer: (promptId, typed, fields, via) => closePrompt(promptId, via, (prompt) => readAnswer(prompt, typed, fields)),
    timeOut: (promptId) => closePrompt(promptId, 'deadline', timeoutAnswer),
    async stop(runId, error = 'The run was stopped.') {
      const run = state(runId)
      const going = live.get(runId)
      going?.run.abort({ status: 'stopped', error })
      if (going) await going.ended
      else if (!run.ended || run.ended.status === 'interrupted')
        await commit(run, { type: 'run.ended', status: 'stopped', error })
    },
    async setPaused(runId, paused) {
      const run = state(runId)
      if (run.ended) throw new Refusal(`Run ${runId} is ${statusOf(run)}, not running.`)
      if (run.paused === paused) return
      const stored = commit(run, { type: paused ? 'run.paused' : 'run.unpaused' })
      wake(run, UNPAUSED)
      await stored
    },
    addSite: (runId, site) => commit(state(runId), { type: 'run.siteAdded', site }),
    async result(runId, { withRecord } = {}) {
      const isStored = async (): Promise<boolean> =>
        journals
          .opened(runId)
          ?.committed()
          .then(
            () => true,
            () => false,
          ) ?? true
      await journals.preload(runId)
      for (;;) {
        await isStored()
        if (recording.has(runId)) {
          // A long run's result takes much time and memory, so the one from its record is used.
          const recorded = await recording.get(runId)
          const isCurrent = recorded && !journals.opened(runId)
          await giveWay()
          if (isCurrent) return recorded
        }
        const run = state(runId)
        const folder = recordDirOf(parts.home, runId)
        const isOver = run.ended && !journals.opened(runId) && !unsaved.has(runId) && !recording.has(runId)
        if (isOver && !hasRecord(folder) && (withRecord || !isLargeIdleRerun(run))) record(run)
        const result = resultOf(run, folder)
        // What is shown must be stored first.
        if (!(await isStored())) continue
        await recording.get(runId)
        await giveWay()
        return result
      }
    },
    recorded: () => Promise.all(recording.values()),
    async until(runId, done, signal) {
      const now = state(runId)
      if (now.ended || done(now) || signal?.aborted) return void (await recording.get(runId))
      const { promise, resolve } = Promise.withResolvers<void>()
      const finish = (): void => resolve()
      const off = events.on((run) => run.id === runId && (run.ended || done(run)) && finish())
      const offStranded = unsaved.added.on((id) => id === runId && finish())
      signal?.addEventListener('abort', finish)
      await promise
      off()
      offStranded()
      signal?.removeEventListener('abort', finish)
      await recording.get(runId)
    },
    preview: (setup, path) => previewRequest(shared, setup, path),
    survey: (setup, path) => surveyStep(shared, setup, path),
    streaming: (runId) => [...(live.get(runId)?.run.streaming.values() ?? [])],
    holders(file, workflowId, kind) {
      const groupKey = groupKeyOf(file, workflowId, kind)
      return [...activeRuns].flatMap(([runId, each]) => (each === groupKey ? [runId] : []))
    },
    async continueBatches() {
      if (awaitingBatches.length > 0) await parts.vault.loadSecretsForRedaction()
      for (const runId of awaitingBatches.splice(0)) if (!closing) wake(state(runId), UNPAUSED)
    },
    continueCase: (runId) => wake(state(runId), UNPAUSED),
    busy: () =>
      canceller.busy() ||
      [...live.values()].some(({ run: { state } }) => !state.parked || state.paused || state.awaitsBatch),
    async close(why = 'quit') {
      closing = true
      for (const { run } of live.values()) run.abort(why === 'quit' ? QUIT : INTERRUPTED)
      await Promise.all([...live.values()].map(({ ended }) => ended))
      await Promise.all([canceller.close(), unsaved.close()])
      await engine.recorded()
    },
  }

  /** One damaged journal must not keep the server from starting. */
  function logIfDamaged(error: unknown): void {
    if (!(error instanceof DamagedRecord)) throw error
    parts.log(error.message)
  }

  await Promise.all(
    runs
      .unfinished()
      .map(async ({ id, kind, file, workflowId, status, parked }) => {
        const [last] = parked ? journals.read(id, journals.lastSeq(id) - 1) : []
        const forBatch = last?.type === 'run.parked' && last.forBatch
        if (forBatch && kind !== 'eval') awaitingBatches.push(id)
        if (forBatch || (status === 'waiting' && parked)) activeRuns.set(id, groupKeyOf(file, workflowId, kind))
        else {
          const run = state(id)
          await commit(run, { type: 'run.ended', ...INTERRUPTED, writes: cutOffWritesOf(run, parts.blobs) })
        }
      })
      .map((ended) => ended.catch(logIfDamaged)),
  )
  return engine
}
