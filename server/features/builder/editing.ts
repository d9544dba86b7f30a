import * as z from 'zod'
import type { BuilderChange } from '#core/builder/chat.ts'
import { messageOf, Refusal } from '#core/errors/refusal.ts'
import { contextOf } from '#core/memory/context.ts'
import { success } from '#core/run/message.ts'
import { listOf } from '#core/text/format.ts'
import { applyEdits } from '#core/workflow/edits/apply.ts'
import type { Data } from '#core/workflow/edits/data.ts'
import type { Edit } from '#core/workflow/edits/edit.ts'
import { changedPart } from '#core/workflow/edits/rebase.ts'
import { workflowKey } from '#core/workflow/key.ts'
import { collection } from '../../store/collections.ts'
import { anyObject, type LazySchema } from '../../store/stored-json.ts'
import { giveWay } from '../../system/give-way.ts'
import type { ToolContext, ToolOutput } from '../../tools/tool.ts'
import { dataOf, revisionOf } from '../../workflows/save.ts'
import type { BuilderParts, BuilderTurn } from './parts.ts'
import { faultsOf, fingerprintOf, review, withoutAddresses } from './review.ts'

export interface EditRequest {
  summary: string
  edits: Edit[]
  dropsOutputs?: string[]
}

/** An intent is stored before each save. After a crash, the workflow's hash shows whether the save happened. */
interface SaveIntent {
  callId: string
  before: string
  after: string
  change: BuilderChange
}

/** Reads and edits the workflow during one Builder turn. */
export interface TurnEditor {
  read(): Data
  /** Returns the workflow as the request would leave it, or throws the problems that the model must fix. */
  preview(request: EditRequest): Data
  save(request: EditRequest, context: ToolContext): Promise<ToolOutput>
  /** Returns the result of a call that a crash interrupted, or undefined if it changed nothing and can be repeated. */
  recover(context: ToolContext): Promise<ToolOutput> | undefined
}

const intentSchema: LazySchema<SaveIntent> = () =>
  z.object({
    callId: z.string(),
    before: z.string(),
    after: z.string(),
    change: z.object({
      summary: z.string(),
      undo: z.array(anyObject<BuilderChange['undo'][number]>()),
      base: anyObject<Data>().optional(),
      filedUnder: z.string().optional(),
    }),
  })

export function createTurnEditor(parts: BuilderParts, turn: BuilderTurn): TurnEditor {
  const { loader, saver, starter } = parts
  const intents = collection(parts.store, 'builderIntent', intentSchema)
  const ref = { file: turn.file, workflowId: turn.workflowId }
  const key = workflowKey(ref)
  const read = (): Data => load().data

  function load(): { data: Data; revision: string } {
    const loaded = loader.read(turn.file)
    // The parser's error is not passed on, because it may quote a canvas note that the Builder must not see.
    if (loaded.faults.length > 0) throw new Refusal('The file cannot be read just now. The person must mend it first.')
    return { data: dataOf(loaded, turn.workflowId), revision: revisionOf(loaded.text) }
  }

  function reviewed(data: Data, { edits, dropsOutputs = [] }: EditRequest): ReturnType<typeof review> {
    return review(data, edits, {
      ...turn,
      contexts: parts.contexts().map(({ id }) => id),
      mustKeepOutput: (path) =>
        !dropsOutputs.includes(path) && (turn.outputs.includes(path) || turn.said.includes(path)),
    })
  }

  async function remarks(): Promise<string[]> {
    const faults = faultsOf(read())
    if (faults.length > 0) return faults.map((fault) => `Still at fault: ${fault}`)
    const { problems, unconfirmed } = await starter.inspect(ref)
    const wanted = listOf(unconfirmed.map(({ text }) => text))
    return [
      ...problems.filter(({ code }) => code !== 'input').map(({ message }) => `It could not run yet: ${message}`),
      ...(wanted ? [`Before it runs, the person must confirm that it may ${wanted}.`] : []),
    ]
  }

  async function saved(change: BuilderChange, data: Data): Promise<ToolOutput> {
    const more = await remarks().catch((error) => [`It could not run yet: ${messageOf(error)}`])
    const text = withoutAddresses(['Saved.', ...more.slice(0, 20)].join('\n'), data)
    return { ...success(text), data: { change } }
  }

  return {
    read,
    preview: (request) => reviewed(read(), request).after,
    async save(request, { callId, stopped }) {
      // The user may save between the intent and the write. In that case the request is reviewed again.
      for (;;) {
        const { data, revision } = load()
        const { edits, after } = reviewed(data, request)
        const { undo, data: changed } = applyEdits(data, edits, { draft: true })
        if (undo.length === 0) return 'The workflow is like that already, so nothing was changed.'
        const filedUnder =
          data.context === undefined && after.context ? contextOf({ context: String(after.context) }) : undefined
        const change = { summary: request.summary, undo, base: changedPart(data, changed), filedUnder }
        await intents.update(key, () => ({
          callId,
          before: fingerprintOf(data),
          after: fingerprintOf(after),
          change,
        }))
        try {
          await saver.editWithPauses(ref, edits, { revision, draft: true }, stopped)
        } catch (error) {
          if (error instanceof Refusal && error.code === 'stale') continue
          throw error
        }
        await giveWay()
        return saved(change, after)
      }
    },
    recover({ callId }) {
      const intent = intents.get(key)
      if (intent?.callId !== callId) return undefined
      const now = fingerprintOf(read())
      if (now === intent.before) return undefined
      if (now === intent.after) return saved(intent.change, read())
      throw new Refusal(
        'This call was cut off, and the workflow has been changed since. Read it before you edit again.',
      )
    },
  }
}
