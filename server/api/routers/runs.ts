import * as z from 'zod'
import { lastResults } from '#core/run/result.ts'
import { OUTCOMES } from '#core/run/state.ts'
import { follow } from '../follow.ts'
import { absolutePath, environment, ofRun, runRequest } from '../inputs.ts'
import { forPhone } from '../phone/events.ts'
import { localApiProcedure, PHONE_TOO, procedure, router } from '../trpc.ts'
import { history } from './history.ts'

const filter = z.object({
  file: absolutePath.optional(),
  workflowId: z.string().optional(),
  outcomes: z.array(z.enum(OUTCOMES)).optional(),
  search: z.string().optional(),
  /** The id of the last run of the page before. */
  after: z.string().optional(),
  limit: z.int().min(1).max(100_000).optional(),
})

export const runs = router({
  history,

  /** Newest first. */
  list: procedure
    .meta(PHONE_TOO)
    .input(filter.optional())
    .query(({ ctx, input }) => ctx.runs.list(input)),

  result: localApiProcedure
    .meta(PHONE_TOO)
    .input(ofRun)
    .query(({ ctx, input }) => ctx.engine.result(input.runId)),

  last: procedure
    .meta(PHONE_TOO)
    .input(ofRun)
    .query(({ ctx, input }) => lastResults(ctx.engine.state(input.runId))),

  /** The journal, after a sequence number. */
  events: procedure
    .meta(PHONE_TOO)
    .input(ofRun.extend({ after: z.int().min(0).optional(), limit: z.int().min(1).optional() }))
    .query(({ ctx, input }) => {
      ctx.runs.require(input.runId)
      const events = ctx.journals.read(input.runId, input.after, input.limit)
      return ctx.caller === 'phone' ? events.map(forPhone) : events
    }),

  start: localApiProcedure
    .input(runRequest.extend({ env: environment }))
    .mutation(({ ctx, input: { env, ...request } }) => ctx.starter.start({ ...request, source: ctx.door }, { env })),

  /** Whoever presses Resume in the window is there to answer. */
  resume: procedure
    .input(ofRun.extend({ env: environment, attended: z.boolean().default(true) }))
    .mutation(({ ctx, input }) => ctx.starter.resume(input.runId, input)),

  /** Resolves when the run has ended, with how it ended. */
  stop: procedure
    .meta(PHONE_TOO)
    .input(ofRun)
    .mutation(async ({ ctx, input }) => {
      await ctx.engine.stop(input.runId, ctx.door === 'phone' ? 'The run was stopped from the phone.' : undefined)
      return { status: ctx.runs.require(input.runId).status }
    }),

  pause: procedure.input(ofRun).mutation(({ ctx, input }) => ctx.engine.setPaused(input.runId, true)),

  unpause: procedure.input(ofRun).mutation(({ ctx, input }) => ctx.engine.setPaused(input.runId, false)),

  /** For a command that waits. With `stopOnLeave`, the run ends with that command, however the command ends. */
  follow: procedure
    .input(ofRun.extend({ steps: z.boolean(), stopOnLeave: z.boolean() }))
    .subscription(({ ctx, input: { runId, steps, stopOnLeave }, signal }) => {
      const { engine, lifetime, log } = ctx
      const left = signal ?? new AbortController().signal
      if (stopOnLeave) {
        left.addEventListener('abort', () => {
          if (lifetime.leaving.aborted || ctx.runs.get(runId)?.endedAt !== null) return
          engine
            .stop(runId, 'The command that started it has ended.')
            .catch((error) => log(`${runId} did not stop`, error))
        })
      }
      return follow(engine, runId, steps, AbortSignal.any([left, lifetime.leaving]))
    }),
})
