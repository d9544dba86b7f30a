import { messageOf } from '#core/errors/refusal.ts'
import type { Outcome } from '#core/run/events.ts'
import { receivedFrom } from '#core/run/handoff.ts'
import { textOf, textPart } from '#core/run/message.ts'
import type { CallState } from '#core/run/state.ts'
import { count, shorten } from '#core/text/format.ts'
import { parseJson } from '#core/text/json.ts'
import type { StepOf } from '#core/workflow/schema.ts'
import { giveWay } from '../../system/give-way.ts'
import type { ShellResult } from '../../tools/tool.ts'
import { StepFailure } from '../failure.ts'
import { mayRepeat } from '../program-calls.ts'
import { refuseMarksForCommand } from '../redaction-marks.ts'
import { runShell } from '../shell.ts'
import type { Task } from '../types.ts'
import { requireFit } from './fit-result.ts'
import type { StepRunner } from './runner.ts'

type CommandTask = Task<StepOf<'command'>>
type Exit = Omit<ShellResult, 'stdout' | 'stderr'>

const LONG_OUTPUT = 2 ** 19

async function secretsOf({ run, step }: CommandTask): Promise<Record<string, string>> {
  const pairs = (step.secrets ?? []).map(async (name) => [name, await run.parts.vault.reveal(name)])
  return Promise.all(pairs).then(Object.fromEntries, (error) => {
    throw new StepFailure(messageOf(error), { resumable: true })
  })
}

async function execute(task: CommandTask, call: number): Promise<void> {
  const { run, at, step } = task
  const stdin = JSON.stringify(receivedFrom(task.before))
  refuseMarksForCommand(task, step.run, stdin)
  const variables = await secretsOf(task)
  await run.proceed()
  run.append({ type: 'tool.intended', at, turn: 0, call, name: 'command', effect: 'command', subject: step.run })
  await run.committed({ sync: !step.repeatable })
  const { stdout, stderr, ...data } = await runShell(task, step.run, {
    timeoutSeconds: step.timeoutSeconds,
    stdin,
    variables,
    from: 'run',
  }).catch((error) => {
    throw new StepFailure(`Its command could not be started: ${messageOf(error)}`)
  })
  const result = { parts: [textPart(stdout), textPart(stderr)], isError: data.exit !== 0 }
  run.append({ type: 'tool.finished', at, turn: 0, call, result, data })
  // The step's own end repeats the output, and one commit of both would hold up the server.
  if (stdout.length > LONG_OUTPUT) await run.committed().then(giveWay)
}

function judge({ step }: CommandTask, { result, data }: CallState): Outcome {
  const { exit, timedOut, truncated } = data as Exit
  const [stdout = '', stderr = ''] = result?.parts.map((part) => textOf([part]).trimEnd()) ?? []
  const output = [stdout, stderr].filter(Boolean).join('\n')
  const fail = (what: string): never => {
    throw new StepFailure(output ? `${what} It printed:\n${shorten(output, 2000)}` : what)
  }
  if (timedOut)
    fail(
      `Its command was still running after ${count(step.timeoutSeconds, 'second')}. Raise timeoutSeconds, then re-run from this step: a resume keeps the old limit.`,
    )
  if (truncated) fail('Its command printed more than can be handed on. Have it write a file instead.')
  if (exit === null) fail('Its command was ended by a signal.')
  if (!step.choices?.length) return exit === 0 ? { result: stdout } : fail(`Its command exited with ${exit}.`)
  const choice = step.choices.find((each) => each.exit === undefined || each.exit === exit)
  if (!choice) return fail(`Its command exited with ${exit}, which no choice matches.`)
  return {
    result: stdout,
    choice: choice.id,
    reason: choice.backTo && `Exit code ${exit}.\n${shorten(output, 20_000)}`,
  }
}

/** Parses the output of a command that has a `result`. One that sends work back may print its complaints instead. */
async function withResult({ step }: CommandTask, outcome: Outcome): Promise<Outcome> {
  if (!step.result || outcome.reason) return outcome
  const output = String(outcome.result).trim()
  let result: unknown
  try {
    result = parseJson(output)
  } catch (error) {
    throw new StepFailure(`Its output is not JSON: ${messageOf(error)}. It printed:\n${shorten(output, 2000)}`)
  }
  await requireFit(result, step.result, 'Its output')
  return { ...outcome, result }
}

async function runCommand(task: CommandTask): Promise<Outcome> {
  for (let call = 0; ; call++) {
    if (!task.state.turns[0]?.calls[call]) await execute(task, call)
    const made = task.state.turns[0]?.calls[call]
    if (made?.result) return withResult(task, judge(task, made))
    if (!(await mayRepeat(task, String(call), 'command', task.step.run)))
      return { result: task.step.result ? null : '' }
  }
}

export const commandRunner: StepRunner<StepOf<'command'>> = { run: runCommand }
