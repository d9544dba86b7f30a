import { ofFile } from '../inputs.ts'
import { procedure, router } from '../trpc.ts'

export const recent = router({
  list: procedure.query(({ ctx }) => ctx.recent.list()),
  remember: procedure.input(ofFile).mutation(({ ctx, input }) => ctx.recent.remember(input.file)),
  forget: procedure.input(ofFile).mutation(({ ctx, input }) => ctx.recent.forget(input.file)),
})
