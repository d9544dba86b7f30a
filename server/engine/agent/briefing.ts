import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { entry } from '#core/collections/maps.ts'
import type { EventOf } from '#core/run/events.ts'
import type { ToolDefinition } from '#core/run/message.ts'
import { hasOutsideTag, OUTSIDE_RULE } from '#core/run/outside.ts'
import { isSystemRun, type ResolvedWorkflow } from '#core/run/setup.ts'
import { runsInReplay } from '#core/tools/catalog.ts'
import type { ModelStep } from '#core/workflow/schema.ts'
import type { AgentTask } from '../types.ts'
import { fillForModel } from '../values.ts'
import { DOUBTS_FIELD, type Role } from './role.ts'
import { definitionOf } from './toolset.ts'

const DOUBTS_IN_PROSE = 'end with "## Not verified" and a list of it'
const DOUBTS_IN_JSON = `add a list ${DOUBTS_FIELD} to your JSON`

const ROLES: Record<ModelStep['type'], (role: Role) => string> = {
  agent: ({ answerSchema }) => `You do one step of a team's workflow. Paths are relative to the working folder.
End with a message with no tool call. It is your result, and all that later steps see of your work.
Report only what you really did. Only if you could not verify something, ${answerSchema ? DOUBTS_IN_JSON : DOUBTS_IN_PROSE}.
${OUTSIDE_RULE}`,
  decision:
    () => `You make one decision in a team's workflow, and change nothing. Paths are relative to the working folder.
Weigh what you are given, and look up more if you need it. Then call choose, with your reason first and your choice after it.
${OUTSIDE_RULE}`,
  llm: () => OUTSIDE_RULE,
}

const UNATTENDED = 'Nobody is there to answer questions or give permission. Work with what you have, or call give_up.'
const CONVENTIONS = "AGENTS.md has this project's conventions. Read it before you work on the project's files."

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)))
}

const withConventions = new WeakMap<ResolvedWorkflow, boolean>()

/** The agent reads the file itself, so that the gate guards it and a re-run notices a change to it. */
function conventionsFor({ scope: { resolved } }: AgentTask, { tools }: Role): string {
  const isThere = (): boolean => existsSync(join(resolved.folder, 'AGENTS.md')) && isInRepository(resolved.folder)
  return tools.some(({ name }) => name === 'read_file') && entry(withConventions, resolved, isThere) ? CONVENTIONS : ''
}

const dateLines = new Map<string, string>()

function todayOf(date: string): string {
  return entry(dateLines, date, () => `Today is ${new Date(date).toUTCString().slice(0, 3)} ${date}.`)
}

/** Builds the system text from its most stable part to its least, so that the agents of a run share a cached prefix. */
async function systemTextOf(
  task: AgentTask,
  role: Role,
  meetsOutside: boolean,
): Promise<{ system: string; added?: [number, number] }> {
  const { run, scope, step } = task
  const { setup } = run.state
  const paragraphs = (...texts: string[]): string => texts.filter(Boolean).join('\n\n')
  const today = todayOf(setup.date)
  if (isSystemRun(setup)) return { system: paragraphs(setup.errand.system, OUTSIDE_RULE, today) }
  const shared = fillForModel(task, scope.resolved.workflow.instructions ?? '', scope.values)
  const usual = meetsOutside || hasOutsideTag(shared) ? ROLES[step.type](role) : ''
  const own = paragraphs(setup.chat?.role ?? usual, shared.trim())
  // A step with no tools needs to be told nothing about files, people or what features add.
  if (role.tools.length === 0) return { system: paragraphs(own, today) }
  const sections = [conventionsFor(task, role)]
  for (const extension of run.parts.extensions) sections.push(...((await extension.sections?.(task)) ?? []))
  const all = paragraphs(own, ...sections)
  const system = paragraphs(all, setup.unattended ? UNATTENDED : '', today)
  return { system, added: all === own ? undefined : [own.length, all.length] }
}

type Held = Pick<EventOf<'briefing'>, 'system' | 'tools' | 'effort' | 'answerSchema'>

/** Agents mostly share the very same definitions of their tools, so those are seldom compared in depth. */
function isSame(one: Held, other: Held): boolean {
  return (
    one.system === other.system &&
    one.effort === other.effort &&
    one.tools.length === other.tools.length &&
    one.tools.every((tool, index) => isSameTool(tool, other.tools[index])) &&
    (one.answerSchema === other.answerSchema || isDeepStrictEqual(one.answerSchema, other.answerSchema))
  )
}

function isSameTool({ name, description, schema }: ToolDefinition, other: ToolDefinition | undefined): boolean {
  if (name !== other?.name || description !== other.description) return false
  return schema === other.schema || isDeepStrictEqual(schema, other.schema)
}

/**
 * The id of all that an agent's requests hold besides messages, which is journaled the first time that the run uses it.
 * Without `meetsOutside`, it leaves out the rule on outside content.
 */
export async function briefingFor(task: AgentTask, role: Role, meetsOutside = true): Promise<number> {
  const { run, step, scope } = task
  const { system, added } = await systemTextOf(task, role, meetsOutside)
  const tools = role.tools.filter(({ brief, unlisted }) => !brief && !unlisted).map(definitionOf)
  const held = { system, tools, effort: step.effort ?? scope.resolved.workflow.effort, answerSchema: role.answerSchema }
  const { briefings } = run.state
  const stored = briefings.findLast((each) => isSame(each, held))
  if (stored) return stored.id
  // A recording needs the definitions of the tools that its replay cannot run.
  const onDemand = role.tools.filter(({ name, brief }) => brief && !runsInReplay(name)).map(definitionOf)
  const id = briefings.length
  run.append({ type: 'briefing', id, ...held, added, onDemand })
  return id
}
