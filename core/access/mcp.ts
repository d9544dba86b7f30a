import type { Access, Step, Workflow } from '../workflow/schema.ts'
import { toolSettingsOf } from '../workflow/step.ts'
import type { Grant } from './grant.ts'
import { isQuarantined } from './quarantine.ts'

export type ServerChoice = Access['mcp']

/** This grant covers the servers that exist when it is confirmed. Each of them then becomes a grant of its own. */
export const ALL_SERVERS: Grant = { key: 'mcp-all', text: 'use each MCP server that you confirm for it' }

export function serverGrant(name: string): Grant {
  return { key: `mcp:${name}`, text: `use the MCP server ${name}` }
}

/** No tool of Tutti's own has two underscores in a row. */
export function isServerTool(name: string): boolean {
  return name.includes('__')
}

/**
 * Gives the only MCP tools that a step may use, if its `tools` limit them. A step that names its own `mcp` servers and
 * lists none of their tools gets all of them.
 */
export function listedServerTools(step: Step): string[] | undefined {
  const { tools, mcp } = toolSettingsOf(step) ?? {}
  const listed = tools?.filter(isServerTool)
  return listed?.length === 0 && mcp !== undefined ? undefined : listed
}

/** Gives the MCP servers that a step asks for. */
export function serversOf(step: Step, access: Access): ServerChoice {
  const settings = toolSettingsOf(step)
  if (!settings || !access.mcpTools || isQuarantined(step)) return 'none'
  const choice = settings.mcp ?? access.mcp
  return choice === 'none' || choice.length === 0 || listedServerTools(step)?.length === 0 ? 'none' : choice
}

/** `all` gives the names that "all" stands for. */
export function namesIn(choice: ServerChoice, all: () => string[]): string[] {
  return choice === 'all' ? all() : choice === 'none' ? [] : [...new Set(choice)]
}

export function serversInBoth(one: ServerChoice, other: ServerChoice): ServerChoice {
  if (one === 'all' || other === 'all') return one === 'all' ? other : one
  return one === 'none' || other === 'none' ? 'none' : one.filter((name) => other.includes(name))
}

export function serverGrants({ access, steps }: Workflow): Grant[] {
  return [...new Set(steps.map((step) => serversOf(step, access)))].flatMap((choice) =>
    choice === 'all' ? ALL_SERVERS : choice === 'none' ? [] : choice.map(serverGrant),
  )
}
