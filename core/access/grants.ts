import { contextOf } from '../memory/context.ts'
import { type ResolvedWorkflow, stepsOf, workflowsOf } from '../run/setup.ts'
import { automationGrants } from '../triggers/grants.ts'
import type { Workflow } from '../workflow/schema.ts'
import { checksOf, commandOf, toolSettingsOf, usesModel } from '../workflow/step.ts'
import { stepTypeOf } from '../workflow/step-types/table.ts'
import { appGrants } from './apps.ts'
import { needsSandbox, stemOf } from './commands.ts'
import type { Grant } from './grant.ts'
import { mailGrants } from './mail.ts'
import { serverGrants } from './mcp.ts'

export type { Grant }

export const WEB_GRANT = 'web'

export function siteGrant(site: string): string {
  return `site:${site}`
}

export function contextGrant(id: string): string {
  return `context:${id}`
}

/** The commands that run without a person reading them first, once the workflow is trusted. */
export function trustedCommands({ access, steps }: Workflow): string[] {
  const listed = Array.isArray(access.commands) ? access.commands : []
  return [...listed, ...steps.flatMap((step) => commandOf(step) ?? []), ...steps.flatMap(checksOf)]
}

function grantsOfOne(resolved: ResolvedWorkflow, isOwn: (folder: string) => boolean, actors: string): Grant[] {
  const { workflow, origin: folder = resolved.folder } = resolved
  const { access, approval } = workflow
  const grants: Grant[] = []
  const add = (key: string, text: string): number => grants.push({ key, text })
  if (!isOwn(folder)) {
    add(`folder:${folder}`, `work in the folder ${folder}`)
    if (access.files !== 'none') add(`read:${folder}`, `read files in ${folder}`)
    if (access.files === 'edit' || access.files === 'write') add(`edit:${folder}`, `change files in ${folder}`)
    if (access.files === 'write') add(`write:${folder}`, `create files in ${folder}`)
  }
  if (approval === 'hands-free') add('hands-free', 'act without asking (hands-free)')
  const context = contextOf(workflow)
  if (context) add(contextGrant(context), `give agents the memory of the work context ${context}`)
  if (access.commands === true) add('commands', `let ${actors} run any command`)
  for (const command of Array.isArray(access.commands) ? access.commands : []) {
    const stem = stemOf(command)
    if (stem) add(`command-with-arguments:${stem}`, `let ${actors} run \`${stem}\` with any arguments`)
    else add(`command:${command}`, `let ${actors} run \`${command}\``)
  }
  if (access.commands === 'sandboxed')
    add('commands:sandboxed', `let ${actors} run any command in the sandbox, unasked`)
  if (access.sandbox === false) add('unsandboxed', 'run its commands outside the sandbox, with all your rights')
  if (access.git !== 'none') add(`git:${folder}`, `let ${actors} read changes and history with git`)
  if (access.git === 'commit') add(`git-commit:${folder}`, `let ${actors} commit with git`)
  if (access.web !== 'none') add(WEB_GRANT, `let ${actors} search the web, and ask to reach sites`)
  if (access.web === 'anywhere') add('web:anywhere', `let ${actors} reach any public site`)
  if (access.browser) add('browser', `let ${actors} open pages in a browser, and click and type there`)
  const reachers = [access.web !== 'none' && actors, needsSandbox(workflow) && 'commands'].filter(Boolean)
  for (const site of reachers.length > 0 ? access.sites : [])
    add(siteGrant(site), `let ${reachers.join(' and ')} reach ${site}`)
  grants.push(...serverGrants(workflow))
  grants.push(...mailGrants(access.mail))
  grants.push(...appGrants(access, actors))
  for (const name of access.secrets) add(`secret:${name}`, `use the secret ${name}`)
  const ofSteps = workflow.steps.map((step) => stepTypeOf(step).trust(step))
  grants.push(...ofSteps.flatMap(({ secrets }) => secrets))
  for (const name of access.env) add(`env:${name}`, `pass the variable ${name} to commands`)
  grants.push(...ofSteps.flatMap(({ actions }) => actions))
  for (const check of workflow.steps.flatMap(checksOf)) add(`check:${check}`, `run the check \`${check}\``)
  return grants
}

/**
 * Lists all that a workflow asks for beyond the files in its own folder. `isOwn` says which folders need no confirming.
 */
export function grantsOf(resolved: ResolvedWorkflow, isOwn: (folder: string) => boolean): Grant[] {
  const hasAgent = stepsOf(resolved).some(({ step }) => usesModel(step) && toolSettingsOf(step))
  const grants = workflowsOf(resolved).flatMap((each) => grantsOfOne(each, isOwn, hasAgent ? 'agents' : 'steps'))
  grants.push(...automationGrants(resolved.workflow))
  return [...new Map(grants.map((grant) => [grant.key, grant])).values()]
}

export function newGrants(wanted: readonly Grant[], confirmed: readonly Grant[]): Grant[] {
  const keys = new Set(confirmed.map(({ key }) => key))
  return wanted.filter(({ key }) => !keys.has(key))
}
