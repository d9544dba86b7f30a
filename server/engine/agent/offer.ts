import { entry } from '#core/collections/maps.ts'
import { isSystemRun } from '#core/run/setup.ts'
import type { ToolName } from '#core/tools/catalog.ts'
import type { Access } from '#core/workflow/schema.ts'
import { listedToolsOf } from '#core/workflow/step.ts'
import type { AnyTool } from '../../tools/tool.ts'
import { accessFor } from '../task.ts'
import type { AgentTask } from '../types.ts'
import { toolsOnDemand } from './on-demand.ts'

interface SeldomNeeded {
  /** This follows the tool's name in the list, and is enough for a usual call. */
  usage: string
  /** The tool is shown in full if this matches the step's instructions or paths. */
  cue?: RegExp
  /** The tool is shown in full to an agent that has commands or git, since that one works on code. */
  forCode?: true
  /** The tool is shown in full to every agent but one that gives a `result` and has no `outputs`. */
  forProse?: true
}

const FOLDER = /\b(files|folders?|director(y|ies)|repo\w*|project)\b/i
const WRITING = /\b(write|save|create|append|files?)\b/i
const TABLE = /\b(csv|xlsx?|ods|jsonl|excel|workbook|spreadsheet)s?\b/i
const MAIL = /\b(e-?)?mail|\b(inbox|messages)\b/i

const SELDOM_NEEDED: Partial<Record<string, SeldomNeeded>> = {
  write_file: { usage: '{path,content}', cue: WRITING, forCode: true, forProse: true },
  list_files: { usage: '{path}', cue: FOLDER, forCode: true },
  search_files: { usage: '{pattern} regex', cue: FOLDER, forCode: true },
  edit_file: { usage: '{path,old,new}', cue: /\b(edit|fix|update|change|revise)\b/i, forCode: true },
  search_documents: { usage: '{query} passages to cite', cue: /\b(documents|cite|citations?)\b/i },
  query_tables: { usage: '{sql} on CSV, Excel', cue: TABLE },
  write_table: { usage: '{path,rows}', cue: TABLE },
  write_document: { usage: '{path,markdown} Word, PDF', cue: /\.docx\b|\bWord\b/ },
  move_file: { usage: '{from,to}' },
  delete_file: { usage: '{path}' },
  mail_search: { usage: '{account,query}', cue: MAIL },
  mail_read: { usage: '{account,id}', cue: MAIL },
  mail_draft: { usage: '{account,to or replyTo,subject,text,attachments?}', cue: /\bdrafts?\b/i },
  mail_move: { usage: '{account,id,folder}', cue: /\b(move|archive)\b/i },
  mail_send: {
    usage: '{account,to or replyTo,subject,text,attachments?}',
    cue: /\b(send|reply|answer|forward|e-?mail)\b/i,
  },
  run_code: { usage: '{code} JavaScript to calculate, return the answer' },
  ask_person: { usage: '{question}', cue: /\bask\b/i },
  ask_for_help: { usage: '{problem}' },
  post_note: { usage: '{text} to the team' },
  remember: { usage: '{text} for later runs' },
  team_runs: { usage: "{runId?} this workflow's runs and their results" },
} satisfies Partial<Record<ToolName, SeldomNeeded>>

/** The full and the brief form of a tool are made when they are first needed. */
type Forms = { usual: AnyTool; full?: AnyTool; brief?: AnyTool }

/** A run's agents share these, so that a wide run holds no copy of every tool for each. */
const forms = new WeakMap<Access, WeakMap<AnyTool, Forms>>()

function formsOf(given: AnyTool, access: Access): Forms {
  const byTool = entry(forms, access, () => new WeakMap())
  return entry(byTool, given, () => ({ usual: given.under ? { ...given, ...given.under(access) } : given }))
}

function inFull(known: Forms): AnyTool {
  known.full ??= { ...known.usual, brief: undefined, unlisted: undefined }
  return known.full
}

function inBrief(known: Forms, { usage }: SeldomNeeded): AnyTool {
  known.brief ??= { ...known.usual, brief: known.usual.name + usage }
  return known.brief
}

/** Data is left out of this text, so that all of a step's items are offered the same and share a cached prefix. */
function wordsOf({ step, scope }: AgentTask): string {
  const paths = [...step.reads, ...step.outputs.map(({ path }) => path), step.forEach?.files]
  return [scope.resolved.workflow.instructions, step.instructions, ...paths].join('\n')
}

/**
 * Decides how a model is told of each of its tools: in full, by a few words, or not at all. It can call all of them
 * either way. A tool that the step lists or names is shown in full.
 */
export function offerTo(task: AgentTask, tools: readonly AnyTool[], access: Access = accessFor(task)): AnyTool[] {
  const { setup } = task.run.state
  if (isSystemRun(setup)) return [...tools]
  const words = wordsOf(task)
  const listed = listedToolsOf(task.step)
  const worksOnCode = tools.some(({ needs }) => needs === 'commands' || needs === 'git')
  const givesOnlyData = 'result' in task.step && task.step.result !== undefined && task.step.outputs.length === 0

  const offered = tools.map((given): AnyTool => {
    const known = formsOf(given, access)
    const { usual } = known
    const { name } = usual
    if (name === 'ask_person' && setup.unattended) return { ...usual, unlisted: true }
    if (listed?.includes(name) || words.includes(name)) return inFull(known)
    const seldom = SELDOM_NEEDED[name]
    if (!seldom || usual.unlisted || seldom.cue?.test(words)) return usual
    return (seldom.forCode && worksOnCode) || (seldom.forProse && !givesOnlyData) ? usual : inBrief(known, seldom)
  })
  return [...offered, ...toolsOnDemand(offered.filter(({ unlisted }) => !unlisted))]
}
