import { messageOf } from '#core/errors/refusal.ts'
import { isNotMade } from '#core/run/evaluation.ts'
import type { Outcome } from '#core/run/events.ts'
import { asText, shorten } from '#core/text/format.ts'
import { type Arguments, fillArguments } from '#core/tools/arguments.ts'
import type { StepOf } from '#core/workflow/schema.ts'
import { giveWay } from '../../system/give-way.ts'
import { argumentsFor, toolsOf } from '../agent/toolset.ts'
import { StepFailure } from '../failure.ts'
import { callTool } from '../program-calls.ts'
import type { Task } from '../types.ts'
import { requireFit } from './fit-result.ts'
import type { StepRunner } from './runner.ts'

type ToolTask = Task<StepOf<'tool'>>

const MAX_ERROR = 2000

/** These arguments are always text, so a number or a list that is filled into one is written out. */
const TEXT_ARGUMENTS: Record<string, string> = {
  write_file: 'content',
  web_fetch: 'body',
  mail_draft: 'text',
  mail_send: 'text',
}

function argumentsOf({ step, values }: ToolTask): Arguments {
  try {
    const filled = fillArguments(step.tool, step.with, values)
    const key = TEXT_ARGUMENTS[step.tool] ?? ''
    const isSentAsJson = key === 'body' && typeof filled[key] === 'object'
    return filled[key] === undefined || isSentAsJson ? filled : { ...filled, [key]: asText(filled[key]) }
  } catch (error) {
    throw new StepFailure(messageOf(error))
  }
}

async function runTool(task: ToolTask): Promise<Outcome> {
  const { tool: name, result: schema } = task.step
  const tools = (): ReturnType<typeof toolsOf> => toolsOf(task, [name])
  task.endsWithCall = task.step.outputs.length === 0
  await giveWay()
  const input = argumentsOf(task)
  const { data = null, error } = await callTool(task, {
    call: 0,
    name,
    input,
    adapt: (tool) => argumentsFor(tool, input),
    tools,
  })
  if (error !== undefined) throw new StepFailure(`Its call to ${name} failed: ${shorten(error, MAX_ERROR)}`)
  if (schema && !(task.run.state.setup.evaluation && isNotMade(data)))
    await requireFit(data, schema, `The data from ${name}`)
  return { result: data }
}

export const toolRunner: StepRunner<StepOf<'tool'>> = { run: runTool }
