import { dirname, relative, resolve, sep } from 'node:path'
import * as z from 'zod'
import { Refusal } from '#core/errors/refusal.ts'
import type { CutText } from '#core/workflow/cut-texts.ts'
import type { Data } from '#core/workflow/edits/data.ts'
import { editSchema } from '#core/workflow/edits/edit.ts'
import { worldEditSchema } from '#core/workflow/edits/world.ts'
import { absolutePath, ofFile, ofWorkflow } from '../../api/inputs.ts'
import { procedure, router, VERBATIM } from '../../api/trpc.ts'
import { folderOf } from '../../runs/resolve.ts'
import { fullViewOf } from '../../tools/documents/preview.ts'
import type { FileScope } from '../../tools/file-scope.ts'
import type { Needs } from '../../wiring/feature.ts'
import { unusedId } from '../../workflows/fresh-start.ts'
import { type Loader, pickWorkflow, type WorkflowRef } from '../../workflows/load.ts'
import { outlineOf } from '../../workflows/outline.ts'
import { dataOf, revisionOf } from '../../workflows/save.ts'
import { readFolderFile, writeFolderFile } from './folder-files.ts'

type Version = { revision: string; file?: string; id?: string; data?: Data; cutTexts?: CutText[]; problem?: string }

/** A broken or missing file is normal while someone edits it, so it is returned as a `problem` rather than thrown. */
function versionOf(loader: Loader, { file, workflowId }: WorkflowRef): Version {
  try {
    const loaded = loader.read(file)
    const { id, cutTexts } = pickWorkflow(loaded, workflowId)
    return { revision: revisionOf(loaded.text), file: loaded.file, id, data: dataOf(loaded, id), cutTexts }
  } catch (error) {
    if (error instanceof Refusal) return { revision: '', problem: error.message }
    throw error
  }
}

function scopeOf(loader: Loader, home: string, ref: WorkflowRef): FileScope {
  const loaded = loader.read(ref.file)
  const { folder } = dataOf(loaded, ref.workflowId)
  const named = { folder: typeof folder === 'string' ? folder : '.' }
  return { folder: folderOf(loaded.file, named), home, attachments: [], workflowFiles: [loaded.file] }
}

export const editorRouter = ({
  loader,
  watcher,
  saver,
  home,
  documents,
  store,
  trust,
}: Needs<'store' | 'trust' | 'loader' | 'watcher' | 'saver' | 'home' | 'documents'>) =>
  router({
    /** Also watches the file from now on. */
    outline: procedure.input(ofFile).query(async ({ input }) => {
      await loader.preload(input.file)
      const loaded = loader.read(input.file)
      watcher.add(loaded.file)
      saver.opened(loaded)
      return outlineOf(loaded)
    }),

    /** Returns one workflow as it is written in its file, or null if the file is still at `revision`. */
    read: procedure.input(ofWorkflow.extend({ revision: z.string().optional() })).query(async ({ input }) => {
      await loader.preload(input.file)
      const version = versionOf(loader, input)
      return version.data && version.revision === input.revision ? null : version
    }),

    /**
     * Saves edits to `revision`. If the file has changed since, nothing is saved and its current version is returned.
     */
    save: procedure
      .meta(VERBATIM)
      .input(ofWorkflow.extend({ revision: z.string(), edits: z.array(editSchema) }))
      .mutation(async ({ input: { edits, revision, ...ref } }): Promise<Version & { saved: boolean }> => {
        try {
          const edited = await saver.editWithPauses(ref, edits, { revision, draft: true })
          return { saved: true, revision: edited.revision }
        } catch (error) {
          const version = versionOf(loader, ref)
          if (version.data && version.revision === revision) throw error
          return { saved: false, ...version }
        }
      }),

    keepCopy: procedure
      .meta(VERBATIM)
      .input(ofFile.extend({ data: z.record(z.string(), z.unknown()) }))
      .mutation(({ input }) => saver.keepCopy(input.file, input.data)),

    /** Gives the id of the workflow that it changed. A new one may get another id than the one asked for. */
    editWorld: procedure
      .meta(VERBATIM)
      .input(ofFile.extend({ edit: worldEditSchema }))
      .mutation(async ({ input: { file, edit } }) => {
        if (edit.type === 'addWorkflow') edit.id = unusedId({ store, loader }, file, edit.id)
        saver.editWorld(file, edit)
        // A workflow that was removed in a text editor has left its trust behind too.
        if (edit.type === 'addWorkflow' || edit.type === 'removeWorkflow')
          await trust.forget(loader.read(file).file, edit.id)
        return { id: 'id' in edit ? edit.id : undefined }
      }),

    /** Outlines the file that a `workflow` step names. Returns null if there is no such file. */
    neighbour: procedure.input(ofFile.extend({ path: z.string().optional() })).query(({ input }) => {
      try {
        return outlineOf(loader.read(resolve(dirname(input.file), input.path ?? input.file)))
      } catch (error) {
        if (error instanceof Refusal) return null
        throw error
      }
    }),

    /** A file in the workflow's working folder. */
    readFile: procedure.input(ofWorkflow.extend({ path: z.string() })).query(async ({ input }) => {
      const { content, revision, editable } = readFolderFile(scopeOf(loader, home, input), input.path)
      const view = await fullViewOf(documents, content, revision === null ? '' : input.path)
      return { view, revision, editable: editable && view.kind === 'text' && !view.cut }
    }),

    writeFile: procedure
      .meta(VERBATIM)
      .input(ofWorkflow.extend({ path: z.string(), text: z.string(), revision: z.string().nullable() }))
      .mutation(({ input }) => writeFolderFile(scopeOf(loader, home, input), input.path, input.text, input.revision)),

    /** Returns a path relative to a workflow file. */
    pathFrom: procedure
      .input(ofFile.extend({ path: absolutePath }))
      .query(({ input }) => relative(dirname(input.file), input.path).replaceAll(sep, '/') || '.'),
  })
