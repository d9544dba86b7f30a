import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { hasNewResults } from '#core/rerun/progress.ts'
import { type RunResult, resultOf } from '#core/run/result.ts'
import type { RunState } from '#core/run/state.ts'
import { transcriptOf } from '#core/run/transcript.ts'
import { jsonPieces } from '#core/text/json-pieces.ts'
import { slicesOf } from '#core/text/slices.ts'
import type { Journals } from '../store/journal.ts'
import { createChunkFreer } from '../system/free-chunks.ts'
import { giveWay } from '../system/give-way.ts'
import { renameFile } from '../system/replace-file.ts'

const CHARACTERS_A_WRITE = 2 ** 13
const MAX_CHARACTERS_A_WRITE = 2 ** 18
const MAX_REPEATED_TASKS = 200
/** This much of a record is written in one tick. */
const CHARACTERS_AT_ONCE = 2 ** 20

type Pieces = Iterable<string | Buffer>

/**
 * A long run has more text than one string can hold. `after` follows each piece, and the file ends with a line end. It
 * yields the length of each write.
 */
function* writePieces(file: number, pieces: Pieces, after: string): Generator<number> {
  const free = createChunkFreer()
  let text = ''
  for (const piece of pieces) {
    if (typeof piece !== 'string') {
      if (text) writeFileSync(file, text)
      writeFileSync(file, piece)
      free(piece)
      yield text.length + piece.length
      text = after
      continue
    }
    text += piece + after
    if (text.length < CHARACTERS_A_WRITE) continue
    for (const slice of slicesOf(text, MAX_CHARACTERS_A_WRITE)) {
      writeFileSync(file, slice)
      yield slice.length
    }
    text = ''
  }
  writeFileSync(file, after ? text : `${text}\n`)
}

function* writeText(path: string, pieces: Pieces, after = '\n'): Generator<number> {
  const file = openSync(path, 'w')
  try {
    yield* writePieces(file, pieces, after)
  } finally {
    closeSync(file)
  }
}

export function recordDirOf(home: string, runId: string): string {
  return join(home, 'runs', runId)
}

/** `result.json` comes last, so a record that has it is whole. */
function* writeFiles(folder: string, run: RunState, lines: Pieces): Generator<number, RunResult | undefined> {
  mkdirSync(folder, { recursive: true })
  yield* writeText(join(folder, 'journal.jsonl'), lines)
  const result = resultOf(run, folder)
  yield* writeText(join(folder, 'transcript.md'), transcriptOf(run, result))
  const unfinished = join(folder, '.result.json.tmp')
  yield* writeText(unfinished, jsonPieces(result, 2), '')
  renameFile(unfinished, join(folder, 'result.json'))
  return result
}

/**
 * Writes a short record at once. A long one gives way to other work, and is left unfinished if its run is resumed or
 * deleted meanwhile. Only a long one gives a promise, which has the result if the record is whole.
 */
export function writeRecord(
  folder: string,
  run: RunState,
  journals: Journals,
): Promise<RunResult | undefined> | undefined {
  const { id, seq } = run
  const writes = writeFiles(folder, run, journals.lines(id))

  async function writeRest(): Promise<RunResult | undefined> {
    for (;;) {
      const pause = giveWay()
      if (pause) await pause
      const isOutdated = pause && (journals.opened(id) || journals.lastSeq(id) !== seq)
      const { done, value } = isOutdated ? writes.return(undefined) : writes.next()
      if (done) return value
    }
  }

  for (let written = 0; written < CHARACTERS_AT_ONCE; ) {
    const { done, value } = writes.next()
    if (done) return undefined
    written += value
  }
  return writeRest()
}

function foundNothingToDo(run: RunState): boolean {
  const { parent, team } = run.setup
  return (
    run.ended?.status === 'completed' && parent !== undefined && !team.workflow.sendTo?.length && !hasNewResults(run)
  )
}

/** Whether a re-run of many tasks found nothing to do. Its record would repeat megabytes, so waiting does not write it. */
export function isLargeIdleRerun(run: RunState): boolean {
  return run.tasks.size > MAX_REPEATED_TASKS && foundNothingToDo(run)
}

/**
 * Whether a re-run that found nothing to do is large, or was started by a trigger. Its record would repeat the last one
 * each time, so it is written only once someone asks for the run's result.
 */
export function isIdleRerun(run: RunState): boolean {
  return run.setup.trigger ? foundNothingToDo(run) : isLargeIdleRerun(run)
}

export function hasRecord(folder: string): boolean {
  return existsSync(join(folder, 'result.json'))
}

/** Marks the record as incomplete, because a resumed run makes it out of date. */
export function invalidateRecord(folder: string): void {
  rmSync(join(folder, 'result.json'), { force: true })
}
