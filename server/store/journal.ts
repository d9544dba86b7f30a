import { entry } from '#core/collections/maps.ts'
import type { EventBody, RunEvent } from '#core/run/events.ts'
import { apply, fold } from '#core/run/fold.ts'
import type { RunSetup } from '#core/run/setup.ts'
import type { RunState } from '#core/run/state.ts'
import { type Channel, createChannel, createTransactionChannel } from '../system/channel.ts'
import type { Clock } from '../system/clock.ts'
import { hashOf } from '../system/hash.ts'
import type { Blobs } from './blobs.ts'
import { type EventRows, openEventRows } from './event-rows.ts'
import type { Store } from './store.ts'
import { type Changes, openSummaries } from './summaries.ts'

/** A journal is open for writing for one run. Everything that is appended in one tick is committed together. */
export interface Journal {
  /** Includes events that are not committed yet. */
  state: RunState
  append(body: EventBody): void
  /** Stores bytes with the next commit, and gives their hash. */
  storeBlob(bytes: Buffer): string
  /** Does the same for a user's file, and encrypts it if it holds a secret. Pass `hash` if it is known. */
  storeFile(bytes: Buffer, hash?: string, base?: string): string
  /** Makes `work` part of the next commit. */
  alongside(work: () => void): void
  /** Resolves when all appended so far is stored. Ask for `sync` in the tick of the event that needs it. */
  committed(options?: { sync?: boolean }): Promise<void>
  /** Is called just before a commit, and may still append to it. */
  beforeCommit?: () => void
  /** Is called when a commit has failed. This journal stores nothing after that. */
  onBroken?: (error: unknown) => void
}

export interface Journals extends Omit<EventRows, 'writer'> {
  create(runId: string, setup: RunSetup): Journal
  /**
   * Call it in the tick of the first append. There is never more than one open journal for a run. `unsaved` are the
   * last events of `state`, if they are not stored yet.
   */
  open(state: RunState, unsaved?: RunEvent[]): Journal
  /** Returns the run's open journal, if it has one. */
  opened(runId: string): Journal | undefined
  /** Returns a run's state, or undefined if there is no such run. */
  state(runId: string): RunState | undefined
  /**
   * Folds a long run a page at a time, so that a call of `state` just after it does not hold up the server.
   * `onPage` is shown each page, unless the run is in memory or is being folded already.
   */
  preload(runId: string, onPage?: (events: RunEvent[]) => void): Promise<void>
  /** Fires inside each commit, for rows that must be stored together with the events. */
  writing: Channel<[run: RunState, events: RunEvent[]]>
  /** Fires after each commit, in order. */
  committed: Channel<[run: RunState, events: RunEvent[], changes: Changes]>
}

/** The fold of a run with this many events or characters takes long enough to be kept for a while, one run at a time. */
const LONG_RUN_EVENTS = 2000
const LONG_RUN_CHARACTERS = 2 ** 20
const KEPT_MS = 60_000

export function openJournals(store: Store, blobs: Blobs, clock: Clock): Journals {
  const { writer, ...rows } = openEventRows(store, blobs)
  const summariser = openSummaries(store)
  const journals = new Map<string, Journal>()
  const writing: Journals['writing'] = createTransactionChannel()
  const committed: Journals['committed'] = createChannel()

  let kept: { state: RunState; timer: NodeJS.Timeout } | undefined

  function keep(state: RunState, isLarge = false): RunState {
    if (state.seq < LONG_RUN_EVENTS && !isLarge) return state
    clearTimeout(kept?.timer)
    const timer = setTimeout(() => {
      kept = undefined
    }, KEPT_MS)
    kept = { state, timer: timer.unref() }
    return state
  }

  const loading = new Map<string, Promise<void>>()

  async function foldInPages(runId: string, onPage?: (events: RunEvent[]) => void): Promise<void> {
    let state: RunState | undefined
    for await (const events of rows.pages(runId)) {
      if (state) for (const event of events) apply(state, event)
      else state = fold(runId, events)
      onPage?.(events)
    }
    if (state && !journals.has(runId)) keep(state)
  }

  function openJournal(state: RunState, unsaved: RunEvent[]): Journal {
    const insert = writer(state.id)
    const summarise = summariser(state)
    let extras: (() => void)[] = []
    let scheduled = false
    let characters = 0
    let broken: { error: unknown } | undefined
    let last: Promise<void> = Promise.resolve()

    function write(): [RunEvent[], Changes] {
      // Events that came after those of a failed commit must not be stored without them.
      if (broken) throw broken.error
      journal.beforeCommit?.()
      scheduled = false
      const [events, work] = [unsaved.splice(0), extras]
      extras = []
      for (const each of work) each()
      for (const event of events) characters += insert(event)
      writing.emit(state, events)
      return [events, summarise(events)]
    }

    function schedule(): void {
      if (scheduled || broken) return
      scheduled = true
      const stored = store.commit(write)
      last = stored.then(([events, changes]) => {
        if (state.ended && !scheduled) journals.delete(keep(state, characters > LONG_RUN_CHARACTERS).id)
        if (events.length > 0) committed.emit(state, events, changes)
      })
      stored.catch((error) => {
        if (broken) return
        broken = { error }
        journals.delete(state.id)
        journal.onBroken?.(error)
      })
      last.catch(() => {})
    }

    function putWithCommit(bytes: Buffer, put: Blobs['put'], hash = hashOf(bytes)): string {
      journal.alongside(() => put(state.id, hash, bytes))
      return hash
    }

    const journal: Journal = {
      state,
      append(body) {
        const event = { seq: state.seq + 1, time: clock.now(), ...body }
        apply(state, event)
        unsaved.push(event)
        schedule()
      },
      storeBlob: (bytes) => putWithCommit(bytes, blobs.put),
      storeFile: (bytes, hash, base) => putWithCommit(bytes, (...blob) => blobs.putFile(...blob, base), hash),
      alongside(work) {
        extras.push(work)
        schedule()
      },
      committed(options) {
        if (options?.sync) store.commit(() => {}, options).catch(() => {})
        return last
      },
    }
    journals.set(state.id, journal)
    if (unsaved.length > 0) schedule()
    return journal
  }

  return {
    ...rows,
    writing,
    committed,
    create(runId, setup) {
      const first: RunEvent = { seq: 1, time: clock.now(), type: 'run.started', setup }
      return openJournal(fold(runId, [first]), [first])
    },
    open: (state, unsaved = []) => journals.get(state.id) ?? openJournal(state, unsaved),
    opened: (runId) => journals.get(runId),
    async preload(runId, onPage) {
      if (journals.has(runId) || kept?.state.id === runId || rows.lastSeq(runId) < LONG_RUN_EVENTS) return
      await entry(loading, runId, () => foldInPages(runId, onPage).finally(() => loading.delete(runId)))
    },
    state(runId) {
      const open = journals.get(runId)
      if (open) return open.state
      const lastSeq = rows.lastSeq(runId)
      if (kept?.state.id === runId && kept.state.seq === lastSeq) return keep(kept.state)
      return lastSeq > 0 ? keep(fold(runId, rows.all(runId))) : undefined
    },
  }
}
