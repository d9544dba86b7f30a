import { changesThings, type Effect, subjectOf, type Verdict } from '#core/access/permission.ts'
import { describeIssues, droppedKeyIssues } from '#core/errors/bad-input.ts'
import { messageOf } from '#core/errors/refusal.ts'
import { type EffectKind, showsOutsideFile } from '#core/run/effect.ts'
import type { CallAddress } from '#core/run/events.ts'
import { failure, success, type ToolCall, type ToolResult, textOf, textPart } from '#core/run/message.ts'
import { withPresentPaths } from '#core/run/moved-attachments.ts'
import { outside } from '#core/run/outside.ts'
import { screenshotsIn } from '#core/run/screenshots.ts'
import { type CallState, isCutOff } from '#core/run/state.ts'
import { listOf, shorten } from '#core/text/format.ts'
import { parseJson, stringifyJson } from '#core/text/json.ts'
import { isRepeatable as isRepeatableStep } from '#core/workflow/step.ts'
import type { AnyTool, CallOutput, ToolContext, ToolOutput } from '../tools/tool.ts'
import { describeTool } from './agent/on-demand.ts'
import { approvalParagraph, approvalWords, openPrompt } from './ask.ts'
import { withRetries } from './call-retries.ts'
import { isWithheld, WITHHELD_OUTPUT } from './evaluation.ts'
import { StepFailure } from './failure.ts'
import { afterCrash, noteCutOff } from './files/cut-off.ts'
import { prepareFiles } from './files/own-files.ts'
import { askPermission, questionOn } from './permit.ts'
import { verdictOn } from './policy.ts'
import { redactedData } from './redact-data.ts'
import { refuseMarks } from './redaction-marks.ts'
import { probeOf } from './reuse/seen.ts'
import { toolContext } from './tool-context.ts'
import type { Task } from './types.ts'

const MAX_RESULT = 60_000
const MAX_INPUT = 10_000
/** Nearly all of a program's calls have this result, so they share it. */
const NO_TEXT: ToolResult = { parts: [] }

/**
 * How the gate treats each kind's output. `marksFiles` wraps the text as outside content if it may quote a marked
 * file. `journalsData` is for calls whose step or feature reads the data back. Other data repeats the text for the
 * model, so the journal leaves it out.
 */
const HANDLING: Record<EffectKind, { marksFiles?: true; journalsData?: true }> = {
  none: { journalsData: true },
  lookup: { journalsData: true },
  read: { marksFiles: true },
  list: { marksFiles: true },
  search: { marksFiles: true },
  diff: { marksFiles: true },
  write: {},
  command: { marksFiles: true },
  git: {},
  web: {},
  webSearch: {},
  mailRead: {},
  mailChange: {},
  browser: {},
  app: {},
  mcp: {},
}

interface PendingCall {
  task: Task
  call: ToolCall
  tools: readonly AnyTool[]
  address: CallAddress
  /** The key of its permission prompt. */
  key: string
  /** A program's arguments are a value, where a model's are the text in `call`. */
  program?: { input: unknown }
}

interface Authorized {
  tool: AnyTool
  input: unknown
  context: ToolContext
  effect: Effect
  verdict: Verdict
}

function stateOf({ task, address }: PendingCall): CallState | undefined {
  return task.state.turns[address.turn]?.calls[address.call]
}

/** Finds the tool and parses its input. The model reads the message of any error. */
function validate({ task, call, tools, program }: PendingCall): Pick<Authorized, 'tool' | 'input'> {
  const tool = tools.find(({ name }) => name === call.name)
  if (!tool) {
    const names = tools.flatMap(({ name, unlisted }) => (unlisted ? [] : name))
    throw new Error(`Denied: you have no tool "${call.name}". You have ${listOf(names)}.`)
  }
  let json: unknown
  try {
    json = program ? program.input : parseJson(call.input.trim() || '{}')
  } catch (error) {
    throw new Error(`The arguments are not valid JSON, so the call was not made: ${messageOf(error)}`)
  }
  const parsed = tool.input.safeParse(withPresentPaths(json, task.run.state.setup.files))
  // A model that was shown only a few words may guess an option, and the call must not go ahead without it.
  const issues = parsed.error?.issues ?? (tool.brief && !program ? droppedKeyIssues(json, parsed.data) : [])
  if (issues.length === 0) return { tool, input: parsed.data }
  const manual = tool.brief ? `\n\n${describeTool(tool)}` : ''
  throw new Error(`The call was not made.\n${describeIssues(issues, 'Its input')}${manual}`)
}

/** Validates a call and decides on it, as things stand now. The model reads the message of any error. */
function authorize(pending: PendingCall): Authorized {
  const { tool, input } = validate(pending)
  const context = toolContext(pending.task, pending.address, pending.program !== undefined)
  const effect = tool.effect(input, context)
  refuseMarks(pending.task, tool.name, input, effect)
  return { tool, input, context, effect, verdict: verdictOn(pending.task, effect) }
}

async function inFull({ task }: PendingCall, authorized: Authorized): Promise<Authorized> {
  const { tool, input, context, verdict } = authorized
  if (!tool.fullEffect || verdict.do === 'deny') return authorized
  const effect = await tool.fullEffect(input, context)
  return { ...authorized, effect, verdict: verdictOn(task, effect) }
}

function isRepeatable({ tool, input }: Pick<Authorized, 'tool' | 'input'>): boolean {
  return typeof tool.repeatable === 'function' ? tool.repeatable(input) : tool.repeatable
}

/** Authorizes a call, and first asks a person if the policy requires that. Throws if the call is denied. */
async function permitted(pending: PendingCall): Promise<Authorized> {
  const { task, key } = pending
  let authorized = task.state.prompts.has(key) ? undefined : authorize(pending)
  if (authorized?.tool.fullEffect) authorized = await inFull(pending, authorized)
  if (authorized?.verdict.do === 'ask') openPrompt(task, key, questionOn(task, authorized.effect))
  const asked = task.state.prompts.get(key)
  if (asked || !authorized) {
    const { kind = 'permission', text = '', answers = [], subject, preview, site } = asked ?? {}
    await askPermission(task, key, { kind, text, answers, subject, preview, site })
    authorized = await inFull(pending, authorize(pending))
    if (subjectOf(authorized.effect) !== subject)
      throw new Error('The path now leads to another file than the one approved.')
  }
  if (authorized.verdict.do === 'deny' && !isWithheld(authorized.verdict))
    throw new Error(`Denied: ${authorized.verdict.reason}`)
  return authorized
}

async function execute(pending: PendingCall): Promise<ToolOutput> {
  const { run, scope } = pending.task
  const earlier = stateOf(pending)
  const isOffered = pending.tools.some(({ name }) => name === pending.call.name)
  // A program's call that is not repeatable comes here only once a person has chosen to make it again.
  const wasCutOff = earlier !== undefined && isCutOff(earlier) && (earlier.repeatable || !pending.program)
  const known = wasCutOff ? afterCrash(pending.task, earlier, isOffered) : undefined
  if (known) return known
  const { tool, input, context, effect, verdict } = await permitted(pending)
  if (isWithheld(verdict)) return WITHHELD_OUTPUT
  await run.proceed()
  await prepareFiles(pending.task)
  const repeatable = isRepeatable({ tool, input })
  const [kind, subject] = [tool.kindOf(input), subjectOf(effect)]
  const { address, program } = pending
  const shown = program && shorten(run.parts.redact(stringifyJson(program.input)), MAX_INPUT)
  run.append({ type: 'tool.intended', ...address, name: tool.name, input: shown, effect: kind, subject, repeatable })
  if (!repeatable) await run.committed({ sync: true })
  const { folder } = scope.resolved
  const once = async (): Promise<CallOutput> => asCallOutput(await tool.run(input, context))
  // A model reads a 429 or a 5xx and decides for itself.
  const isSafe = repeatable || tool.idempotent || isRepeatableStep(pending.task.step)
  const isRetried = program && isSafe && (effect.kind === 'web' || effect.kind === 'mcp')
  const output = await (isRetried ? withRetries(pending.task, address.turn, once) : once())
  const made = { subject, effect: { kind, read: output.read ?? [] } }
  const isMarked = HANDLING[kind].marksFiles && showsOutsideFile(made, folder, run.state.outsideFiles)
  return isMarked ? { ...output, parts: outside(subject ?? '', output.parts) } : output
}

function asCallOutput(output: ToolOutput): CallOutput {
  return typeof output === 'string' ? success(output) : output
}

function journalResult(pending: PendingCall, output: ToolOutput): void {
  const { run } = pending.task
  const { parts, isError, data, read, cites } = asCallOutput(output)
  const safe = parts.map((part) =>
    part.type === 'text' ? textPart(shorten(run.parts.redact(part.text), MAX_RESULT)) : part,
  )
  const probe = probeOf(pending, stateOf(pending), asCallOutput(output))
  if (pending.program) {
    // A program gets only the data, so the text is journaled only when it explains an error. Screenshots are for people.
    const shown = isError ? safe : screenshotsIn(safe, stateOf(pending)?.effect?.kind)
    const result = shown.length === 0 && isError === undefined ? NO_TEXT : { parts: shown, isError }
    const value = redactedData(data === undefined && !isError ? textOf(safe) : data, run.parts.redact)
    const name = stateOf(pending)?.name ? undefined : pending.call.name
    run.append({ type: 'tool.finished', ...pending.address, name, result, data: value, read, probe, cites })
    return
  }
  const { journalsData } = HANDLING[stateOf(pending)?.effect?.kind ?? 'none']
  // A coding agent is in the middle of its own turn, so only the result can carry the person's words to it.
  const words = pending.task.state.session === undefined ? [] : approvalParagraph(pending.task, pending.key)
  const result = { parts: [...safe, ...words], isError }
  run.append({ type: 'tool.finished', ...pending.address, result, data: journalsData && data, read, probe, cites })
}

async function runToolCall(pending: PendingCall): Promise<void> {
  const output = await execute(pending).catch((error) => {
    pending.task.run.signal.throwIfAborted()
    if (error instanceof StepFailure) throw error
    return failure(messageOf(error))
  })
  journalResult(pending, output)
}

/** Opens a call's permission prompt ahead of its turn, and says whether it can run beside its neighbours. */
function lookAhead(pending: PendingCall): boolean {
  try {
    const authorized = authorize(pending)
    const { tool, effect, verdict } = authorized
    if (tool.fullEffect) return false
    if (verdict.do === 'ask') openPrompt(pending.task, pending.key, questionOn(pending.task, effect))
    return verdict.do === 'run' && isRepeatable(authorized) && !changesThings(effect) && effect.kind !== 'none'
  } catch {
    // An earlier call may yet make it valid. It is authorized again in its turn.
    return false
  }
}

function pendingOf(task: Task, turn: number, calls: readonly ToolCall[], tools: readonly AnyTool[]): PendingCall[] {
  return calls
    .map((call, index) => ({
      task,
      call,
      tools,
      address: { at: task.at, turn, call: index },
      key: `permission:${turn}.${index}`,
    }))
    .filter((pending) => !stateOf(pending)?.result)
}

/** Gives each call of a turn its result. Reads run side by side, and other calls run in the model's order. */
export async function runCalls(
  task: Task,
  turn: number,
  calls: readonly ToolCall[],
  tools: readonly AnyTool[],
): Promise<void> {
  const all = pendingOf(task, turn, calls, tools)
  const isRead = all.map((pending) => all.length > 1 && lookAhead(pending))
  const reads: PendingCall[] = []
  const runReads = (): Promise<unknown> =>
    task.run.idle(Promise.all(reads.splice(0).map((read) => task.run.spawn(() => runToolCall(read)))))
  for (const [index, pending] of all.entries()) {
    if (isRead[index]) reads.push(pending)
    else {
      if (reads.length > 0) await runReads()
      await runToolCall(pending)
    }
  }
  if (reads.length > 0) await runReads()
}

/** Gives the words with which a person approved a turn's calls, those of its scripts, and what either went on to need. */
export function wordsOnCalls(task: Task, turn: number): string[] {
  const prefix = `permission:${turn}.`
  return [...task.state.prompts.keys()].flatMap((key) => {
    if (!key.startsWith(prefix)) return []
    const name = task.state.turns[turn]?.calls[Number.parseInt(key.slice(prefix.length), 10)]?.name ?? 'tool'
    return approvalWords(task, key, `your ${name} call`)
  })
}

/** Gives a program's call its result. `callTool` is the way in, since it first looks in the journal. */
export function runProgramCall(
  task: Task,
  address: CallAddress,
  { name, input }: { name: string; input: unknown },
  tools: readonly AnyTool[],
): Promise<void> {
  const call: ToolCall = { type: 'call', id: '', name, input: '' }
  return runToolCall({
    task,
    call,
    tools,
    address,
    key: `permission:${address.turn}.${address.call}`,
    program: { input },
  })
}

export function refuseCalls(task: Task, turn: number, calls: readonly ToolCall[], reason: string): void {
  for (const pending of pendingOf(task, turn, calls, [])) {
    noteCutOff(task, stateOf(pending) ?? {})
    journalResult(pending, failure(reason))
  }
}
