import * as z from 'zod'
import { isGuarded } from '#core/access/guarded-files.ts'
import { Refusal } from '#core/errors/refusal.ts'
import { outsideText } from '#core/run/outside.ts'
import { shorten } from '#core/text/format.ts'
import { stringifyJson } from '#core/text/json.ts'
import { noSuchStep } from '#core/workflow/fault.ts'
import type { Step } from '#core/workflow/schema.ts'
import { asksPerson, nameOf } from '#core/workflow/step.ts'
import { stepTypeOf } from '#core/workflow/step-types/table.ts'
import { type AnyTool, defineTool } from '../../tools/tool.ts'
import { askApproval, fenced } from './approval.ts'
import type { BuilderParts, BuilderTurn } from './parts.ts'

const MAX_SHOWN = 8000

/** Tools are the only way out of code, so code that names none can change nothing and costs nothing. */
function onlyComputes(step: Step): boolean {
  const { files = '', rows = '' } = step.forEach ?? {}
  const mayReachTools =
    step.type !== 'code' || /\b(tools|globalThis|eval|Function|constructor|this|arguments)\b|\\u/.test(step.run)
  return !mayReachTools && step.outputs.length === 0 && !isGuarded(files || rows)
}

/** A try really runs its step, under the workflow's trust. So a person first approves one that does more than compute. */
export function tryStepTool(parts: BuilderParts, turn: BuilderTurn): AnyTool {
  const ref = { file: turn.file, workflowId: turn.workflowId }
  return defineTool({
    name: 'try_step',
    description:
      "Run one saved step, on one item if it has forEach, and see its result. It gets the last run's data, or what you give. Code that calls no tool runs at once. Any other step really does its work, so the person is asked first. No step runs while the workflow has access or triggers that they have yet to confirm.",
    input: z.object({
      step: z.string(),
      steps: z.record(z.string(), z.unknown()).optional().describe('Results of earlier steps, by id.'),
      item: z.unknown().optional().describe('Default: the first of its list.'),
      inputs: z.record(z.string(), z.string()).optional(),
      trigger: z.unknown().optional(),
    }),
    effect: () => ({ kind: 'none' }),
    repeatable: false,
    async run({ step: id, steps, item, inputs, trigger }, context) {
      const saved = (): Step => {
        const all = parts.starter.resolve(ref).workflow.steps
        const found = all.find((each) => each.id === id)
        if (found) return found
        throw new Refusal(
          noSuchStep(
            id,
            all.map((each) => each.id),
          ),
        )
      }
      const step = saved()
      if (asksPerson(step)) throw new Refusal('A human step waits for a person, so it cannot be tried.')
      if (!onlyComputes(step)) {
        if (turn.unattended) throw new Refusal('Trying this step needs approval, and nobody is there to give it.')
        const madeUp = stringifyJson({ steps, item, inputs, trigger })
        const question = [
          `Try "${nameOf(step)}" now? It really does its work, and the Builder sees the result.`,
          fenced('text', stepTypeOf(step).summary(step)),
          ...(madeUp === '{}' ? [] : ['The Builder gives it these values:', fenced('json', madeUp)]),
        ]
        const no = await askApproval(context, question.join('\n\n'))
        if (no) return no
        if (stringifyJson(saved()) !== stringifyJson(step))
          throw new Refusal('The step was changed meanwhile, so it was not tried.')
      }
      const tries = await parts.loadTries()
      const { runId } = await tries.start({
        ...ref,
        step: id,
        given: { steps, item },
        inputs,
        payload: trigger,
        unattended: true,
      })
      try {
        const { result, log, ...rest } = await tries.outcome(runId, context.stopped)
        return outsideText(id, shorten(stringifyJson({ ...rest, log: log || undefined, result }), MAX_SHOWN))
      } finally {
        if (!parts.engine.state(runId).ended) await parts.engine.stop(runId, 'The Builder no longer waits for it.')
      }
    },
  })
}
