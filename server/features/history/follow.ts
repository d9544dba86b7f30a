import { batchProgressOf } from '#core/run/batch.ts'
import type { RunEvent } from '#core/run/events.ts'
import type { OpenPrompt, RunResult } from '#core/run/result.ts'
import type { RunState, TaskState } from '#core/run/state.ts'
import { jsonPieces } from '#core/text/json-pieces.ts'
import { nameOf } from '#core/workflow/step.ts'
import type { Engine } from '../../engine/engine.ts'
import { giveWay } from '../../system/give-way.ts'

/** What a command that waits for a run is told. */
export type RunUpdate =
  | { type: 'step'; name: string; status: string }
  | { type: 'prompt'; prompt: OpenPrompt }
  /** The run waits for a provider, or for a person to close a file. */
  | { type: 'waiting'; text: string }
  | { type: 'batches'; text: string }
  | { type: 'settled'; promptId: string }
  /** The result as JSON, in pieces. */
  | { type: 'result'; json: string; isLast: boolean }

const PIECE_CHARACTERS = 2 ** 12

const PROGRESS: Partial<Record<RunEvent['type'], string>> = {
  'step.started': 'started',
  'step.finished': 'finished',
  'step.failed': 'failed',
  'step.skipped': 'skipped',
  'turn.retried': 'retrying',
  'agent.fellBack': 'fallback',
  'tool.progress': 'working',
}

function labelOf({ at, step }: TaskState): string {
  return nameOf(step.step) + (at === step.path ? '' : ` (${at})`)
}

/** The first steps start before anyone can follow the run. */
function startedIn(run: RunState): RunUpdate[] {
  const underWay = run.ended
    ? []
    : [...run.tasks.values()].filter((task) => task.status === 'running' && task.definition)
  return underWay.map((task) => ({ type: 'step', status: 'started', name: labelOf(task) }))
}

function progressOf(run: RunState, event: RunEvent): RunUpdate[] {
  const status = PROGRESS[event.type]
  const task = status && 'at' in event && event.at ? run.tasks.get(event.at) : undefined
  if (!status || !task) return []
  const name =
    labelOf(task) +
    (event.type === 'tool.progress' ? `: ${event.text}` : event.type === 'agent.fellBack' ? ` to ${event.model}` : '')
  return [{ type: 'step', status, name: 'error' in event ? `${name}: ${event.error}` : name }]
}

/** Gives each cause of a wait once, however many tasks share it and whatever figures it holds. */
function waitReporter(): (cause: string | undefined) => RunUpdate[] {
  const told = new Set<string>()
  return (text) => {
    const key = text?.replace(/(?<!answered \d*)\d|req_\w+/g, '') ?? ''
    if (!text || told.has(key)) return []
    told.add(key)
    return [{ type: 'waiting', text }]
  }
}

/** Node's `TextEncoderStream`, which the stream passes, takes 40 bytes for each character of a message. */
async function* piecesOf(result: RunResult): AsyncGenerator<RunUpdate> {
  let json = ''
  for (const piece of jsonPieces(result)) {
    for (json += piece; json.length > PIECE_CHARACTERS; json = json.slice(PIECE_CHARACTERS)) {
      yield { type: 'result', json: json.slice(0, PIECE_CHARACTERS), isLast: false }
      await giveWay()
    }
  }
  yield { type: 'result', json, isLast: true }
}

/**
 * Yields each of a run's questions once, and then its result. With `steps`, it yields progress too. It ends early if
 * `signal` aborts.
 */
export async function* follow(
  engine: Engine,
  runId: string,
  steps: boolean,
  signal: AbortSignal,
): AsyncGenerator<RunUpdate> {
  const first = steps ? engine.state(runId) : undefined
  const progress = first ? startedIn(first) : []
  const reportWait = waitReporter()
  const told = first?.seq ?? 0
  let open = new Set<string>()
  const locks = new Set<string>()
  let batches = batchProgressOf(engine.state(runId))
  if (batches) progress.push({ type: 'batches', text: batches })
  let stale = true
  let wake = (): void => {}
  const onAbort = (): void => wake()
  signal.addEventListener('abort', onAbort)
  const off = engine.events.on((run, events) => {
    if (run.id !== runId) return
    if (steps) for (const event of events) if (event.seq > told) progress.push(...progressOf(run, event))
    for (const event of events) {
      if (event.type === 'turn.waiting') progress.push(...reportWait(event.text))
      else if (event.type === 'turn.retried' && !steps && event.waitMs > 0) progress.push(...reportWait(event.error))
    }
    const text = run.batches.size > 0 ? batchProgressOf(run) : undefined
    if (text && text !== batches) progress.push({ type: 'batches', text })
    batches = text
    stale ||=
      run.openPrompts.size !== open.size ||
      events.some(({ type }) => type === 'run.ended' || type === 'prompt.opened' || type === 'file.locked')
    if (stale || progress.length > 0) wake()
  })
  const offStranded = engine.endUnsaved.on((id) => {
    stale ||= id === runId
    if (stale) wake()
  })

  try {
    while (stale || !signal.aborted) {
      if (!stale && progress.length === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve
        })
      }
      const look = stale
      stale = false
      const result = look ? await engine.result(runId) : undefined
      yield* progress.splice(0)
      if (!result) continue
      if (result.status !== 'running' && result.status !== 'waiting') return yield* piecesOf(result)
      for (const { waitingFor } of result.overview.agents) yield* reportWait(waitingFor)
      for (const { kind, text } of result.attention) {
        if (kind !== 'locked' || locks.has(text)) continue
        locks.add(text)
        yield { type: 'waiting', text }
      }
      const before = open
      open = new Set(result.openPrompts.map(({ id }) => id))
      for (const promptId of before.difference(open)) yield { type: 'settled', promptId }
      for (const prompt of result.openPrompts) if (!before.has(prompt.id)) yield { type: 'prompt', prompt }
    }
  } finally {
    off()
    offStranded()
    signal.removeEventListener('abort', onAbort)
  }
}
