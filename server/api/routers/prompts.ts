import * as z from 'zod'
import { fieldValues } from '../inputs.ts'
import { localApiProcedure, PHONE_TOO, procedure, router } from '../trpc.ts'

export const prompts = router({
  /** Every open prompt, oldest first. */
  list: procedure.meta(PHONE_TOO).query(({ ctx }) => ctx.runs.openPrompts()),

  /** The latest answers, newest first. */
  answered: procedure.query(({ ctx }) => ctx.runs.answeredPrompts()),

  /** `answer` is what a person would type, such as `deny not on Fridays`. */
  answer: localApiProcedure
    .meta(PHONE_TOO)
    .input(z.object({ promptId: z.string(), answer: z.string(), fields: fieldValues }))
    .mutation(({ ctx, input }) => ctx.engine.answer(input.promptId, input.answer, input.fields, ctx.door)),
})
