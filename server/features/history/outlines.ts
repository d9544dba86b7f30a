import { mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { abridge, isLongRun } from '#core/run/abridge.ts'
import type { RunEvent } from '#core/run/events.ts'
import { outlined, type Totals, totalsOf } from '#core/run/outline.ts'
import type { RunState } from '#core/run/state.ts'
import { parseJson, stringifyJson } from '#core/text/json.ts'
import { isLargeIdleRerun, recordDirOf } from '../../engine/record.ts'
import { giveWay } from '../../system/give-way.ts'
import { replaceFile } from '../../system/replace-file.ts'
import type { Needs } from '../../wiring/feature.ts'

const EVENTS_A_READ = 1000
/** Reading this many events back when a window opens the run would take a noticeable time. */
const MANY_EVENTS = 20_000
/** A saved outline of another version is made again. */
const VERSION = 2

/** What a window is sent of a long run, up to the event `through`. */
export interface Outline {
  through: number
  events: RunEvent[]
  totals: Totals
}

/**
 * Keeps an outline of each long run, so that its page opens without a pass over the journal. It is a cache: it grows in
 * memory while the run goes on, is saved beside the record, and is made again if that file is lost. A run with long
 * lists or very many events gets one as it goes, and any other once a window has opened it.
 */
export interface Outlines {
  /** Gives a run's outline if one has been made. */
  find(runId: string): Outline | undefined
  make(runId: string): Outline
  /** Finds or makes the outline of a long run, and lets other work run meanwhile. */
  load(runId: string): Promise<Outline | undefined>
}

type Draft = Omit<Outline, 'totals'>

function add(outline: Draft, events: RunEvent[]): void {
  for (const event of events) {
    if (event.seq <= outline.through) continue
    const kept = outlined(event)
    if (kept) outline.events.push(kept)
    outline.through = event.seq
  }
}

function finish(run: RunState, outline: Draft): Outline {
  if (isLongRun(run)) outline.events = abridge(run, outline.events)
  return { ...outline, totals: totalsOf(run) }
}

export function openOutlines({ home, journals, engine, log }: Needs<'home' | 'journals' | 'engine' | 'log'>): Outlines {
  const growing = new Map<string, Draft>()
  /** These are all the events so far of each run that began in this process, until it has an outline or ends. */
  const held = new WeakMap<RunState, RunEvent[]>()
  const fileOf = (runId: string): string => join(recordDirOf(home, runId), 'outline.json')

  function saved(runId: string): Outline | undefined {
    try {
      const { version, ...outline } = parseJson<Outline & { version?: number }>(readFileSync(fileOf(runId), 'utf8'))
      return version === VERSION ? outline : undefined
    } catch {
      return undefined
    }
  }

  function save(runId: string, outline: Outline): void {
    try {
      mkdirSync(dirname(fileOf(runId)), { recursive: true })
      replaceFile(fileOf(runId), Buffer.from(stringifyJson({ version: VERSION, ...outline })))
    } catch (error) {
      log(`The outline of ${runId} could not be saved`, error)
    }
  }

  /** `latest` are the journal's last events, which need not be read again. */
  function extend(run: RunState, latest: RunEvent[] = []): Draft {
    const outline = growing.get(run.id) ?? saved(run.id) ?? { through: 0, events: [] }
    const last = latest[0] ? latest[0].seq - 1 : journals.lastSeq(run.id)
    for (let after = outline.through; after < last; after += EVENTS_A_READ)
      add(outline, journals.read(run.id, after, Math.min(last - after, EVENTS_A_READ)))
    add(outline, latest)
    growing.set(run.id, outline)
    if (run.ended) {
      growing.delete(run.id)
      save(run.id, finish(run, outline))
    }
    return outline
  }

  function make(runId: string): Outline {
    const run = engine.state(runId)
    return finish(run, extend(run))
  }

  journals.committed.on((run, events) => {
    if (events[0]?.seq === 1) held.set(run, [])
    const all = held.get(run)
    if (all) for (const event of events) all.push(event)
    const hasMany = all !== undefined && all.length > MANY_EVENTS && isLongRun(run)
    const isDue = hasMany || growing.has(run.id) || events.some((event) => outlined(event) !== event)
    if (isDue || run.ended || run.seq > MANY_EVENTS) held.delete(run)
    // The outline of such a run is made if its page is opened.
    if (isLargeIdleRerun(run)) growing.delete(run.id)
    else if (isDue) extend(run, all ?? events)
  })

  return {
    make,
    find(runId) {
      if (growing.has(runId)) return make(runId)
      const outline = saved(runId)
      return outline && (outline.through === journals.lastSeq(runId) ? outline : make(runId))
    },
    async load(runId) {
      const stored = growing.has(runId) ? undefined : saved(runId)
      if (stored?.through === journals.lastSeq(runId)) return stored
      const outline = stored ?? { through: 0, events: [] }
      await journals.preload(runId, (events) => add(outline, events))
      const run = engine.state(runId)
      if (growing.has(runId)) return make(runId)
      if (!isLongRun(run)) return undefined
      for await (const events of journals.pages(runId, outline.through)) add(outline, events)
      await giveWay()
      if (!growing.has(runId)) growing.set(runId, outline)
      return make(runId)
    },
  }
}
