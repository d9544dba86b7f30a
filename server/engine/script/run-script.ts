import { must } from '#core/collections/maps.ts'
import type { ScriptStart } from '#core/run/events.ts'
import type { ScriptState } from '#core/run/state.ts'
import { clip } from '#core/text/format.ts'
import { parseJson } from '#core/text/json.ts'
import { giveWay } from '../../system/give-way.ts'
import { hashOf, newSeed } from '../../system/hash.ts'
import type { Session } from '../../system/vm/pool.ts'
import { type Input, MAX_LOG_LINE, type ScriptCall, type ScriptFault } from '../../system/vm/protocol.ts'
import type { AnyTool } from '../../tools/tool.ts'
import { StepFailure } from '../failure.ts'
import type { Task } from '../types.ts'
import { scriptValuesOf } from '../values.ts'
import { createScriptCalls, type ScriptCalls } from './calls.ts'
import { SECRET_MISUSED, secretPrefixOf, withoutTokens } from './secrets.ts'

/** A script that has waited this long for a person gives its VM back, since thousands may be waiting. */
const RELEASE_MS = 1000
/** Reading a result of this many characters takes long enough to let others go first. */
const LONG_RESULT = 2 ** 19
const DIVERGED = 'so it cannot go on from where it stopped. Run the step again from its start.'

export interface ScriptRequest extends Pick<ScriptStart, 'turn' | 'owner' | 'firstCall'> {
  text: string
  cpuSeconds: number
  tools(): readonly AnyTool[] | Promise<readonly AnyTool[]>
}

export type ScriptEnd = { result: unknown } | { fault: ScriptFault }

/** Finds the script in the journal, which holds only those that called, logged, or read the clock or a random number. */
export function scriptOf(task: Task, { turn, owner }: Pick<ScriptStart, 'turn' | 'owner'>): ScriptState | undefined {
  return task.run.state.tasks.get(task.at)?.scripts?.find((each) => each.turn === turn && each.owner === owner)
}

function fingerprintOf({ name, input }: ScriptCall): string {
  return `${name} ${hashOf(input).slice(0, 12)}`
}

async function nextAnswer(task: Task, calls: ScriptCalls, session: Session): Promise<Input> {
  const timer = setInterval(
    () => (task.state.openPrompts > 0 || task.run.state.paused) && session.release(),
    RELEASE_MS,
  )
  return calls.next().finally(() => clearInterval(timer))
}

/**
 * Runs a script to its end. After a restart it runs again from its top, with the same clock and seed, and the journal
 * answers the calls that it has made.
 */
export async function runScript(task: Task, request: ScriptRequest): Promise<ScriptEnd> {
  const { run, at } = task
  const { text, cpuSeconds, turn, owner, firstCall } = request
  const { vm, clock, redact, standIn } = run.parts
  let script = scriptOf(task, request)
  const recorded = standIn?.script(task, script?.index ?? task.state.scripts?.length ?? 0)
  const { time, seed } = script ?? recorded ?? { time: clock.now(), seed: newSeed() }
  const secretPrefix = secretPrefixOf(seed)
  const source = { kind: 'body', text } as const
  const session = await vm.open(source, { values: scriptValuesOf(task, text), cpuSeconds, signal: run.signal })
  let calls: ScriptCalls | undefined
  let [made, answered] = [0, 0]

  function journaled(): ScriptState {
    if (!script) run.append({ type: 'script.started', at, script: { turn, owner, firstCall, time, seed } })
    script ??= must(scriptOf(task, request), 'the script')
    return script
  }

  function journalLogs(): void {
    for (const line of session.logs.slice(script?.logs.length)) {
      const shown = clip(redact(withoutTokens(line, secretPrefix)), MAX_LOG_LINE)
      run.append({ type: 'script.logged', at, script: journaled().index, text: shown })
    }
  }

  function startCalls(given: ScriptCall[]): void {
    const own = journaled()
    const fingerprints = given.map(fingerprintOf)
    const before = own.calls.slice(made, made + given.length)
    const differs = before.findIndex((each, index) => each !== fingerprints[index])
    if (differs >= 0) {
      const [was, now] = [before[differs]?.split(' ')[0], given[differs]?.name]
      const what = was === now ? `gives ${now} other arguments than` : `is to ${now}, and was to ${was}`
      throw new StepFailure(`Its call number ${made + differs + 1} ${what} before it was interrupted, ${DIVERGED}`)
    }
    const fresh = fingerprints.slice(before.length)
    if (fresh.length > 0) run.append({ type: 'script.called', at, script: own.index, calls: fresh })
    made += given.length
    calls ??= createScriptCalls(task, own, request.tools)
    for (const call of given) calls.add(call)
  }

  try {
    for (let input: Input = { type: 'start', source, time, seed, secretPrefix }; ; ) {
      const { calls: given, usedChance, end } = await session.feed(input)
      run.signal.throwIfAborted()
      if (usedChance) journaled()
      journalLogs()
      if (end && 'fault' in end)
        return { fault: { ...end.fault, message: withoutTokens(end.fault.message, secretPrefix) } }
      if (given.length > 0) startCalls(given)
      if (end) {
        if (made < (script?.calls.length ?? 0))
          throw new StepFailure(`It made fewer calls than before it was interrupted, ${DIVERGED}`)
        if (end.json.includes(secretPrefix)) return { fault: { message: SECRET_MISUSED } }
        const result = parseJson(end.json)
        if (end.json.length > LONG_RESULT) await giveWay()
        return { result }
      }
      input = await nextAnswer(task, must(calls, 'a call'), session)
      input.time = recorded?.times?.[answered++] ?? input.time
    }
  } finally {
    session.release()
    await calls?.close()
  }
}
