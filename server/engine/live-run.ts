import { entry } from '#core/collections/maps.ts'
import { messageOf } from '#core/errors/refusal.ts'
import { count } from '#core/text/format.ts'
import type { Journal } from '../store/journal.ts'
import { favourSpeed } from '../system/heap.ts'
import type { LiveRun, SharedEngineState } from './types.ts'
import { createWork } from './work.ts'

/** How long a run whose journal has failed waits for the replies that are being paid for. */
const LAST_REPLIES_MS = 60_000
/** A server that does only runs with fewer steps or items than this stays as small as it can. */
const MANY_TASKS = 200

export function createLiveRun(parts: SharedEngineState, journal: Journal): LiveRun {
  const { state } = journal
  const controller = new AbortController()
  const { signal } = controller
  const sleepers = new Map<string, PromiseWithResolvers<void>>()
  let atWork = 0
  let calls = 0
  let detached = false
  let interrupt: (() => void) | undefined
  let cancelTimer: (() => void) | undefined
  let endHurry: (() => void) | undefined

  /** The limit counts time at work, so the timer stops while the run is parked. */
  function keepTime(): void {
    const minutes = state.setup.team.workflow.timeoutMinutes
    if (minutes === undefined || state.parked === !cancelTimer) return
    cancelTimer?.()
    const error = `The run was at work for its limit of ${count(minutes, 'minute')}. Resume it to give it as long again.`
    cancelTimer = state.parked
      ? undefined
      : parts.clock.after(minutes * 60_000 - state.workMs, () => run.abort({ status: 'failed', error }))
  }

  const batching: LiveRun['batching'] = { waits: 0, isIdle: () => atWork === 0 }
  const canPark = (): boolean =>
    atWork === 0 && !state.parked && (state.paused || state.openPrompts.size > 0 || batching.waits > 0)

  const woken = (key: string): Promise<void> => entry(sleepers, key, () => Promise.withResolvers<void>()).promise
  const work = createWork(state, woken, signal, (change) => {
    atWork += change
    if (atWork === 0) batching.onIdle?.()
    if (canPark() && !detached) journal.alongside(() => {})
  })

  /** Stores each nested workflow's working time, so that a restart while the run is parked does not reset its limit. */
  function park(): void {
    const { unparkedMs } = run
    const workedMs = unparkedMs.size > 0 ? Object.fromEntries(unparkedMs) : undefined
    journal.append({ type: 'run.parked', workedMs, forBatch: batching.waits > 0 || undefined })
    unparkedMs.clear()
  }

  // This is decided at the commit, so that a question is stored together with the fact that the run only waits.
  journal.beforeCommit = () => {
    if (canPark() && !signal.aborted) park()
    keepTime()
  }
  journal.onBroken = (cause) => {
    parts.log(`The journal of ${state.id} could not be written`, cause)
    // Nothing new can start meanwhile, since every call and write waits for a commit.
    interrupt = () => run.abort({ status: 'interrupted', error: messageOf(cause) })
    cancelTimer?.()
    if (calls === 0 || detached) interrupt()
    else cancelTimer = parts.clock.after(LAST_REPLIES_MS, interrupt)
  }

  const run: LiveRun = {
    ...work,
    parts,
    state,
    files: { state, suspects: new Set(), putBack: [], readers: new Set() },
    wholeSignal: signal,
    woken,
    unparkedMs: new Map(),
    batching,
    streaming: new Map(),
    hashes: new Map(),
    documents: new Map(),
    append: (body) => void (detached || journal.append(body)),
    storeFile: (...file) => (detached ? '' : journal.storeFile(...file)),
    alongside: (more) => void (detached || journal.alongside(more)),
    committed: journal.committed,
    abort(ending) {
      run.ending ??= ending
      controller.abort()
    },
    countCall(change) {
      calls += change
      if (calls === 0) interrupt?.()
    },
    expectTasks(number) {
      if (number >= MANY_TASKS && !detached) endHurry ??= favourSpeed()
    },
    wake(key) {
      sleepers.get(key)?.resolve()
      sleepers.delete(key)
    },
    detach() {
      detached = true
      endHurry?.()
      endHurry = undefined
      cancelTimer?.()
      journal.beforeCommit = undefined
    },
  }
  return run
}
