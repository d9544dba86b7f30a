import * as z from 'zod'
import { entry } from '#core/collections/maps.ts'
import type { ToolDefinition } from '#core/run/message.ts'
import { isSystemRun } from '#core/run/setup.ts'
import type { Arguments } from '#core/tools/arguments.ts'
import { accessAllows } from '#core/tools/catalog.ts'
import { fitArguments } from '#core/tools/fit-arguments.ts'
import type { Access } from '#core/workflow/schema.ts'
import type { AnyTool } from '../../tools/tool.ts'
import { accessFor } from '../task.ts'
import type { AgentTask, Task } from '../types.ts'

export function offeredUnder(access: Access, tools: readonly AnyTool[]): AnyTool[] {
  return tools.filter((tool) => accessAllows(access, tool))
}

/** What the workflow's access allows, narrowed to the names in `only` if the step lists some. */
export async function toolsOf(task: Task, only: readonly string[] | undefined): Promise<AnyTool[]> {
  if (isSystemRun(task.run.state.setup)) {
    return (
      await Promise.all(task.run.parts.extensions.map(async (each) => each.systemRunTools?.(task as AgentTask) ?? []))
    ).flat()
  }
  const tools = [...task.run.parts.tools]
  for (const extension of task.run.parts.extensions) tools.push(...((await extension.tools?.(task)) ?? []))
  const offered = offeredUnder(accessFor(task), tools)
  return only ? offered.filter(({ name, implied }) => implied || only.includes(name)) : offered
}

/** Making a JSON Schema costs as much as a tenth of a short run, so each is made once. */
const schemas = new WeakMap<object, ToolDefinition['schema']>()

function schemaOf(input: z.ZodType): ToolDefinition['schema'] {
  return z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      // No model needs to be told that a text must not be empty.
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength
    },
  })
}

export function definitionOf({ name, description, input, shownInput = input, schema }: AnyTool): ToolDefinition {
  const shown = entry(schemas, schema ?? shownInput, () => {
    const { $schema, ...rest } = schema ?? schemaOf(shownInput)
    return rest
  })
  return { name, description, schema: shown }
}

/** Gives a tool step's arguments the types that its tool wants. */
export function argumentsFor(tool: AnyTool, given: Arguments): Arguments {
  return fitArguments(given, definitionOf({ ...tool, shownInput: undefined }).schema)
}
