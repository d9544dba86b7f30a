import * as z from 'zod'
import { ofRun, placed } from '../inputs.ts'
import { procedure, router } from '../trpc.ts'

const again = ofRun.extend({ inputs: z.record(z.string(), z.string()).optional() })
const launch = placed.extend({ only: z.string().optional(), again: again.optional() })

export const launcher = router({
  draft: procedure.input(placed).query(({ ctx, input }) => ctx.drafts.get(input)),

  /** Changes only what it is given. Files come in through the `/upload` route. */
  saveDraft: procedure
    .input(placed.extend({ message: z.string().optional(), inputs: z.record(z.string(), z.string()).optional() }))
    .mutation(({ ctx, input }) =>
      ctx.drafts.update(input, (old) => ({
        message: input.message ?? old.message,
        inputs: { ...old.inputs, ...input.inputs },
      })),
    ),

  detach: procedure.input(placed.extend({ path: z.string() })).mutation(async ({ ctx, input }) => {
    await ctx.drafts.update(input, ({ files }) => ({ files: files.filter(({ path }) => path !== input.path) }))
    await ctx.drafts.tidy()
  }),

  preview: procedure.input(launch).query(({ ctx, input }) => ctx.launcher.preview(input)),

  prompt: procedure
    .input(launch.extend({ path: z.string() }))
    .query(({ ctx, input: { path, ...input } }) => ctx.launcher.prompt(input, path)),

  send: procedure
    .input(launch.extend({ runAnyway: z.boolean().optional() }))
    .mutation(({ ctx, input: { runAnyway, ...input } }) => ctx.launcher.send(input, runAnyway)),
})
