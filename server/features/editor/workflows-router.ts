import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import type { ServerSummary } from '#core/mcp/server.ts'
import { type ResolvedWorkflow, workflowsOf } from '#core/run/setup.ts'
import { scriptsRunBy } from '#core/share/scripts.ts'
import { cutTextFaults } from '#core/workflow/cut-texts.ts'
import { isData } from '#core/workflow/edits/data.ts'
import type { Fault } from '#core/workflow/fault.ts'
import { nearMissesOf } from '#core/workflow/near-misses.ts'
import { nameOf } from '#core/workflow/step.ts'
import { environment, ofWorkflow, runRequest } from '../../api/inputs.ts'
import { procedure, router } from '../../api/trpc.ts'
import { checkAttachments } from '../../runs/attachments.ts'
import type { Needs } from '../../wiring/feature.ts'
import { type Loader, pickWorkflow } from '../../workflows/load.ts'

interface RouterParts extends Needs<'starter' | 'trust' | 'loader'> {
  summarizeServers: (resolved: ResolvedWorkflow) => ServerSummary
}

function cutTextsOf(loader: Loader, { file, workflow }: ResolvedWorkflow): Fault[] {
  const { cutTexts = [], data } = pickWorkflow(loader.read(file), workflow.id)
  return isData(data) ? cutTextFaults(cutTexts, data) : []
}

export const workflowsRouter = ({ starter, trust, loader, summarizeServers }: RouterParts) =>
  router({
    /** The pre-run checks, and the access that is asked for. Only a file that cannot be loaded is refused. */
    check: procedure.input(runRequest.extend({ env: environment })).query(async ({ input }) => {
      checkAttachments(input.files ?? [])
      await loader.preload(input.file)
      const { resolved, ...inspection } = await starter.inspect(input, input.env)
      const { id, name, steps, inputs: declaredInputs } = resolved.workflow
      return {
        declaredInputs,
        file: resolved.file,
        folder: resolved.folder,
        workflowId: id,
        name,
        steps: steps.length,
        ...inspection,
      }
    }),

    /** The scripts that its commands run and that are not there. An earlier command may still make one. */
    missingScripts: procedure.input(ofWorkflow).query(({ input }) =>
      workflowsOf(starter.resolve(input)).flatMap(({ folder, workflow }) =>
        scriptsRunBy(workflow)
          .map((path) => join(folder, path))
          .filter((path) => !existsSync(path)),
      ),
    ),

    /** Sentences about braces that look like placeholders but will not be filled in, and text that a `#` cuts short. */
    nearMisses: procedure.input(ofWorkflow).query(({ input }) =>
      workflowsOf(starter.resolve(input)).flatMap((resolved) =>
        [...nearMissesOf(resolved.workflow), ...cutTextsOf(loader, resolved)].map(({ path: [key, index], message }) => {
          const { steps, name } = resolved.workflow
          const step = key === 'steps' ? steps[Number(index)] : undefined
          return `In ${step ? `step "${nameOf(step)}"` : `the ${key} of "${name}"`}, ${message}`
        }),
      ),
    ),

    /** The MCP servers that a run would have. */
    servers: procedure.input(ofWorkflow).query(({ input }) => summarizeServers(starter.resolve(input))),

    /** `keys` are those of the grants that the owner was shown. */
    trust: procedure
      .input(ofWorkflow.extend({ keys: z.array(z.string()) }))
      .mutation(({ input }) => trust.confirm(starter.resolve(input), input.keys)),

    /** Every workflow that something was confirmed for. */
    trusted: procedure.query(() => trust.list().filter(({ grants }) => grants.length > 0)),

    /** Withdraws trust, and stops the workflow's runs. `file` is the real path, as `check` gives it. */
    revoke: procedure
      .input(ofWorkflow.required())
      .mutation(({ input }) => starter.revoke(input.file, input.workflowId)),
  })
