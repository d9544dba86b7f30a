import { must } from '#core/collections/maps.ts'
import { messageOf } from '#core/errors/refusal.ts'
import type { RunEvent } from '#core/run/events.ts'
import { parseJson } from '#core/text/json.ts'
import type { KeyPath } from '#core/workflow/fault.ts'
import { valueAt } from '#core/workflow/validate.ts'
import { giveWay } from '../system/give-way.ts'
import { hashOf } from '../system/hash.ts'
import type { Blobs } from './blobs.ts'
import { type EventPacks, openEventPacks, type Row } from './event-packs.ts'
import type { Store } from './store.ts'
import { DamagedRecord } from './stored-json.ts'

/** Longer texts become blobs, so that one handed to many steps is stored once. */
const MAX_INLINE = 16 * 1024

const PACK_CHARACTERS = 2 ** 17
/** Packing less than this would save only a page or two, and would noticeably slow a run of one agent. */
const MIN_PACK_CHARACTERS = 2 ** 14
const PAGE_CHARACTERS = 2 ** 20
const PAGE_EVENTS = 1000

type Reference = [path: KeyPath, hash: string]

export interface EventRows extends Pick<EventPacks, 'lastSeq' | 'remove'> {
  /**
   * Returns the function that stores a run's next event, and gives the length of its JSON. That function runs inside
   * `Store.commit`, as `remove` does.
   */
  writer(runId: string): (event: RunEvent) => number
  /** Yields the events one by one, so that a fold need not hold them all. Finish the iteration within the tick. */
  all(runId: string): Iterable<RunEvent>
  read(runId: string, afterSeq?: number, limit?: number): RunEvent[]
  /**
   * Returns about a megabyte of the next events, or one event if it is longer. The list is empty at the journal's end.
   */
  page(runId: string, afterSeq: number): RunEvent[]
  /** Yields the pages up to the journal's end, and lets other work run between them. */
  pages(runId: string, afterSeq?: number): AsyncIterable<RunEvent[]>
  /** Yields each event of a run that has ended as a line of JSON. A buffer holds several, with line ends between them. */
  lines(runId: string): Iterable<string | Buffer>
  /**
   * Searches the events' JSON, except long texts, for any of these strings. It rules out a run faster than a fold does.
   */
  mentions(runId: string, ...pieces: string[]): boolean
  /** Returns the events whose JSON holds this string, without parsing the others. */
  search(runId: string, piece: string): RunEvent[]
}

function hasLongText(value: unknown): boolean {
  if (typeof value === 'string') return value.length > MAX_INLINE
  if (typeof value !== 'object' || value === null) return false
  if (Array.isArray(value)) return value.some(hasLongText)
  for (const key in value) if (hasLongText(Reflect.get(value, key))) return true
  return false
}

export function openEventRows(store: Store, blobs: Blobs): EventRows {
  const packs = openEventPacks(store)

  function withoutLongTexts(runId: string, value: unknown, path: KeyPath, references: Reference[]): unknown {
    if (typeof value === 'string' && value.length > MAX_INLINE) {
      const bytes = Buffer.from(value)
      const hash = hashOf(bytes)
      blobs.put(runId, hash, bytes)
      references.push([path, hash])
      return ''
    }
    if (!value || typeof value !== 'object') return value
    const inner = (child: unknown, key: string | number): unknown =>
      withoutLongTexts(runId, child, [...path, key], references)
    if (Array.isArray(value)) return value.map(inner)
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, inner(child, key)]))
  }

  /** Events are not checked against a schema, because every fold reads them all and migrations fix their shape. */
  function parse(runId: string, [body, references]: Row): RunEvent {
    try {
      const event = parseJson<RunEvent>(body)
      for (const [path, hash] of (references ? JSON.parse(references) : []) as Reference[]) {
        const text = must(blobs.get(hash), `blob ${hash}`).toString()
        Reflect.set(valueAt(event, path.slice(0, -1)) as object, path.at(-1) ?? '', text)
      }
      return event
    } catch (error) {
      throw new DamagedRecord(
        `an event of ${runId}`,
        error instanceof SyntaxError ? 'it is not JSON' : messageOf(error),
      )
    }
  }

  function page(runId: string, afterSeq: number): RunEvent[] {
    const events: RunEvent[] = []
    let size = 0
    for (const row of packs.rows(runId, afterSeq)) {
      const event = parse(runId, row)
      events.push(event)
      size += (row[1] ? JSON.stringify(event) : row[0]).length
      if (size > PAGE_CHARACTERS || events.length === PAGE_EVENTS) break
    }
    return events
  }

  return {
    lastSeq: packs.lastSeq,
    remove: packs.remove,
    writer(runId) {
      let unpacked = 0
      return (event) => {
        const references: Reference[] = []
        const body = JSON.stringify(hasLongText(event) ? withoutLongTexts(runId, event, [], references) : event)
        const row: Row = [body, references.length > 0 ? JSON.stringify(references) : null]
        unpacked += body.length
        if (unpacked < (event.type === 'run.ended' ? MIN_PACK_CHARACTERS : PACK_CHARACTERS))
          packs.insert(runId, event.seq, row)
        else {
          packs.pack(runId, event.seq, row)
          unpacked = 0
        }
        return body.length
      }
    },
    *all(runId) {
      for (const row of packs.rows(runId, 0)) yield parse(runId, row)
    },
    read(runId, afterSeq = 0, limit = Infinity) {
      const events: RunEvent[] = []
      for (const row of packs.rows(runId, afterSeq)) if (events.push(parse(runId, row)) >= limit) break
      return events
    },
    page,
    async *pages(runId, afterSeq = 0) {
      for (let events = page(runId, afterSeq); events.length > 0; events = page(runId, events.at(-1)?.seq ?? 0)) {
        yield events
        await giveWay()
      }
    },
    *lines(runId) {
      for (const group of packs.groups(runId)) {
        if (!Array.isArray(group)) yield group
        else for (const row of group) yield row[1] ? JSON.stringify(parse(runId, row)) : row[0]
      }
    },
    search(runId, piece) {
      const events: RunEvent[] = []
      for (const row of packs.rows(runId, 0)) if (row[0].includes(piece)) events.push(parse(runId, row))
      return events
    },
    mentions(runId, ...pieces) {
      for (const [body] of packs.rows(runId, 0)) if (pieces.some((piece) => body.includes(piece))) return true
      return false
    },
  }
}
