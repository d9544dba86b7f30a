import { accessSync, constants, fsyncSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { stringify } from 'yaml'
import { atOnce, type Stages, withPauses } from '#core/collections/stages.ts'
import { messageOf, Refusal } from '#core/errors/refusal.ts'
import { type Applied, applyEdits, type EditOptions } from '#core/workflow/edits/apply.ts'
import { type Data, isData, same, setIn } from '#core/workflow/edits/data.ts'
import type { Edit } from '#core/workflow/edits/edit.ts'
import { applyWorldEdit, type WorldEdit } from '#core/workflow/edits/world.ts'
import { describeFaults } from '#core/workflow/fault.ts'
import type { WorkflowIdentity } from '#core/workflow/key.ts'
import { nestInWorld, type Patched, patchInStages } from '#core/workflow/patch/patch.ts'
import { isImportable } from '#core/workflow/paths.ts'
import { MAX_FILE_BYTES } from '#core/workflow/schema.ts'
import { type Channel, createChannel } from '#server/system/channel.ts'
import { giveWay } from '#server/system/give-way.ts'
import { hashOf, newId } from '#server/system/hash.ts'
import { replaceFile } from '#server/system/replace-file.ts'
import { createCommentMemory } from './comment-memory.ts'
import { type LoadedFile, type Loader, pickWorkflow, textOf, type WorkflowRef } from './load.ts'

type Edited = Applied & { revision: string }

/** Every change to a workflow file goes through here. A call with no promise reads, changes and writes in one tick. */
export interface Saver {
  /** With a `revision`, refuses with the code `stale` if the file is at another. Without, edits it as it stands. */
  edit(ref: WorkflowRef, edits: Edit[], options?: EditOptions & { revision?: string }): Edited
  /** As `edit`, but gives way between its stages. It refuses with `stale` if the file changes meanwhile. */
  editWithPauses(
    ref: WorkflowRef,
    edits: Edit[],
    options: EditOptions & { revision: string },
    signal?: AbortSignal,
  ): Promise<Edited>
  /** A file of one workflow becomes a world when it needs to. */
  editWorld(file: string, edit: WorldEdit): void
  /** Writes a workflow to a new file beside `file`, and gives its path. */
  keepCopy(file: string, data: Data): string
  /** Replaces a file's text. Refuses if the file has changed since it was loaded. */
  replace(loaded: LoadedFile, text: string): void
  /** Notes that a file is open in the editor, so that steps copied from it bring their comments. */
  opened(loaded: LoadedFile): void
  /** Reports each change of a step's id, once it is saved. */
  renamed: Channel<[workflow: WorkflowIdentity, from: string, to: string]>
  /** Reports each save, with the real path and the file as it was before. */
  saved: Channel<[file: string, earlier: LoadedFile]>
}

/** How much earlier text is kept, so that an undo brings back the comments of what it restores. */
const HISTORY = { versions: 200, characters: 8 * 2 ** 20 }

export function revisionOf(text: string): string {
  return hashOf(text).slice(0, 16)
}

export function dataOf(loaded: LoadedFile, id: string | undefined): Data {
  const { data, faults } = pickWorkflow(loaded, id)
  if (!isData(data)) throw new Refusal(describeFaults(loaded.file, faults), 'invalid')
  return data
}

function stale(file: string): Refusal {
  return new Refusal(`${file} was changed by something else just now, so nothing was saved. Try again.`, 'stale')
}

function isJson({ file, text }: LoadedFile): boolean {
  return /\.json$/i.test(file) && /^\s*\{\s*"/.test(text)
}

/** The check for outside changes comes after the slow write to disk, directly before the rename. */
function saveOver({ file, text }: LoadedFile, next: string): void {
  if (isImportable(file))
    throw new Refusal(`${file} is another tool's file, which Tutti never changes. Import it first.`)
  if (Buffer.byteLength(next) > MAX_FILE_BYTES) {
    throw new Refusal(`${file} would be larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB.`)
  }
  try {
    accessSync(file, constants.W_OK)
    replaceFile(file, next, {
      beforeRename(written) {
        fsyncSync(written)
        if (textOf(file) !== text) throw stale(file)
      },
    })
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`${file} cannot be saved: ${messageOf(error)}`)
  }
}

export function createSaver(loader: Loader): Saver {
  const saved = createChannel<[file: string, earlier: LoadedFile]>()
  const renamed: Saver['renamed'] = createChannel()
  const comments = createCommentMemory()
  /** These are the earlier texts of the file, for as long as only this saver has changed it. */
  let history: { latest?: string; file?: string; earlier: { text: string; data: unknown }[] } = { earlier: [] }
  /** The next edit can reuse the last parsed file. That file is large, so it is held weakly. */
  let last: WeakRef<Patched> | undefined

  function* patch(loaded: LoadedFile, text: string, data: unknown): Stages<Patched> {
    const known = last?.deref()
    const document = known?.text === text ? known.document : undefined
    const patched = yield* patchInStages(text, data, isJson(loaded), document, comments.for(loaded.file))
    yield
    return patched
  }

  function* write(loaded: LoadedFile, before: unknown, after: unknown, text = loaded.text): Stages<string> {
    const earlier = history.file === loaded.file && history.latest === text ? history.earlier : []
    const undone = earlier.findLast(({ data }) => same(data, after))?.text
    const patched = undone ? undefined : yield* patch(loaded, text, after)
    const next = patched?.text ?? undone ?? text
    if (next === loaded.text) return next
    saveOver(loaded, next)
    if (patched) {
      last = new WeakRef(patched)
      loader.wrote(loaded.file, patched)
    }
    history = { file: loaded.file, latest: next, earlier }
    earlier.push({ text, data: before })
    earlier.splice(0, earlier.length - Math.min(HISTORY.versions, Math.ceil(HISTORY.characters / text.length)))
    saved.emit(loaded.file, loaded)
    return next
  }

  function* edit(
    ...[{ file, workflowId }, edits, { revision, ...options } = {}]: Parameters<Saver['edit']>
  ): Stages<Edited> {
    const loaded = loader.read(file)
    if (revision !== undefined && revision !== revisionOf(loaded.text)) throw stale(loaded.file)
    yield
    const applied = applyEdits(dataOf(loaded, workflowId), edits, options)
    yield
    const whole = loaded.data as Data
    const { id, at } = pickWorkflow(loaded, workflowId)
    const text = yield* write(loaded, whole, setIn(whole, at, applied.data))
    for (const each of edits) {
      if (each.type === 'renameStep') renamed.emit({ file: loaded.file, workflowId: id }, each.step, each.to)
    }
    return { ...applied, revision: revisionOf(text) }
  }

  return {
    saved,
    renamed,
    opened: comments.opened,
    edit: (...given) => atOnce(edit(...given)),
    editWithPauses: (ref, edits, options, signal) =>
      withPauses(edit(ref, edits, options), async () => {
        await giveWay()
        signal?.throwIfAborted()
      }),

    editWorld(file, edit) {
      const loaded = loader.read(file)
      const only = dataOf(loaded, undefined)
      const { id } = pickWorkflow(loaded)
      const defaultId = basename(loaded.file).split('.')[0] || 'workflow'
      if (loaded.isWorld) {
        const world = loaded.data as Data
        atOnce(write(loaded, world, applyWorldEdit(world, edit, defaultId)))
        return
      }
      const world = applyWorldEdit({ workflows: [setIn(only, ['id'], id)] }, edit, defaultId)
      if (edit.type === 'renameWorkflow') atOnce(write(loaded, only, setIn(only, ['name'], edit.name)))
      else atOnce(write(loaded, { workflows: [only] }, world, nestInWorld(loaded.text, isJson(loaded))))
    },

    replace(loaded, text) {
      saveOver(loaded, text)
      saved.emit(loaded.file, loaded)
    },

    keepCopy(file, data) {
      const [stem] = basename(file).split('.')
      const copy = join(dirname(file), `${stem}.${newId('clash').slice(0, 12)}.tutti.yaml`)
      try {
        writeFileSync(copy, stringify(data, { lineWidth: 0 }), { flag: 'wx', mode: 0o600, flush: true })
      } catch (error) {
        throw new Refusal(`${copy} cannot be written: ${messageOf(error)}`)
      }
      return copy
    },
  }
}
