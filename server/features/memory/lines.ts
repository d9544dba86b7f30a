import { entry } from '#core/collections/maps.ts'
import { Refusal } from '#core/errors/refusal.ts'
import type { WorkContext } from '#core/memory/context.ts'
import {
  checkedText,
  contextIn,
  isCurrent,
  type Layer,
  type Line,
  type LineDraft,
  lineSchema,
  MAX_LINES,
  normalizeForMatch,
} from '#core/memory/line.ts'
import { count } from '#core/text/format.ts'
import { anyText } from '../../store/stored-json.ts'
import type { Clock } from '../../system/clock.ts'
import { giveWay } from '../../system/give-way.ts'
import { newId } from '../../system/hash.ts'
import type { ChangeTimes } from './change-times.ts'
import type { Contexts } from './contexts.ts'
import type { MemoryStore, MemoryTable } from './store.ts'

const LINES_AT_ONCE = 500

export type LineChange = Partial<Pick<Line, 'text' | 'kind' | 'layer'>> & { status?: Line['status'] | 'active' }

export interface SavedLines {
  /** There is one line for each draft. A line that its layer already had is confirmed instead of duplicated. */
  lines: Line[]
  added: number
}

export interface Lines extends Pick<MemoryTable<Line>, 'all' | 'view'> {
  /** Each layer's lines are sorted oldest first. */
  byLayer(): ReadonlyMap<Layer, Line[]>
  /** Groups the lines by their normalized text. */
  byNormalizedText(): ReadonlyMap<string, Line[]>
  /**
   * Must be called inside a write. A new context is created as needed, with its name from `contexts` if it is listed
   * there.
   */
  put(drafts: readonly LineDraft[], contexts?: readonly WorkContext[]): SavedLines
  /** Must be called inside a write. */
  drop(id: string): Line | undefined
  save(drafts: readonly LineDraft[], contexts?: readonly WorkContext[]): Promise<SavedLines>
  /** Any change, even an empty one, confirms the line. */
  update(id: string, change: LineChange): Promise<void>
  /** Returns the removed lines, so that they can be passed to `restore`. */
  remove(ids: readonly string[]): Promise<Line[]>
  restore(lines: readonly Line[]): Promise<void>
}

export function openLines(memoryStore: MemoryStore, contexts: Contexts, changeTimes: ChangeTimes, clock: Clock): Lines {
  const table = memoryStore.open<Line>('lines', () => lineSchema.extend({ layer: anyText<Layer>() }))
  const normalizedTexts = new WeakMap<LineDraft, string>()
  const normalized = (line: LineDraft): string => entry(normalizedTexts, line, () => normalizeForMatch(line.text))
  const byGist = table.view((all) => Map.groupBy(all.values(), normalized))

  function find(id: string): Line {
    const line = table.all().get(id)
    if (!line) throw new Refusal(`There is no line "${id}". List them with: tutti memory list`, 'not-found')
    return line
  }

  function store(given: Line, now = clock.now()): Line {
    const line = { ...given, text: checkedText(given.text), status: given.kind === 'goal' ? given.status : undefined }
    const old = table.all().get(line.id)
    if (!old && table.all().size >= MAX_LINES)
      throw new Refusal(`Memory holds at most ${count(MAX_LINES, 'line')}. Delete some first.`)
    const context = contextIn(line.layer)
    if (context) contexts.ensure({ id: context, name: context })
    const seen = (each: Line): string => [each.layer, each.kind, isCurrent(each, now), each.text].join()
    if (!old || seen(old) !== seen(line))
      for (const { layer } of old ? [old, line] : [line]) changeTimes.touch(layer, now)
    table.set(line.id, line)
    return line
  }

  function drop(id: string): Line | undefined {
    const line = table.all().get(id)
    if (line) changeTimes.touch(line.layer)
    table.set(id, undefined)
    return line
  }

  function put(drafts: readonly LineDraft[], named: readonly WorkContext[] = []): SavedLines {
    for (const context of named) contexts.ensure(context)
    const [now, before, known] = [clock.now(), table.all().size, byGist()]
    const lines = drafts.map((draft) => {
      const twins = entry(known, normalized(draft), () => [])
      const twin = twins.find(({ layer }) => layer === draft.layer)
      const confirmedAt = Math.min(draft.confirmedAt ?? now, now)
      if (twin) return confirmedAt > twin.confirmedAt ? store({ ...twin, confirmedAt }, now) : twin
      const line = store({ ...draft, id: newId('line'), createdAt: now, confirmedAt }, now)
      twins.push(line)
      return line
    })
    return { lines, added: table.all().size - before }
  }

  return {
    all: table.all,
    view: table.view,
    byLayer: table.view((all) =>
      Map.groupBy(
        [...all.values()].sort((a, b) => a.createdAt - b.createdAt),
        ({ layer }) => layer,
      ),
    ),
    byNormalizedText: byGist,
    put,
    drop,
    async save(drafts, named) {
      // The lines are saved in one transaction, which is kept short by comparing texts that are ready.
      for (const [at, line] of [...drafts, ...table.all().values()].entries()) {
        if (at % LINES_AT_ONCE === LINES_AT_ONCE - 1) await giveWay()
        normalized(line)
      }
      const saved = await memoryStore.write(() => put(drafts, named))
      await giveWay()
      return saved
    },
    update: (id, change) =>
      memoryStore.write(() => {
        const old = find(id)
        const { text = old.text, kind = old.kind, layer = old.layer, status = old.status } = change
        store({ ...old, text, kind, layer, status: status === 'active' ? undefined : status, confirmedAt: clock.now() })
      }),
    remove: (ids) => memoryStore.write(() => ids.map(find).flatMap(({ id }) => drop(id) ?? [])),
    restore: (lines) => memoryStore.write(() => void lines.map((line) => store(line))),
  }
}
