import * as z from 'zod'
import { MAX_NOTE, membersOf } from '#core/chat/notes.ts'
import { boardOf } from '../../features/chat/notes.ts'
import { chatMessage, ofWorkflow, said } from '../inputs.ts'
import { procedure, router } from '../trpc.ts'

const ofAgent = ofWorkflow.extend({ stepId: z.string() })
const text = said('A note', MAX_NOTE)

/** The team conversation, and chats with single agents. */
export const team = router({
  /** The id under which `conversations` has the chat, and the access that the agent still needs. */
  agent: procedure.input(ofAgent).query(({ ctx, input }) => ctx.chats.replies.open(input)),

  say: procedure
    .input(ofAgent.extend({ message: chatMessage }))
    .mutation(({ ctx, input: { message, ...agent } }) => ctx.chats.replies.toPerson(agent, message, ctx.door)),

  /** The newest entries, oldest first. `reply` is the status of the reply that a note started. */
  notes: procedure.input(ofWorkflow.extend({ limit: z.int().min(1).optional() })).query(({ ctx, input }) => {
    const whole = ctx.starter.team(input)
    const { key, context } = boardOf(whole)
    const { notes, hasEarlier } = ctx.chats.notes.page(key, input.limit)
    return {
      notes: notes.map((note) => ({ ...note, reply: note.wokeRun ? ctx.runs.get(note.wokeRun)?.status : undefined })),
      hasEarlier,
      context,
      line: ctx.chats.notes.line(key),
      members: membersOf(whole),
    }
  }),

  post: procedure
    .input(ofWorkflow.extend({ text, to: z.string().optional(), decision: z.boolean().optional() }))
    .mutation(({ ctx, input }) => ctx.chats.post(input, input)),

  startFresh: procedure
    .input(ofWorkflow)
    .mutation(({ ctx, input }) => ctx.chats.notes.post(ctx.chats.board(input), { kind: 'fresh', text: '' })),

  /** `line` is the id that `startFresh` gave. */
  undoFresh: procedure
    .input(ofWorkflow.extend({ line: z.int().min(1) }))
    .mutation(({ ctx, input }) => ctx.chats.notes.undoLine(ctx.chats.board(input).key, input.line)),

  summary: procedure.input(ofWorkflow).query(({ ctx, input }) => ctx.chats.summaries.get(ctx.chats.board(input))),

  writeSummary: procedure
    .input(ofWorkflow)
    .mutation(({ ctx, input }) => ctx.chats.summaries.write(ctx.chats.board(input), ctx.door)),
})
